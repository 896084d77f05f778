package model

import (
	"reflect"
	"testing"
)

func TestWithLeavesTheOriginalAlone(t *testing.T) {
	original := func() Manifest {
		return Manifest{"spec": map[string]any{"items": []any{map[string]any{"a": "1"}}}}
	}
	shared := original()
	changed := shared.With(Path{"spec", "items", 0, "b"}, "2").With(Path{"spec", "items", 1}, "new").Without("spec", "items", 0, "a")
	if want := []any{map[string]any{"b": "2"}, "new"}; !reflect.DeepEqual(changed.List("spec", "items"), want) {
		t.Errorf("got %v", changed)
	}
	if !reflect.DeepEqual(shared, original()) {
		t.Errorf("the original became %v", shared)
	}
}

func TestPathsAreSpelledAndParsed(t *testing.T) {
	path := Path{"spec", "containers", 0, "labels", "app.kubernetes.io/name", "x"}
	if got := path.String(); got != `spec.containers[0].labels["app.kubernetes.io/name"].x` {
		t.Errorf("got %s", got)
	}
	if got, err := ParsePath("spec.containers[0].labels[app.kubernetes.io/name].x"); err != nil || !got.Is(path...) {
		t.Errorf("without quotes: got %v, %v", got, err)
	}
	for _, bad := range []string{"a..b", "a[", "a[]", "a[-1]", `a["b"`} {
		if got, err := ParsePath(bad); err == nil {
			t.Errorf("%s parsed as %v", bad, got)
		}
	}
}

func FuzzParsePath(f *testing.F) {
	f.Add(`a.b[0]["c.d"]`)
	f.Add(`[""]['a']`)
	f.Fuzz(func(t *testing.T, spelled string) {
		path, err := ParsePath(spelled)
		if err != nil {
			return
		}
		if again, err := ParsePath(path.String()); err != nil || !again.Is(path...) {
			t.Errorf("%q is %#v, and then %#v (%v)", spelled, path, again, err)
		}
	})
}
