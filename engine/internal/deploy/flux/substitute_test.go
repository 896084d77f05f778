package flux

import (
	"reflect"
	"strings"
	"testing"
)

func TestSubstitution(t *testing.T) {
	values := map[string]string{"N": "3", "APP": "web", "SEALED": "ENC[AES256_GCM,data:x]"}
	for _, test := range []struct {
		written string
		hidden  bool
		want    any
	}{
		{"${N}", false, int64(3)},
		{"${APP}-${STAGE}", false, "web-${STAGE}"},
		{"${APP^^} $APP $${APP}", false, "WEB $APP ${APP}"},
		{"${STAGE:=${APP}}", false, "web"},
		{"${STAGE:=prod}", true, "${STAGE:=prod}"},
		{"${SEALED}", false, "${SEALED}"},
		{"count: ${N}\n", false, "count: 3\n"},
		{"${APP", false, "${APP"},
	} {
		if got := (&variables{values, test.hidden, 1000}).inValue(test.written); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%q: got %#v, want %#v", test.written, got, test.want)
		}
	}
}

func FuzzSubstitution(f *testing.F) {
	f.Add("${A:1:2} ${A/a/b} ${#A} $${A} ${B:-${A}}")
	f.Add("${A:1:-9}")
	f.Fuzz(func(t *testing.T, text string) {
		got := (&variables{values: map[string]string{"A": "value"}, room: 1000}).inValue(text)
		if !strings.Contains(text, "${") && got != text {
			t.Errorf("%q became %q", text, got)
		}
	})
}
