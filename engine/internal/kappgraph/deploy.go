// Package kappgraph works out what kapp would: which resources a Config's matchers select, and
// which changes of a deploy wait for which. Both need recursion, which Rego lacks. The rules
// supply kapp's defaults and judge the result.
package kappgraph

import (
	"maps"
	"slices"
	"strings"
)

const (
	groupAnnotation = "kapp.k14s.io/change-group"
	ruleAnnotation  = "kapp.k14s.io/change-rule"
)

// Deploy is one kapp app.
type Deploy struct {
	Resources     []Resource
	BuiltinGroups []string `json:"builtin_groups"`
	// Groups and Bindings are the changeGroupBindings and changeRuleBindings, defaults first.
	Groups   []GroupBinding
	Bindings []RuleBinding
	// Questions are pairs of resource IDs: is the first upserted only after the second?
	Questions [][2]int
}

// GroupBinding puts the resources that it matches in a change group.
type GroupBinding struct {
	Name             string
	ResourceMatchers []Matcher
}

// RuleBinding gives change rules to the resources that it matches.
type RuleBinding struct {
	Rules            []string
	IgnoreIfCyclical bool
	ResourceMatchers []Matcher
}

// Rule is a change rule as it applies to one resource.
type Rule struct {
	Object int `json:"object"`
	// Annotation is the key that holds the rule. Without one, it is Bindings[Binding].Rules[Index].
	Annotation string `json:"annotation,omitempty"`
	Binding    int    `json:"binding"`
	Index      int    `json:"index"`
	Optional   bool   `json:"optional"`

	Action string `json:"action"`
	Order  string `json:"order"`
	Target string `json:"target"`
	Group  string `json:"group"`

	node int
}

// plan is a deploy with its bindings and annotations resolved. A node is an index into subjects.
type plan struct {
	subjects []subject
	members  map[string][]int
	rules    []*Rule
}

func resolve(d Deploy) *plan {
	p := &plan{members: map[string][]int{}}
	for node := range d.Resources {
		s := newSubject(&d.Resources[node], d.BuiltinGroups)
		p.subjects = append(p.subjects, s)
		for _, group := range s.groups(d.Groups) {
			p.members[group] = append(p.members[group], node)
		}
		for _, key := range s.keysOf(ruleAnnotation) {
			p.addRule(s.annotations.Text(key), Rule{node: node, Annotation: key})
		}
		for b, binding := range d.Bindings {
			if !s.matchesAny(binding.ResourceMatchers) {
				continue
			}
			for i, text := range binding.Rules {
				p.addRule(text, Rule{node: node, Binding: b, Index: i, Optional: binding.IgnoreIfCyclical})
			}
		}
	}
	return p
}

// addRule leaves out a rule that is malformed or holds an unknown value.
func (p *plan) addRule(text string, rule Rule) {
	s := p.subjects[rule.node]
	words := strings.Split(s.substitute(text), " ")
	if len(words) != 4 || (words[1] != "before" && words[1] != "after") || strings.Contains(words[3], "{") {
		return
	}
	rule.Object = s.ID
	rule.Action, rule.Order, rule.Target, rule.Group = words[0], words[1], words[2], words[3]
	p.rules = append(p.rules, &rule)
}

func (s subject) groups(bindings []GroupBinding) []string {
	var groups []string
	for _, key := range s.keysOf(groupAnnotation) {
		groups = append(groups, s.substitute(s.annotations.Text(key)))
	}
	for _, binding := range bindings {
		if s.matchesAny(binding.ResourceMatchers) {
			groups = append(groups, s.substitute(binding.Name))
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// keysOf returns the annotation keys that are stem, alone or with a ".suffix".
func (s subject) keysOf(stem string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.annotations)), func(key string) bool {
		return key != stem && !strings.HasPrefix(key, stem+".")
	})
}

// substitute fills in the variables that have a value for this resource.
func (s subject) substitute(text string) string {
	if !strings.Contains(text, "{") {
		return text
	}
	values := [][2]string{
		{"{api-group}", s.Group}, {"{kind}", s.Kind}, {"{name}", s.Name}, {"{namespace}", s.Namespace},
	}
	if s.Kind == "CustomResourceDefinition" {
		values = append(values,
			[2]string{"{crd-group}", s.Manifest.Text("spec", "group")},
			[2]string{"{crd-kind}", s.Manifest.Text("spec", "names", "kind")})
	}
	for _, pair := range values {
		if pair[1] != "" {
			text = strings.ReplaceAll(text, pair[0], pair[1])
		}
	}
	return text
}

// undergoes reports whether kapp ever does this to the resource. It leaves a noop placeholder
// alone; waiting for an exists placeholder counts as an upsert.
func (s subject) undergoes(action string) bool {
	return !s.annotated("kapp.k14s.io/noop") && (action == "upsert" || !s.annotated("kapp.k14s.io/exists"))
}
