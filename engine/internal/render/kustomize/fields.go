package kustomize

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// fields yields the path and value of each field below a place that matches a pattern such as
// "patches.*.path", where * is every list item. Keys match in any case, as they do for kustomize.
func fields(config model.Manifest, below model.Path, pattern string) iter.Seq2[model.Path, any] {
	return func(yield func(model.Path, any) bool) {
		match(config.Get(below...), below, pattern, yield)
	}
}

func match(value any, at model.Path, pattern string, yield func(model.Path, any) bool) bool {
	if pattern == "" {
		return value == nil || yield(at, value)
	}
	head, rest, _ := strings.Cut(pattern, ".")
	switch holder := value.(type) {
	case []any:
		for i := 0; head == "*" && i < len(holder); i++ {
			if !match(holder[i], at.Join(i), rest, yield) {
				return false
			}
		}
	case map[string]any:
		if key, found := spelling(holder, head); found {
			return match(holder[key], at.Join(key), rest, yield)
		}
	}
	return true
}

// spelling returns a key as the mapping spells it, or as it was asked for.
func spelling(mapping map[string]any, key string) (spelled string, found bool) {
	if _, found := mapping[key]; found {
		return key, true
	}
	for candidate := range mapping {
		if strings.EqualFold(candidate, key) && (!found || candidate < spelled) {
			spelled, found = candidate, true
		}
	}
	if !found {
		return key, false
	}
	return spelled, true
}

// first returns the first field that matches, or a nil path.
func first(config model.Manifest, below model.Path, pattern string) (model.Path, any) {
	for path, value := range fields(config, below, pattern) {
		return path, value
	}
	return nil, nil
}

// text returns the first field that matches as text, or "".
func text(config model.Manifest, below model.Path, pattern string) string {
	if _, value := first(config, below, pattern); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

func isSet(config model.Manifest, below model.Path, pattern string) bool {
	return text(config, below, pattern) == "true"
}

// appendTo returns the config with one more item in a top-level list.
func appendTo(config model.Manifest, list string, item any) model.Manifest {
	key, _ := spelling(config, list)
	return config.With(model.Path{key, len(config.List(key))}, item)
}

// itemKey names an item of one of a kustomization's top-level lists. An index of -1 is the whole field.
type itemKey struct {
	list  string
	index int
}

func itemOf(field model.Path) itemKey {
	list, _ := field[0].(string)
	if len(field) > 1 {
		if index, isIndex := field[1].(int); isIndex {
			return itemKey{list, index}
		}
	}
	return itemKey{list, -1}
}

// replaceItems returns the config with each given item replaced by none or more others.
func replaceItems(config model.Manifest, replacements map[itemKey][]any) model.Manifest {
	lastFirst := func(a, b itemKey) int { return b.index - a.index }
	for _, item := range slices.SortedFunc(maps.Keys(replacements), lastFirst) {
		if item.index < 0 {
			config = config.Without(item.list)
			continue
		}
		list := config.List(item.list)
		// The list must stay non-nil: to kustomize a kustomization without fields is an error.
		replaced := append(append(append([]any{}, list[:item.index]...), replacements[item]...), list[item.index+1:]...)
		config = config.With(model.Path{item.list}, replaced)
	}
	return config
}
