package argocd

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// parametersCost is the memory that one set of parameters is charged, for the Application that it leads to.
const parametersCost = 8 << 10

func kindOf(generator *model.Object) string {
	for _, key := range slices.Sorted(maps.Keys(generator.Manifest)) {
		if key != "selector" && generator.Manifest[key] != nil {
			return key
		}
	}
	return ""
}

func refusal(at model.Ref, format string, args ...any) *model.Problem {
	return &model.Problem{Failed: true, At: at, Message: "Argo CD refuses this generator: " + fmt.Sprintf(format, args...)}
}

// generate runs a generator. inherited are the parameters of the one before it in a matrix.
func (s *applicationSet) generate(generator *model.Object, inherited parameters) ([]parameters, *model.Problem) {
	kind := kindOf(generator)
	settings, problem := s.settings(below(generator, kind), inherited)
	if problem != nil {
		return nil, problem
	}
	var sets []parameters
	switch kind {
	case "list":
		sets, problem = s.list(settings)
	case "git":
		sets, problem = s.git(settings)
	case "matrix":
		sets, problem = s.matrix(settings, inherited)
	case "merge":
		sets, problem = s.merge(settings, inherited)
	case "clusters", "clusterDecisionResource":
		s.noteUnseen(model.Problem{Message: "the " + kind + " generator needs Argo CD's list of clusters"})
		sets = []parameters{s.anyCluster(settings)}
	case "":
		// Argo CD passes over it, and operators that take an ApplicationSet as a template fill it in.
		s.noteUnseen(model.Problem{Message: "a generator is empty"})
		sets = []parameters{{open: true}}
	default:
		s.noteUnseen(model.Problem{Message: "the " + kind + " generator cannot be run offline"})
		sets = []parameters{{open: true}}
	}
	for i := 0; i < len(sets) && problem == nil; i++ {
		sets[i], problem = s.withValues(sets[i], settings, inherited)
	}
	selector := generator.Manifest.Map("selector")
	return slices.DeleteFunc(sets, func(set parameters) bool { return !set.mayMatch(selector) }), problem
}

// settings fills inherited parameters into a generator, except for the parts that are filled later.
func (s *applicationSet) settings(written *model.Object, inherited parameters) (*model.Object, *model.Problem) {
	if len(inherited.values) == 0 && !inherited.open {
		return written, nil
	}
	early := &model.Object{Manifest: written.Manifest.Without("values").Without("template").Without("generators"), Origin: written.Origin}
	filled, problem := s.fill(early, inherited)
	if problem == nil {
		filled.Manifest = mergePatch(written.Manifest, filled.Manifest)
	}
	return filled, problem
}

// withValues adds a generator's values, which may use its other parameters.
func (s *applicationSet) withValues(set parameters, settings *model.Object, inherited parameters) (parameters, *model.Problem) {
	if settings.Manifest.Map("values") == nil {
		return set, nil
	}
	values, problem := s.fill(below(settings, "values"), set.under(inherited))
	if problem != nil {
		return set, problem
	}
	return set.under(s.parametersOf(map[string]any{"values": map[string]any(values.Manifest)})), nil
}

func (s *applicationSet) parametersOf(nested map[string]any) parameters {
	if s.goTemplate {
		return parameters{values: nested}
	}
	return parameters{values: flatten(nested)}
}

// anyCluster stands for every cluster that a generator may select. Only the labels that it selects by are known.
func (s *applicationSet) anyCluster(settings *model.Object) parameters {
	values := map[string]any{"metadata": map[string]any{
		"labels":      map[string]any(settings.Manifest.Map("selector", "matchLabels")),
		"annotations": map[string]any{},
	}}
	for _, key := range []string{"name", "nameNormalized", "server", "project"} {
		values[key] = unknown(key)
	}
	cluster := s.parametersOf(values)
	cluster.open = true
	return cluster
}

func (s *applicationSet) list(settings *model.Object) ([]parameters, *model.Problem) {
	elements := settings.Manifest.List("elements")
	text := settings.Manifest.Text("elementsYaml")
	documents, syntax := source.NewEmbedded([]byte(text), s.scope.Limits, settings.Field("elementsYaml").Locate).Documents()
	for _, document := range documents {
		listed, isList := document.Value.([]any)
		if !isList && model.IsUnknown(text) {
			s.noteUnseen(model.Problem{Message: "the elements of a list are known only on a cluster"})
			return []parameters{{open: true}}, nil
		}
		elements = slices.Concat(elements, listed)
	}
	if syntax != nil {
		return nil, refusal(settings.Field("elementsYaml"), "%s", syntax.Message)
	}
	return s.eachElement(elements, settings.Field("elements"))
}

func (s *applicationSet) eachElement(elements []any, at model.Ref) ([]parameters, *model.Problem) {
	var sets []parameters
	for i, element := range elements {
		fields, isMapping := element.(map[string]any)
		if !isMapping {
			return nil, refusal(at.Field(i), "an element is not a mapping of parameters")
		}
		sets = append(sets, s.parametersOf(fields))
	}
	return sets, nil
}
