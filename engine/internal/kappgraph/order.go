package kappgraph

import (
	"cmp"
	"fmt"
	"slices"
)

// Ordering is what follows from a deploy's change groups and rules.
type Ordering struct {
	// Cycles holds, for each knot of changes that wait for each other, the required rules that tie it.
	Cycles [][]*Rule `json:"cycles"`
	// Memberless are the rules whose group has no member.
	Memberless []*Rule `json:"memberless"`
	// Waits answers each question with a shortest chain of steps, which is empty for "no".
	Waits [][]Step `json:"waits"`
}

// Step is one resource waiting for another.
type Step struct {
	Waiter  int   `json:"waiter"`
	Awaited int   `json:"awaited"`
	Rule    *Rule `json:"rule"`
}

// Order builds the change graphs of a deploy, one for upserts and one for deletes.
func Order(d Deploy) Ordering {
	p := resolve(d)
	upserts, deletes := p.changes("upsert", "upserting"), p.changes("delete", "deleting")
	ordering := Ordering{Cycles: append(upserts.cycles(), deletes.cycles()...)}
	for _, rule := range p.rules {
		if len(p.members[rule.Group]) == 0 {
			ordering.Memberless = append(ordering.Memberless, rule)
		}
	}
	if len(d.Questions) > 0 {
		upserts.addOptional(p.changes("upsert", "upserting"))
		ordering.Waits = upserts.answer(d.Questions)
	}
	return ordering
}

// changes is the graph of one action. Its first nodes are the resources. The others are hubs: a
// rule has one edge to a hub that stands for its group, not one to each member, which keeps the
// graph linear in size.
type changes struct {
	*plan
	graph
	action             string
	required, optional []*Rule
	hubs               map[hubKey]int
}

type hubKey struct {
	group   string
	towards direction
	without string
}

// changes returns a graph of the required rules.
func (p *plan) changes(action, target string) *changes {
	c := &changes{plan: p, graph: make(graph, len(p.subjects)), action: action, hubs: map[hubKey]int{}}
	for _, rule := range p.rules {
		switch {
		case rule.Action != action || rule.Target != target || !p.subjects[rule.node].undergoes(action):
		case rule.Optional:
			c.optional = append(c.optional, rule)
		default:
			c.required = append(c.required, rule)
			c.add(rule, nil)
		}
	}
	return c
}

func (r *Rule) towards() direction {
	if r.Order == "after" {
		return forward
	}
	return backward
}

// add orders a rule's resource against its group, but for the members in the sorted list without.
func (c *changes) add(rule *Rule, without []int) {
	c.link(rule.node, c.hub(rule, without), rule.towards(), rule)
}

func (c *changes) hub(rule *Rule, without []int) int {
	key := hubKey{rule.Group, rule.towards(), fmt.Sprint(without)}
	hub, found := c.hubs[key]
	if found {
		return hub
	}
	hub = c.addNode()
	c.hubs[key] = hub
	for _, member := range c.members[rule.Group] {
		if _, left := slices.BinarySearch(without, member); !left && c.subjects[member].undergoes(c.action) {
			c.link(hub, member, rule.towards(), nil)
		}
	}
	return hub
}

func (c *changes) cycles() [][]*Rule {
	var cycles [][]*Rule
	labels, positions := c.components(), map[int]int{}
	for _, rule := range c.required {
		label := labels[rule.node]
		if label != labels[c.hub(rule, nil)] {
			continue
		}
		if _, known := positions[label]; !known {
			positions[label] = len(cycles)
			cycles = append(cycles, nil)
		}
		cycles[positions[label]] = append(cycles[positions[label]], rule)
	}
	return cycles
}

// addOptional adds the optional rules as kapp does: later bindings first, each without the members
// that would close a cycle. A trial graph takes every rule, to show where a cycle is possible at
// all; only there is a search needed.
func (c *changes) addOptional(trial *changes) {
	for _, rule := range c.optional {
		trial.add(rule, nil)
	}
	labels := trial.components()
	slices.SortStableFunc(c.optional, func(a, b *Rule) int { return b.Binding - a.Binding })
	for _, rule := range c.optional {
		var without []int
		if labels[rule.node] == labels[trial.hub(rule, nil)] {
			without = c.opposed(rule, labels)
		}
		c.add(rule, without)
	}
}

// opposed returns the members of a rule's group that are already ordered the other way round.
func (c *changes) opposed(rule *Rule, labels []int) []int {
	inKnot := func(node int) bool { return node >= len(c.subjects) || labels[node] == labels[rule.node] }
	var members []int
	for node := range c.search(rule.node, backward-rule.towards(), inKnot) {
		if _, isMember := slices.BinarySearch(c.members[rule.Group], node); isMember {
			members = append(members, node)
		}
	}
	slices.Sort(members)
	return members
}

func (c *changes) answer(questions [][2]int) [][]Step {
	nodes := make(map[int]int, len(c.subjects))
	for node, s := range c.subjects {
		nodes[s.ID] = node
	}
	answers := make([][]Step, len(questions))
	waysTo := map[int]map[int]*edge{}
	for i, question := range questions {
		waiter, hasWaiter := nodes[question[0]]
		awaited, hasAwaited := nodes[question[1]]
		if !hasWaiter || !hasAwaited {
			continue
		}
		if waysTo[awaited] == nil {
			waysTo[awaited] = c.search(awaited, backward, func(int) bool { return true })
		}
		answers[i] = c.steps(waiter, waysTo[awaited])
	}
	return answers
}

// steps follows a way two edges at a time: into a hub and out of it. One of them has the rule.
func (c *changes) steps(node int, way map[int]*edge) []Step {
	var steps []Step
	for way[node] != nil {
		in := way[node]
		out := way[in.to]
		steps = append(steps, Step{c.subjects[node].ID, c.subjects[out.to].ID, cmp.Or(in.rule, out.rule)})
		node = out.to
	}
	return steps
}
