package fix

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// change is an edit with its path in the file, which in a patch or a List is not the path in the
// rendered object. Unlike a position, that path still holds after other changes.
type change struct {
	edit     *model.Edit
	document int
	path     model.Path
}

// collection names a mapping or a list of the file.
type collection struct {
	document int
	path     string
}

// collection returns the mapping or list whose entries the change touches.
func (c change) collection() collection {
	if c.edit.Op == model.Append {
		return collection{c.document, c.path.String()}
	}
	return collection{c.document, c.path[:len(c.path)-1].String()}
}

// applyTo returns what a document's value should be after the change.
func (c change) applyTo(value any) any {
	// The document may be a list, so it gets a key of its own.
	holder, path := model.Manifest{"": value}, model.Path{""}.Join(c.path...)
	switch c.edit.Op {
	case model.Remove:
		holder = holder.Without(path...)
	case model.Replace:
		holder = holder.With(path, c.edit.Value)
	case model.Append:
		holder = holder.With(path.Join(len(holder.List(path...))), c.edit.Value)
	}
	return holder[""]
}

// place is a key or a list item.
type place struct {
	document int
	parent   *place
	segment  any
	value    *yaml.Node
	// shared is true if an alias refers to something that holds the place.
	shared bool
}

func (p *place) path() model.Path {
	if p.parent == nil {
		return nil
	}
	return append(p.parent.path(), p.segment)
}

type mark struct{ line, column int }

// places indexes a file by position. A list item and its first key start at the same one.
type places struct {
	at      map[mark][]*place
	aliased map[*yaml.Node]bool
}

func placesOf(documents []*source.Document) places {
	index := places{at: map[mark][]*place{}, aliased: map[*yaml.Node]bool{}}
	for _, document := range documents {
		walk(document.Node, func(node *yaml.Node) {
			if node.Kind == yaml.AliasNode {
				index.aliased[node.Alias] = true
			}
		})
	}
	for i, document := range documents {
		index.addChildren(&place{document: i, value: document.Node})
	}
	return index
}

func walk(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, child := range node.Content {
		walk(child, visit)
	}
}

func (p places) addChildren(parent *place) {
	add := func(start *yaml.Node, segment any, value *yaml.Node) {
		child := &place{parent.document, parent, segment, value, parent.shared || p.aliased[parent.value] || segment == "<<"}
		at := mark{start.Line, start.Column}
		p.at[at] = append(p.at[at], child)
		p.addChildren(child)
	}
	for i, node := range parent.value.Content {
		if parent.value.Kind == yaml.SequenceNode {
			add(node, i, node)
		} else if i%2 == 0 {
			add(node, node.Value, parent.value.Content[i+1])
		}
	}
}

// resolve finds what a located edit means in the file.
func (p places) resolve(edit *model.Edit) (change, error) {
	if len(edit.Path) == 0 {
		return change{}, errShape
	}
	candidates := p.at[mark{edit.At.Line, edit.At.Column}]
	if !edit.At.Exact {
		return p.resolveAbsent(edit, candidates)
	}
	found := named(candidates, edit.Path[len(edit.Path)-1])
	if found == nil {
		return change{}, errIndirect
	}
	shared := found.shared || edit.Op != model.Remove && found.value.Kind == yaml.AliasNode
	walk(found.value, func(node *yaml.Node) { shared = shared || p.aliased[node] })
	if shared {
		return change{}, errShared
	}
	return change{edit, found.document, found.path()}, nil
}

// resolveAbsent finds the mapping that is to get a new list. The edit is located at that mapping's
// key or, for the top of a document, at its first key.
func (p places) resolveAbsent(edit *model.Edit, candidates []*place) (change, error) {
	last := len(edit.Path) - 1
	if _, isKey := edit.Path[last].(string); edit.Op != model.Append || !isKey || len(candidates) == 0 {
		return change{}, errIndirect
	}
	holder := candidates[len(candidates)-1].parent
	if last > 0 {
		holder = named(candidates, edit.Path[last-1])
	}
	if holder == nil {
		return change{}, errIndirect
	}
	if holder.shared || p.aliased[holder.value] || holder.value.Kind == yaml.AliasNode {
		return change{}, errShared
	}
	return change{edit, holder.document, holder.path().Join(edit.Path[last])}, nil
}

// named returns the candidate with the given key, or any list item for an index: patches shift those.
func named(candidates []*place, segment any) *place {
	_, wantsItem := segment.(int)
	i := slices.IndexFunc(candidates, func(candidate *place) bool {
		_, isItem := candidate.segment.(int)
		return candidate.segment == segment || wantsItem && isItem
	})
	if i < 0 {
		return nil
	}
	return candidates[i]
}
