package expand

import (
	"slices"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// Selection is some of a graph's nodes.
type Selection map[*Node]bool

// Select returns the nodes that read a chosen file, themselves or through the deployer object that
// applies them and the objects that it looks up.
//
// A file such as a patch or a kustomization declares no object but may change any of its unit's.
// With indirect, it selects all that the unit applies.
func (g *Graph) Select(chosen func(file string) bool, indirect bool) Selection {
	choice := &selector{chosen: chosen, indirect: indirect, verdicts: map[*Node]bool{}, reshaped: map[*Node]bool{}, byUnit: map[*model.Unit]*Node{}}
	for _, cluster := range g.Clusters {
		for _, node := range cluster.Nodes {
			choice.byUnit[node.Unit] = node
		}
	}
	selection := Selection{}
	for _, node := range choice.byUnit {
		if choice.readsChosen(node) || choice.isRedeclared(node) {
			selection[node] = true
		}
	}
	return selection
}

type selector struct {
	chosen   func(string) bool
	indirect bool
	byUnit   map[*model.Unit]*Node
	// verdicts holds the answers of readsChosen, and reshaped those of isReshaped.
	verdicts, reshaped map[*Node]bool
}

func (s *selector) readsChosen(node *Node) bool {
	verdict, known := s.verdicts[node]
	if !known {
		verdict = slices.ContainsFunc(node.inputs, func(file *source.File) bool { return file.Path != "" && s.chosen(file.Path) })
		s.verdicts[node] = verdict
	}
	return verdict
}

// isRedeclared reports whether a chosen file may change how the node is applied.
func (s *selector) isRedeclared(node *Node) bool {
	if node.declared == nil {
		return false
	}
	if node.holder != nil && s.isRedeclared(node.holder) {
		return true
	}
	return s.touches(node.declared) || slices.ContainsFunc(node.depends, s.touches)
}

// touches traces an object, which may cost a render, only if its unit reads a chosen file.
func (s *selector) touches(object *model.Object) bool {
	holder := s.byUnit[object.Unit]
	if holder != nil && !s.readsChosen(holder) {
		return false
	}
	return s.chosen(sourceFile(object)) || holder != nil && s.indirect && s.isReshaped(holder)
}

// isReshaped reports whether the node reads a chosen file that is not the source of any of its objects.
func (s *selector) isReshaped(node *Node) bool {
	verdict, known := s.reshaped[node]
	if !known {
		sources := map[string]bool{"": true}
		for _, object := range node.Unit.Objects() {
			sources[sourceFile(object)] = true
		}
		verdict = slices.ContainsFunc(node.inputs, func(file *source.File) bool { return !sources[file.Path] && s.chosen(file.Path) })
		s.reshaped[node] = verdict
	}
	return verdict
}

func sourceFile(object *model.Object) string { return object.Origin.Trace(model.Path{"kind"})[0].File }

// ClustersOf returns the clusters that hold a selected node. Cartographer may take a blueprint from
// any cluster, so one that uses it brings all the others that do.
func (g *Graph) ClustersOf(selection Selection) []*Cluster {
	holdsSelected := func(cluster *Cluster) bool {
		return slices.ContainsFunc(cluster.Nodes, func(node *Node) bool { return selection[node] })
	}
	stamps := slices.ContainsFunc(g.Clusters, func(c *Cluster) bool { return c.UsesCartographer() && holdsSelected(c) })
	return slices.DeleteFunc(slices.Clone(g.Clusters), func(cluster *Cluster) bool {
		return !holdsSelected(cluster) && (!stamps || !cluster.UsesCartographer())
	})
}
