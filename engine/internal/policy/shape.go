package policy

import (
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/kprov-lint/kprov-lint/engine/internal/suggest"
)

// shape is what a catalogue's entries look like. It is learnt from them, so that no schema can go stale.
type shape struct {
	// types holds, for each key, its type in every entry that has it.
	types map[string][]string
	// itemTypes holds, for each key that has a list, the types of its items.
	itemTypes map[string][]string
	entries   int
}

func shapeOf(entries []entry) shape {
	known := shape{map[string][]string{}, map[string][]string{}, len(entries)}
	for _, e := range entries {
		for key, value := range e.fields {
			known.types[key] = append(known.types[key], typeOf(value))
			for _, item := range e.fields.List(key) {
				known.itemTypes[key] = append(known.itemTypes[key], typeOf(item))
			}
		}
	}
	return known
}

func (s shape) check(e entry) error {
	keys := slices.Sorted(maps.Keys(s.types))
	for _, key := range slices.Sorted(maps.Keys(e.fields)) {
		if s.types[key] == nil {
			return errorIn(e.at.Field(key), "unknown key %q; did you mean %q?", key, suggest.Nearest(key, keys))
		}
		if !slices.Contains(s.types[key], typeOf(e.fields[key])) {
			return errorIn(e.at.Field(key), "%s must be of type %s", key, s.types[key][0])
		}
		if err := s.checkItems(e, key); err != nil {
			return err
		}
	}
	for _, key := range keys {
		// A team's own operator has no public source to cite.
		if len(s.types[key]) < s.entries || key == "source" {
			continue
		}
		if !e.fields.Has(key) {
			return errorIn(e.at, "the entry lacks %q", key)
		}
		if s.itemTypes[key] != nil && len(e.fields.List(key)) == 0 {
			return errorIn(e.at.Field(key), "%s must not be empty", key)
		}
	}
	return nil
}

func (s shape) checkItems(e entry, key string) error {
	for i, item := range e.fields.List(key) {
		at := e.at.Field(key, i)
		// A list of scalars is a path, in which an index is as good as a key.
		if types := s.itemTypes[key]; types != nil && (types[0] == "object") != (typeOf(item) == "object") {
			return errorIn(at, "an item of %s must be of type %s", key, types[0])
		}
		if typeOf(item) != "object" {
			continue
		}
		for _, choices := range s.itemNeeds(key) {
			if !slices.ContainsFunc(choices, func(choice string) bool { return e.fields.Has(key, i, choice) }) {
				return errorIn(at, `this item of %s lacks "%s"`, key, strings.Join(choices, `" or "`))
			}
		}
	}
	return nil
}

// itemNeeds lists the keys without which a mapping in a list matches nothing. One of each group will do.
func (s shape) itemNeeds(key string) [][]string {
	switch key {
	case "kinds":
		if s.types["field"] == nil && s.types["targets"] == nil {
			return [][]string{{"group"}, {"kind"}, {"field"}}
		}
		return [][]string{{"group"}, {"kind"}}
	case "targets":
		return [][]string{{"group", "ref"}, {"kind", "ref"}}
	case "marks":
		return [][]string{{"annotation", "label"}}
	case "when", "unless":
		return [][]string{{"path", "annotation", "label"}}
	case "unknown_if":
		return [][]string{{"path"}}
	}
	return nil
}

func typeOf(value any) string { return ast.ValueName(toTerm(value).Value) }
