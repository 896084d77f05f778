package policy

import (
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

const widgetEntry = "- group: example.com\n  kinds: [Widget]\n  child: Pod\n  labels: [spec, podLabels]\n"

func TestUsersEntryTeachesABuiltinRule(t *testing.T) {
	cluster := clusterOf(t, "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, labels: {team: a}}\n")
	for _, name := range []string{"policy/labels.yaml", "policy/labels/widgets.yml"} {
		reports := evaluate(t, compile(t, nil, Source{name, []byte(widgetEntry)}, Source{"policy/sample.yaml", []byte(configMap)}), cluster)
		if got := reportsOf("labels/not-propagated", reports); len(got) != 1 || got[0].Help != "add team to spec.podLabels" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestFaultyCatalogueIsAnErrorAtItsLine(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"lables.yaml", widgetEntry, `lables.yaml:1: there is no catalogue "lables"; did you mean "labels"?`},
		{"labels.yaml", widgetEntry + "  optionl: true", `labels.yaml:5: unknown key "optionl"; did you mean "optional"?`},
		{"labels.yaml", widgetEntry + "  each: spec.pools", "labels.yaml:5: each must be of type array"},
		{"labels.yaml", widgetEntry + "- group: example.com", `labels.yaml:5: the entry lacks "child"`},
		{"autoscalers.yaml", "- field: [size]", `autoscalers.yaml:1: the entry lacks "kinds"`},
		{"autoscalers.yaml", "- field: [size]\n  kinds: []", "autoscalers.yaml:2: kinds must not be empty"},
		{"autoscalers.yaml", "- field: [size]\n  kinds: [Widget]", "autoscalers.yaml:2: an item of kinds must be of type object"},
		{"autoscalers.yaml", "- field: [size]\n  kinds:\n  - kind: Widget", `autoscalers.yaml:3: this item of kinds lacks "group"`},
		{"autoscalers.yaml", "- targets: [{kind: Widget}]", `autoscalers.yaml:1: this item of targets lacks "group" or "ref"`},
		{"autoscalers.yaml", "- when: [{is: [a]}]", `this item of when lacks "path" or "annotation" or "label"`},
		{"ca_injectors.yaml", "- kinds: [{group: a, kind: Widget}]", `ca_injectors.yaml:1: this item of kinds lacks "field"`},
		{"labels.yaml", widgetEntry + "- Widget", "labels.yaml:5: a catalogue entry is a mapping"},
		{"labels.yaml", widgetEntry + "  child: Secret", "labels.yaml:5: "},
		{"labels.yaml", "group: example.com", "labels.yaml:1: a catalogue file is a list"},
	} {
		_, err := Load([]Source{{test.name, []byte(test.text)}}, model.DefaultLimits())
		wantError(t, err, test.want)
	}
}

func TestBuiltinEntriesAreWellFormedAndCiteASource(t *testing.T) {
	all, err := builtinSources()
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range filter(all, Source.isCatalogue) {
		entries, err := readEntries(file, model.DefaultLimits())
		if err != nil {
			t.Fatal(err)
		}
		known := shapeOf(entries)
		for _, e := range entries {
			if err := known.check(e); err != nil {
				t.Error(err)
			}
			if !e.fields.Has("source") {
				t.Errorf("%s cites no source", e.at.Position())
			}
		}
	}
}
