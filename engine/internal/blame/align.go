package blame

import (
	"reflect"
	"slices"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// mergeKeys identify the items of the lists that Kubernetes merges, in the order in which they are tried.
var mergeKeys = []string{"mountPath", "containerPort", "port", "name", "devicePath", "ip", "topologyKey"}

// Align translates a path into a rendered value to the path of the same field in an earlier form of
// that value, in which list items may stand elsewhere. It also reports whether the earlier form has
// the field. If it lacks it, the path stops being valid at the nearest ancestor that it has.
func Align(rendered, earlier any, path model.Path) (model.Path, bool) {
	aligned := slices.Clone(path)
	for i, segment := range path {
		rendered, _ = model.Lookup(rendered, model.Path{segment})
		if index, isIndex := segment.(int); isIndex {
			items, _ := earlier.([]any)
			aligned[i] = counterpart(rendered, index, items)
		}
		var present bool
		if earlier, present = model.Lookup(earlier, aligned[i:i+1]); !present {
			return aligned, false
		}
	}
	return aligned, true
}

// counterpart returns the index in items of the rendered item, or -1.
func counterpart(item any, index int, items []any) int {
	same := func(other any) bool { return reflect.DeepEqual(item, other) }
	key := mergeKey(item)
	if key != "" {
		same = func(other any) bool { return SameItem(item, other) }
	}
	if index < len(items) && same(items[index]) {
		return index
	}
	if found := slices.IndexFunc(items, same); found >= 0 || key != "" {
		return found
	}
	return index
}

// SameItem reports whether two list items are forms of one: equal in their merge key if they have
// one, else equal.
func SameItem(item, other any) bool {
	if key := mergeKey(item); key != "" {
		item, _ = model.Lookup(item, model.Path{key})
		other, _ = model.Lookup(other, model.Path{key})
	}
	return reflect.DeepEqual(item, other)
}

func mergeKey(item any) string {
	fields, _ := item.(map[string]any)
	for _, key := range mergeKeys {
		if fields[key] != nil {
			return key
		}
	}
	return ""
}
