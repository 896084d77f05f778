package expand

import (
	"context"
	"slices"

	"github.com/kprov-lint/kprov-lint/engine/internal/deploy"
	"github.com/kprov-lint/kprov-lint/engine/internal/discover"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// tree is one or more top units and all that they apply, in one or more clusters.
type tree struct {
	*Expander
	name  string
	roots []root
	// fixed trees come from the config or standard input, and no other tree takes their place.
	fixed bool
	entry deploy.EntryPoint

	// The rest is the result of the latest pass.
	clusters []*Cluster
	nodes    []*Node
	// claims holds the files that deployers apply or pass over.
	claims map[string]bool
	looped bool
}

// root is a seed or, where the seed's own deployers apply it again, the deployer object that does.
type root struct {
	discover.Seed
	self *model.Object
}

// owned returns the files that start no other unit.
func (r root) owned() []string {
	if r.self != nil {
		return nil
	}
	files := slices.Clone(r.Key)
	if r.OwnsInputs {
		for _, file := range r.Recipe.Inputs() {
			files = append(files, file.Path)
		}
	}
	return files
}

func (e *Expander) newTree(name string, seeds ...discover.Seed) *tree {
	grown := &tree{Expander: e, name: name, fixed: seeds[0].Fixed}
	for _, seed := range seeds {
		grown.roots = append(grown.roots, root{Seed: seed})
	}
	return grown
}

func (t *tree) key() []string {
	var files []string
	for _, root := range t.roots {
		files = append(files, root.Key...)
	}
	return files
}

// grow expands the tree until it is settled. A deployer may need a ConfigMap or a source from a
// unit that is rendered after it, and a top unit may turn out to be applied from within.
func (t *tree) grow(ctx context.Context, discovered Seeds) {
	for range maxRounds {
		refsKnown := t.entry.Learned()
		t.pass(ctx)
		if !t.reroot(discovered) && !t.lookupsChanged(ctx) && t.entry.Learned() == refsKnown {
			return
		}
	}
}

// reroot replaces the first top unit that a deployer of the tree applies too, which would otherwise
// put its objects in the cluster twice. It reports whether there was one.
func (t *tree) reroot(discovered Seeds) bool {
	for i, top := range t.roots {
		applier := t.applierOf(top)
		switch {
		case applier == nil:
			continue
		case applier.root != i:
			t.roots = slices.Delete(t.roots, i, i+1)
		case t.looped:
			t.roots[i].self = applier.declared
		default:
			// The deployer applies some of the files beside its own.
			rest := discovered(func(file string) bool { return t.claims[file] && applier.reads(file) })
			index := slices.IndexFunc(rest, func(seed discover.Seed) bool {
				return len(seed.Key) < len(top.Key) && slices.Contains(top.Key, seed.Key[0]) &&
					t.mentionIn(seed.Recipe.Inputs())&(mentionsApplier|mentionsInstaller) != 0
			})
			if index < 0 || t.fixed {
				continue
			}
			t.roots[i].Seed = rest[index]
		}
		return true
	}
	return false
}

func (t *tree) applierOf(top root) *Node {
	if top.self != nil || !slices.ContainsFunc(top.Key, func(file string) bool { return t.claims[file] }) {
		return nil
	}
	for _, node := range t.nodes {
		if node.declared != nil && slices.ContainsFunc(top.Key, node.reads) {
			return node
		}
	}
	return nil
}

// lookupsChanged reports whether a deployer would now find something that it did not.
func (t *tree) lookupsChanged(ctx context.Context) bool {
	changed := false
	for _, cluster := range t.clusters {
		if len(cluster.doubts) > 0 {
			cluster.renderAll(ctx)
			changed = changed || slices.ContainsFunc(cluster.doubts, func(differs func() bool) bool { return differs() })
		}
	}
	return changed
}
