package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// need is something that a cluster must hold for a rule to be worth running. Asking here is far
// cheaper than letting the rule find out, and most clusters are small.
type need func(*facts) bool

func (r *rule) appliesTo(f *facts) bool {
	return len(r.needs) == 0 || slices.ContainsFunc(r.needs, func(met need) bool { return met(f) })
}

// parseNeeds reads needs in a rule's metadata. catalog:NAME stands for what each of its entries needs.
func parseNeeds(texts []string, known catalogues) ([]need, error) {
	var needs []need
	for _, text := range texts {
		spelt := []string{text}
		if name, isCatalogue := strings.CutPrefix(text, "catalog:"); isCatalogue && known[name] != nil {
			spelt = needsOf(known[name])
		}
		for _, one := range spelt {
			parsed := parseNeed(one)
			if parsed == nil {
				return nil, fmt.Errorf("%q is not a need: write GROUP/Kind (/Kind in the core group), annotation:KEY or label:KEY", one)
			}
			needs = append(needs, parsed)
		}
	}
	return needs, nil
}

func parseNeed(text string) need {
	prefix, key, _ := strings.Cut(text, ":")
	switch prefix {
	case "annotation":
		return func(f *facts) bool { return f.index.annotation[key] != nil }
	case "label":
		return func(f *facts) bool { return f.index.label[key] != nil }
	case "metadata":
		return func(f *facts) bool { return f.index.metadata[key] != nil }
	case "deployer":
		return func(f *facts) bool {
			return slices.ContainsFunc(f.cluster.Units, func(unit *model.Unit) bool { return string(unit.Deployer) == key })
		}
	case "stamps":
		return func(f *facts) bool { return len(f.cluster.Stamps) > 0 }
	}
	if group, kind, isKind := strings.Cut(text, "/"); isKind && key == "" {
		return func(f *facts) bool { return f.index.kind[group][kind] != nil }
	}
	return nil
}

// needsOf spells what switches each entry on: one of its marks if it has any, else one of its kinds.
func needsOf(entries []entry) []string {
	var needs []string
	for _, e := range entries {
		for i := range e.fields.List("marks") {
			needs = append(needs, "annotation:"+e.fields.Text("marks", i, "annotation"), "label:"+e.fields.Text("marks", i, "label"))
		}
		if e.fields.Has("marks") {
			continue
		}
		for i, kind := range e.fields.List("kinds") {
			if name, isName := kind.(string); isName {
				needs = append(needs, e.fields.Text("group")+"/"+name)
			} else {
				needs = append(needs, e.fields.Text("kinds", i, "group")+"/"+e.fields.Text("kinds", i, "kind"))
			}
		}
	}
	return needs
}
