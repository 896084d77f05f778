// Package expand follows deployers from the units that discovery found, and groups all units into
// clusters. It renders only what may hold a deployer; the rest waits until its cluster is asked for.
package expand

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/kprov-lint/kprov-lint/engine/internal/deploy"
	"github.com/kprov-lint/kprov-lint/engine/internal/discover"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/parallel"
	"github.com/kprov-lint/kprov-lint/engine/internal/render"
	"github.com/kprov-lint/kprov-lint/engine/internal/render/kustomize"
	"github.com/kprov-lint/kprov-lint/engine/internal/secret"
)

// maxRounds bounds the loops that repeat until nothing changes. Real repositories need two or three.
const maxRounds = 12

// Expander holds what every tree of a run shares.
type Expander struct {
	Env       *render.Env
	Planners  map[model.GroupKind]deploy.Planner
	Sources   *deploy.Sources
	Kustomize *kustomize.Planner
	Versions  model.Versions
	// Secrets learns each Secret that a deployer reads, whose values may then turn up anywhere.
	Secrets *secret.Scrubber
	// Rendered counts the units rendered so far.
	Rendered atomic.Int64

	mentions sync.Map // *source.File to mention
}

// Graph is every cluster of a repository, sorted by name.
type Graph struct {
	Clusters []*Cluster
}

// Seeds returns the units that remain when the claimed files are taken away.
type Seeds func(claimed func(file string) bool) []discover.Seed

// Expand returns the clusters of the fixed seeds, and of those discovered ones that no deployer applies.
func (e *Expander) Expand(ctx context.Context, fixed []discover.Seed, discovered Seeds) *Graph {
	trees := e.fixedTrees(fixed)
	parallel.Each(trees, func(t *tree) { t.grow(ctx, discovered) })
	for range maxRounds {
		entries := e.entryPoints(ctx, discovered(claimedBy(trees)))
		if len(entries) == 0 {
			break
		}
		parallel.Each(entries, func(t *tree) { t.grow(ctx, discovered) })
		trees = withoutApplied(append(trees, entries...))
	}
	trees = append(trees, parallel.Map(discovered(claimedBy(trees)), func(seed discover.Seed) *tree {
		leaf := e.newTree(seed.Name, seed)
		leaf.grow(ctx, discovered)
		return leaf
	})...)

	graph := &Graph{}
	for _, tree := range trees {
		graph.Clusters = append(graph.Clusters, tree.clusters...)
	}
	argoConfigs := map[*Cluster]*model.Object{}
	for _, cluster := range graph.Clusters {
		cluster.linkArgoConfig(argoConfigs)
	}
	slices.SortStableFunc(graph.Clusters, func(a, b *Cluster) int { return strings.Compare(a.top, b.top) })
	return graph
}

// fixedTrees makes one tree of the seeds that the config puts in one cluster.
func (e *Expander) fixedTrees(seeds []discover.Seed) []*tree {
	groups := map[string][]discover.Seed{}
	for _, seed := range seeds {
		name := cmp.Or(seed.Unit.Cluster, "\x00"+seed.Name)
		groups[name] = append(groups[name], seed)
	}
	var trees []*tree
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		tree := e.newTree(strings.TrimPrefix(name, "\x00"), groups[name]...)
		tree.fixed = true
		trees = append(trees, tree)
	}
	return trees
}

// entryPoints returns trees for the seeds that should be expanded next: those with deployer objects
// that no other such seed applies directly. Growing the others too would give the same result,
// after they had been thrown away.
func (e *Expander) entryPoints(ctx context.Context, seeds []discover.Seed) []*tree {
	var appliers, installers []*tree
	for i, found := range parallel.Map(seeds, func(seed discover.Seed) mention { return e.mentionIn(seed.Recipe.Inputs()) }) {
		if found&mentionsApplier != 0 {
			appliers = append(appliers, e.newTree(seeds[i].Name, seeds[i]))
		} else if found&mentionsInstaller != 0 {
			installers = append(installers, e.newTree(seeds[i].Name, seeds[i]))
		}
	}
	if len(appliers) == 0 {
		return installers
	}
	if len(appliers) > 1 {
		parallel.Each(appliers, func(t *tree) { t.walk.step(ctx) })
	}
	if entries := withoutApplied(appliers); len(entries) > 0 {
		return entries
	}
	return appliers[:1]
}

// withoutApplied drops each tree whose seed another tree applies. Of two that apply each other, the first stays.
func withoutApplied(trees []*tree) []*tree {
	claimants := map[string][]int{}
	for i, tree := range trees {
		for file := range tree.claims {
			claimants[file] = append(claimants[file], i)
		}
	}
	applies := func(applier, applied int) bool {
		return slices.ContainsFunc(trees[applied].key(), func(file string) bool { return trees[applier].claims[file] })
	}
	var kept []*tree
	for i, tree := range trees {
		wins := func(other int) bool { return other != i && (other < i || !applies(i, other)) }
		taken := func(file string) bool { return slices.ContainsFunc(claimants[file], wins) }
		if tree.fixed || !slices.ContainsFunc(tree.key(), taken) {
			kept = append(kept, tree)
		}
	}
	return kept
}

// claimedBy returns whether a file is already part of one of the trees.
func claimedBy(trees []*tree) func(string) bool {
	claimed := map[string]bool{}
	for _, tree := range trees {
		maps.Copy(claimed, tree.claims)
		for _, root := range tree.roots {
			for _, file := range root.owned(tree.fixed) {
				claimed[file] = true
			}
		}
	}
	return func(file string) bool { return claimed[file] }
}
