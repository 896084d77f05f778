package argocd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/deploy"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/render"
	"github.com/kprov-lint/kprov-lint/engine/internal/render/gotemplate"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// applicationSet is an ApplicationSet that is being expanded.
type applicationSet struct {
	*model.Object
	scope   *deploy.Scope
	sandbox *gotemplate.Sandbox
	// goTemplate selects Go's syntax, in which strict makes a missing parameter an error.
	goTemplate, strict bool

	targets []deploy.Target
	// planned holds the name of each Application, and what each candidate applies.
	planned map[string]bool
	// unseen says why generators could not be run, each reason once.
	unseen     []model.Problem
	candidates int
}

func planApplicationSet(scope *deploy.Scope, object *model.Object) []deploy.Target {
	set := &applicationSet{
		Object:     object,
		scope:      scope,
		sandbox:    gotemplate.NewSandbox(scope.Limits, templateFunctions()),
		goTemplate: isTrue(object.Manifest.Get("spec", "goTemplate")),
		strict:     slices.Contains(object.Manifest.List("spec", "goTemplateOptions"), "missingkey=error"),
		planned:    map[string]bool{},
	}
	if object.Manifest.List("spec", "generators") == nil {
		set.noteUnseen(model.Problem{Message: "this ApplicationSet has no list of generators", Help: "add spec.generators"})
	}
	var problems render.Together
	for _, generator := range items(object, "spec", "generators") {
		if problem := set.expand(generator); problem != nil {
			problems = append(problems, render.Unrenderable{Problem: *problem})
		}
	}
	if len(set.unseen) > 0 {
		problems = append(problems, set.unseenRecipe())
	}
	if len(problems) > 0 {
		set.targets = append(set.targets, deploy.Target{Deployer: model.ArgoCD, Destination: deploy.UnknownDestination, Recipe: problems})
	}
	return set.targets
}

// expand plans the Applications of one generator, and returns the first thing that went wrong.
func (s *applicationSet) expand(generator *model.Object) (first *model.Problem) {
	sets, problem := s.generate(generator, parameters{})
	if problem != nil {
		return problem
	}
	own := below(generator, kindOf(generator), "template")
	own.Manifest = withoutZeros(own.Manifest)
	template := patched(below(s.Object, "spec", "template"), own)
	for _, given := range sets {
		object, problem := s.instantiate(template, given)
		if problem == nil {
			problem = s.add(&application{Object: object, scope: s.scope, candidate: given.open, generatedFrom: given.files})
		}
		if first == nil {
			first = problem
		}
	}
	return first
}

func (s *applicationSet) instantiate(template *model.Object, given parameters) (*model.Object, *model.Problem) {
	object, problem := s.fill(template, given)
	if problem == nil {
		object, problem = s.applyTemplatePatch(object, given)
	}
	if problem != nil {
		return nil, problem
	}
	object.Unit, object.Namespace = s.Unit, s.Namespace
	object.Manifest = mergePatch(object.Manifest, map[string]any{"apiVersion": s.Manifest.APIVersion(), "kind": "Application"})
	if s.Namespace != "" {
		object.Manifest = object.Manifest.With(model.Path{"metadata", "namespace"}, s.Namespace)
	}
	return object, nil
}

func (s *applicationSet) applyTemplatePatch(object *model.Object, given parameters) (*model.Object, *model.Problem) {
	at, written := s.Field("spec", "templatePatch"), s.Manifest.Text("spec", "templatePatch")
	if written == "" {
		return object, nil
	}
	text, err := s.substitute(written, given)
	if err != nil {
		return nil, templateProblem(at, err, given)
	}
	file := source.NewEmbedded([]byte(text), s.scope.Limits, patchLocator(at, written, text))
	documents, syntax := file.Documents()
	if syntax != nil {
		return nil, templateProblem(file.At(syntax.Line, syntax.Column), fmt.Errorf("its result is %s", syntax.Message), given)
	}
	for _, document := range documents {
		patch := document.Object()
		patch.Manifest = patch.Manifest.Without("spec", "project")
		object = patched(object, patch)
	}
	return object, nil
}

// patchLocator finds a line of a rendered templatePatch by its text up to the first colon. Where
// that does not single out a line, the patch as a whole takes the blame.
func patchLocator(at model.Ref, written, rendered string) model.Locator {
	return func(line, column int) model.Position {
		lines := source.Lines(rendered)
		key, _, _ := strings.Cut(lines[min(max(line, 1), len(lines))-1], ":")
		var matches []int
		for i, candidate := range source.Lines(written) {
			if strings.HasPrefix(candidate, key+":") {
				matches = append(matches, i+1)
			}
		}
		if len(matches) != 1 {
			return at.Position()
		}
		return at.Locate(matches[0], min(column, len(key)+1))
	}
}

func (s *applicationSet) add(app *application) *model.Problem {
	key := app.Manifest.Name()
	if app.candidate {
		// A candidate meets no other unit, so two that differ only in name and cluster give the same findings.
		applied, _ := json.Marshal(app.Manifest.Map("spec").Without("destination", "server").Without("destination", "name"))
		key = string(applied)
	}
	switch {
	case s.planned[key] && app.candidate:
		return nil
	case s.planned[key] && !model.IsUnknown(key):
		return &model.Problem{
			Failed: true, At: app.Field("metadata", "name"), Message: "two Applications get the name " + key + ", which Argo CD refuses",
			Help: "use a parameter in the name that tells them apart",
		}
	}
	s.planned[key] = true
	target, resolves := app.plan()
	if app.candidate && !resolves {
		return nil
	}
	if app.candidate {
		s.candidates++
	}
	target.Generated = app.Object
	s.targets = append(s.targets, target)
	return nil
}

func (s *applicationSet) noteUnseen(problem model.Problem) {
	if !slices.ContainsFunc(s.unseen, func(known model.Problem) bool { return known.Message == problem.Message }) {
		s.unseen = append(s.unseen, problem)
	}
}

// unseenRecipe reports all the generators that could not be run as one problem.
func (s *applicationSet) unseenRecipe() render.Recipe {
	var reasons []string
	help := ""
	for _, problem := range s.unseen {
		reasons = append(reasons, problem.Message)
		help = cmp.Or(help, problem.Help)
	}
	if s.candidates > 0 {
		reasons = append(reasons, "each Application that it may generate from this repository was checked on its own")
	} else {
		reasons = append(reasons, "what it would generate was not checked")
	}
	return deploy.Incomplete(strings.Join(reasons, "; "), cmp.Or(help,
		"to check directories as one cluster, list them in .kprov-lint.yaml: units: [{name: NAME, paths: [DIRECTORY], deployer: argocd, cluster: NAME}]"))
}
