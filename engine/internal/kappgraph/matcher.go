package kappgraph

import (
	"slices"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// Resource is one of the rules' input objects.
type Resource struct {
	ID        int
	Group     string
	Kind      string
	Name      string
	Namespace string
	// Space is empty only at cluster scope, while Namespace is also empty when it is unknown.
	Space    string
	Manifest model.Manifest
}

// annotations returns what kapp sees, which is nothing once a value is not a string.
func (r *Resource) annotations() model.Manifest {
	annotations := r.Manifest.Map("metadata", "annotations")
	for _, value := range annotations {
		if _, isText := value.(string); !isText {
			return nil
		}
	}
	return annotations
}

// Matcher is an entry of a Config's resourceMatchers. The first field that is set decides.
type Matcher struct {
	AllMatcher               *struct{}
	AnyMatcher               *struct{ Matchers []Matcher }
	AndMatcher               *struct{ Matchers []Matcher }
	NotMatcher               *struct{ Matcher Matcher }
	KindNamespaceNameMatcher *struct{ Kind, Namespace, Name string }
	APIGroupKindMatcher      *struct{ APIGroup, Kind string }
	APIVersionKindMatcher    *struct{ APIVersion, Kind string }
	HasAnnotationMatcher     *struct{ Keys []string }
	HasNamespaceMatcher      *struct{ Names []string }
	CustomResourceMatcher    *struct{}
	EmptyFieldMatcher        *struct{ Path []any }
}

// Selection asks whether any of the matchers selects a resource.
type Selection struct {
	Matchers []Matcher
	Resource Resource
	// BuiltinGroups are the API groups whose resources are not custom.
	BuiltinGroups []string `json:"builtin_groups"`
}

// Matches answers a Selection.
func Matches(s Selection) bool {
	return newSubject(&s.Resource, s.BuiltinGroups).matchesAny(s.Matchers)
}

// subject is a resource with the facts that matchers ask for again and again.
type subject struct {
	*Resource
	apiVersion  string
	annotations model.Manifest
	custom      bool
}

func newSubject(r *Resource, builtinGroups []string) subject {
	return subject{r, r.Manifest.APIVersion(), r.annotations(), !slices.Contains(builtinGroups, r.Group)}
}

func (s subject) matchesAny(matchers []Matcher) bool { return slices.ContainsFunc(matchers, s.matches) }

func (s subject) matches(m Matcher) bool {
	switch {
	case m.AllMatcher != nil:
		return true
	case m.AnyMatcher != nil:
		return s.matchesAny(m.AnyMatcher.Matchers)
	case m.AndMatcher != nil:
		return all(m.AndMatcher.Matchers, s.matches)
	case m.NotMatcher != nil:
		return !s.matches(m.NotMatcher.Matcher)
	case m.KindNamespaceNameMatcher != nil:
		want := m.KindNamespaceNameMatcher
		return want.Kind == s.Kind && want.Namespace == s.Namespace && want.Name == s.Name
	case m.APIGroupKindMatcher != nil:
		return m.APIGroupKindMatcher.APIGroup == s.Group && m.APIGroupKindMatcher.Kind == s.Kind
	case m.APIVersionKindMatcher != nil:
		return m.APIVersionKindMatcher.APIVersion == s.apiVersion && m.APIVersionKindMatcher.Kind == s.Kind
	case m.HasAnnotationMatcher != nil:
		return all(m.HasAnnotationMatcher.Keys, s.annotated)
	case m.HasNamespaceMatcher != nil:
		names := m.HasNamespaceMatcher.Names
		return s.Space != "" && (len(names) == 0 || slices.Contains(names, s.Namespace))
	case m.CustomResourceMatcher != nil:
		return s.custom
	case m.EmptyFieldMatcher != nil:
		return isEmpty(map[string]any(s.Manifest), m.EmptyFieldMatcher.Path)
	}
	return false
}

func (s subject) annotated(key string) bool { return s.annotations[key] != nil }

// isEmpty reports whether all that a kapp path leads to is absent, null, {} or [].
func isEmpty(value any, path []any) bool {
	switch holder := value.(type) {
	case nil:
		return true
	case map[string]any:
		if len(path) == 0 {
			return len(holder) == 0
		}
		key, isKey := path[0].(string)
		return isKey && isEmpty(holder[key], path[1:])
	case []any:
		if len(path) == 0 {
			return len(holder) == 0
		}
		part, isIndex := path[0].(map[string]any)
		if index, one := part["index"].(float64); one {
			return index < 0 || index >= float64(len(holder)) || isEmpty(holder[int(index)], path[1:])
		}
		return isIndex && all(holder, func(item any) bool { return isEmpty(item, path[1:]) })
	}
	return false
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
