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

// maxRounds bounds the loops that repeat until nothing changes. Real repositories need a handful.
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
	grow := func(name string, seeds ...discover.Seed) *tree {
		grown := e.newTree(name, seeds...)
		grown.grow(ctx, discovered)
		return grown
	}
	trees := parallel.Map(groupByCluster(fixed), func(group []discover.Seed) *tree {
		return grow(cmp.Or(group[0].Unit.Cluster, group[0].Name), group...)
	})
	for round := 1; round <= maxRounds; round++ {
		seeds := discovered(claimedBy(trees))
		if len(seeds) == 0 {
			break
		}
		if round < maxRounds {
			seeds = e.likelyTops(seeds)
		}
		trees = withoutApplied(append(trees, parallel.Map(seeds, func(seed discover.Seed) *tree { return grow(seed.Name, seed) })...))
	}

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

// groupByCluster gathers the seeds that the config puts in one cluster.
func groupByCluster(seeds []discover.Seed) [][]discover.Seed {
	var groups [][]discover.Seed
	for _, seed := range seeds {
		same := func(group []discover.Seed) bool {
			return seed.Unit.Cluster != "" && group[0].Unit.Cluster == seed.Unit.Cluster
		}
		if index := slices.IndexFunc(groups, same); index >= 0 {
			groups[index] = append(groups[index], seed)
		} else {
			groups = append(groups, []discover.Seed{seed})
		}
	}
	return groups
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
			for _, file := range root.owned() {
				claimed[file] = true
			}
		}
	}
	return func(file string) bool { return claimed[file] }
}
