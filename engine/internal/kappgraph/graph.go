package kappgraph

import "slices"

// edge says that from waits for to. The edges between a hub and its members have no rule.
type edge struct {
	from, to int
	rule     *Rule
}

type direction int

const (
	forward  direction = iota // towards what a node waits for
	backward                  // towards what waits for it
)

func (e *edge) end(d direction) int {
	if d == forward {
		return e.to
	}
	return e.from
}

// graph holds each node's edges in both directions.
type graph [][2][]*edge

func (g *graph) addNode() int {
	*g = append(*g, [2][]*edge{})
	return len(*g) - 1
}

// link adds an edge that leads from near to far in the given direction.
func (g *graph) link(near, far int, d direction, rule *Rule) {
	e := &edge{near, far, rule}
	if d == backward {
		e.from, e.to = far, near
	}
	(*g)[e.from][forward] = append((*g)[e.from][forward], e)
	(*g)[e.to][backward] = append((*g)[e.to][backward], e)
}

// search returns the nodes that can be reached from start through admitted nodes, each with the
// last edge of a shortest way there.
func (g *graph) search(start int, d direction, admit func(node int) bool) map[int]*edge {
	reached := map[int]*edge{start: nil}
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		for _, e := range (*g)[queue[0]][d] {
			next := e.end(d)
			if _, seen := reached[next]; !seen && admit(next) {
				reached[next] = e
				queue = append(queue, next)
			}
		}
	}
	return reached
}

// components labels the nodes so that two share a label only if each waits for the other
// (Kosaraju's algorithm).
func (g *graph) components() []int {
	var finished []int
	seen := make([]bool, len(*g))
	for node := range *g {
		g.visit(node, forward, seen, func(done int) { finished = append(finished, done) })
	}
	labels := make([]int, len(*g))
	clear(seen)
	for i, node := range slices.Backward(finished) {
		g.visit(node, backward, seen, func(done int) { labels[done] = i })
	}
	return labels
}

func (g *graph) visit(node int, d direction, seen []bool, finish func(node int)) {
	if seen[node] {
		return
	}
	seen[node] = true
	for _, e := range (*g)[node][d] {
		g.visit(e.end(d), d, seen, finish)
	}
	finish(node)
}
