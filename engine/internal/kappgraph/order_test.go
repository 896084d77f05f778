package kappgraph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

func resource(id int, annotations map[string]any) Resource {
	return Resource{ID: id, Name: strconv.Itoa(id), Manifest: model.Manifest{"metadata": map[string]any{"annotations": annotations}}}
}

func having(key string) []Matcher {
	return []Matcher{{HasAnnotationMatcher: &struct{ Keys []string }{[]string{key}}}}
}

// randomDeploy has few groups, so that its rules often conflict. Only the first binding is required.
func randomDeploy(random *rand.Rand) Deploy {
	const size, groups, bindings = 7, 4, 6
	var d Deploy
	for b := range bindings {
		order := []string{"before", "after"}[random.IntN(2)]
		rule := fmt.Sprintf("upsert %s upserting g%d", order, random.IntN(groups))
		d.Bindings = append(d.Bindings, RuleBinding{[]string{rule}, b > 0, having(strconv.Itoa(b))})
	}
	for id := range size {
		annotations := map[string]any{}
		for i := range 2 {
			annotations[fmt.Sprintf("%s.%d", groupAnnotation, i)] = fmt.Sprintf("g%d", random.IntN(groups+2))
			annotations[strconv.Itoa(random.IntN(bindings))] = ""
		}
		d.Resources = append(d.Resources, resource(id, annotations))
		for other := range size {
			if other != id {
				d.Questions = append(d.Questions, [2]int{id, other})
			}
		}
	}
	return d
}

// pairwise is kapp's procedure as it is specified, one edge for each pair of resources.
type pairwise map[int][]int

func (p pairwise) waits(from, to int, seen map[int]bool) bool {
	seen[from] = true
	return slices.ContainsFunc(p[from], func(next int) bool { return next == to || !seen[next] && p.waits(next, to, seen) })
}

func orderPairwise(d Deploy) pairwise {
	resolved, edges := resolve(d), pairwise{}
	for _, binding := range []int{0, 5, 4, 3, 2, 1} {
		for _, rule := range resolved.rules {
			for _, member := range resolved.members[rule.Group] {
				from, to := rule.node, member
				if rule.Order == "before" {
					from, to = to, from
				}
				if rule.Binding == binding && (!rule.Optional || from != to && !edges.waits(to, from, map[int]bool{})) {
					edges[from] = append(edges[from], to)
				}
			}
		}
	}
	return edges
}

func TestOrderAgreesWithPairwiseInsertion(t *testing.T) {
	acyclic := 0
	for seed := range uint64(500) {
		d := randomDeploy(rand.New(rand.NewPCG(seed, 0)))
		got, want := Order(d), orderPairwise(d)
		cyclic := slices.ContainsFunc(d.Resources, func(r Resource) bool { return want.waits(r.ID, r.ID, map[int]bool{}) })
		if cyclic != (len(got.Cycles) > 0) {
			t.Fatalf("seed %d: %d cycles, want cyclic: %v", seed, len(got.Cycles), cyclic)
		}
		if cyclic {
			continue
		}
		acyclic++
		for i, question := range d.Questions {
			if waits := want.waits(question[0], question[1], map[int]bool{}); waits != (len(got.Waits[i]) > 0) {
				t.Fatalf("seed %d: %v has the steps %v, want waiting: %v", seed, question, got.Waits[i], waits)
			}
			for _, step := range got.Waits[i] {
				if !slices.Contains(want[step.Waiter], step.Awaited) {
					t.Fatalf("seed %d: %d does not wait for %d", seed, step.Waiter, step.Awaited)
				}
			}
		}
	}
	if acyclic < 100 {
		t.Errorf("only %d deploys were acyclic", acyclic)
	}
}

func TestPlaceholdersInCycles(t *testing.T) {
	for _, c := range []struct {
		mark, rule string
		cycles     int
	}{
		{"exists", "upsert after upserting own-{name}", 1},
		{"noop", "upsert after upserting own-{name}", 0},
		{"exists", "delete after deleting own-{name}", 0},
		{"versioned", "delete after deleting own-{name}", 1},
		{"versioned", "upsert after deleting own-{name}", 0},
	} {
		annotations := map[string]any{"kapp.k14s.io/" + c.mark: "", groupAnnotation: "own-3", ruleAnnotation: c.rule}
		if got := Order(Deploy{Resources: []Resource{resource(3, annotations)}}).Cycles; len(got) != c.cycles {
			t.Errorf("%s with %q: %d cycles, want %d", c.mark, c.rule, len(got), c.cycles)
		}
	}
}

// BenchmarkOrder has every workload wait for every setting but one, which waits for them.
func BenchmarkOrder(b *testing.B) {
	for _, size := range []int{1000, 10000} {
		d := Deploy{
			Resources: []Resource{resource(0, map[string]any{groupAnnotation: "settings", ruleAnnotation: "upsert after upserting workloads"})},
			Bindings:  []RuleBinding{{[]string{"upsert after upserting settings"}, true, having("workload")}},
			Questions: [][2]int{{0, 2}},
		}
		for id := 1; id < size; id += 2 {
			d.Resources = append(d.Resources,
				resource(id, map[string]any{groupAnnotation: "workloads", "workload": ""}),
				resource(id+1, map[string]any{groupAnnotation: "settings"}))
		}
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			for b.Loop() {
				Order(d)
			}
		})
	}
}
