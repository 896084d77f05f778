package policy

import (
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

func TestWhatAJQExpressionDeletes(t *testing.T) {
	manifest := clusterOf(t, "webhooks: [{name: a, ca: x}, {name: b, ca: y}, {name: c}]").Units[0].Objects()[0].Manifest
	for _, test := range []struct {
		expression string
		webhook    int
		want       bool
	}{
		{".webhooks[]?.ca", 1, true},
		{".webhooks", 1, true},
		{".other, .webhooks[1].ca", 1, true},
		{`.webhooks[] | select(.name == "b") | .ca`, 1, true},
		{`.webhooks[] | select(.name == "b") | .ca`, 0, false},
		{".webhooks[].ca", 2, true},
		{".webhooks[].name", 2, false},
		{".webhooks[-2]", 1, true},
		{".webhooks[0]", 1, false},
		{".webhooks[1:]", 1, true},
		{".webhooks[1:]", 0, false},
		{".webhooks[1:][].ca", 2, true},
		{".webhooks[1].ca.deeper", 1, false},
		{".webhooks[", 1, false},
		{"1 + 1", 1, false},
	} {
		field := model.Path{"webhooks", test.webhook, "ca"}
		if got := deletes(t.Context(), test.expression, manifest, field); got != test.want {
			t.Errorf("%s deletes %s: got %v", test.expression, field, got)
		}
	}
}

func TestGroupAndDistance(t *testing.T) {
	got := say(t, clusterOf(t, configMap), `[kprov.group([["a", 1], ["b", 2], ["a", 3]]), kprov.distance("exist", "exists")]`)
	if want := `[{"a":[1,3],"b":[2]},1]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
