package cartographer

import (
	"fmt"
	"strings"
	"testing"
)

func newInterpolator() *interpolator {
	return &interpolator{budget: 100, context: map[string]any{
		"name": "orders", "none": nil, "config": unknown, "long": strings.Repeat("x", 60),
		"labels": map[string]any{"a.b/c": "d"},
		"list":   []any{map[string]any{"name": "x", "value": int64(1)}, map[string]any{"name": "y"}, nil},
	}}
}

var tags = map[string]string{
	"no tag":                         "no tag",
	"$(open":                         "$(open",
	"$(labels)$":                     "map[a.b/c:d]",
	"l: $(labels)$":                  `l: {"a.b/c":"d"}`,
	"$(name)$-$(.name)$":             "orders-orders",
	`$(labels.a\.b/c)$`:              "d",
	`$(list[?(@.name=="x")].value)$`: "1",
	"$(none)$":                       "<nil>",
	"$(config.spec[0].x)$":           unknown,
	"a$(none)$":                      "$(none)$ " + errNull.Error(),
	"$(absent)$":                     "$(absent)$ " + errNoResult.Error(),
	"$(list[*].name)$":               "$(list[*].name)$ " + errSeveralResults.Error(),
	"$(long)$$(long)$":               "$(long)$ " + errTooLarge.Error(),
}

func TestTags(t *testing.T) {
	for text, want := range tags {
		got, err := newInterpolator().text(text)
		if err != nil {
			got = err
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s gives %v, want %s", text, got, want)
		}
	}
}

func FuzzTags(f *testing.F) {
	for text := range tags {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := newInterpolator().text(text); !strings.Contains(text, tagStart) && (err != nil || got != text) {
			t.Errorf("%q has no tag, and gives %v, %v", text, got, err)
		}
	})
}
