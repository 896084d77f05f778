package helm

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/render"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

const valuesHelp = "name the values that it is deployed with in .kprov-lint.yaml: units: [{name: %s, paths: [%s], values: [FILE]}]"

func (r *run) jobProblem(err error) model.Problem {
	problem, crashed := render.CrashProblem("Helm", err)
	if !crashed {
		problem = model.Problem{Failed: true, Message: "Helm could not be run: " + err.Error()}
	}
	return problem
}

func (r *run) problems(result response) []model.Problem {
	if result.Refusal != "" {
		return []model.Problem{r.refusal(result.Refusal)}
	}
	var problems []model.Problem
	for _, missing := range result.Missing {
		problems = append(problems, r.missingProblem(missing))
	}
	switch {
	case len(result.Faults) == 0:
	case r.lacksDependency:
		problems[0].Message += "; nor were the templates that fail without it"
		problems[0].Related = []model.Party{{At: r.stoppedAt(result.Faults[0]), Message: result.Faults[0].Message}}
	default:
		problems = append(problems, r.faultProblem(result.Faults[0]))
	}
	return problems
}

// refusal blames the file that does not parse, if that is the cause: Helm does not say where it stopped.
func (r *run) refusal(reason string) model.Problem {
	if strings.Contains(reason, "yaml: ") {
		for _, file := range r.settingsFiles() {
			// Helm accepts a repeated key, so that was not it.
			if _, err := file.Documents(); err != nil && !strings.Contains(err.Message, "duplicate key") {
				return render.SyntaxProblem(file, err)
			}
		}
	}
	problem := model.Problem{Failed: !r.release.Guessed, Message: "Helm refuses the chart: " + reason}
	if metadata, err := r.release.Tree.Open(path.Join(r.release.Dir, chartFile)); err == nil && !strings.Contains(reason, "values") {
		problem.At = metadata.Start()
	}
	return problem
}

// settingsFiles returns the files that Helm reads as YAML before it renders.
func (r *run) settingsFiles() []*source.File {
	var files []*source.File
	for _, file := range r.chart.files {
		isSettings := slices.Contains([]string{chartFile, valuesFile, "Chart.lock", "requirements.yaml"}, path.Base(file.Name))
		if isSettings && path.Base(path.Dir(file.Name)) != "templates" {
			files = append(files, file.File)
		}
	}
	for _, values := range r.release.Values {
		if values.File != nil {
			files = append(files, values.File)
		}
	}
	return files
}

func (r *run) missingProblem(missing missingDependency) model.Problem {
	name := missing.Name
	if missing.Repository != "" {
		name += " from " + missing.Repository
	}
	return model.Problem{
		At:      r.entryOf(missing),
		Message: fmt.Sprintf("the dependency %s is not in charts/, so it was not checked", name),
		Help:    "run helm dependency build before linting; charts/ is read even if Git ignores it",
	}
}

func (r *run) entryOf(missing missingDependency) model.Ref {
	metadata := r.chart.files[missing.Chart]
	requirements := path.Join(path.Dir(metadata.Name), "requirements.yaml")
	for _, file := range r.chart.files {
		if isArchive(file.Name) || file.Name != metadata.Name && file.Name != requirements {
			continue
		}
		for _, entry := range dependenciesOf(file.File) {
			if cmp.Or(entry.alias, entry.name) == missing.Name {
				return entry.at
			}
		}
	}
	return metadata.Start()
}

func (r *run) stoppedAt(failure fault) model.Ref {
	// A line that can be edited says more than an archive does.
	for _, from := range slices.Backward(failure.Stack) {
		if !isArchive(r.chart.files[from.File].Name) {
			return r.at(from)
		}
	}
	if len(failure.Stack) > 0 {
		return r.at(failure.Stack[0])
	}
	return r.at(place{Line: 1, Column: 1})
}

func (r *run) faultProblem(failure fault) model.Problem {
	problem := r.templateProblem(r.stoppedAt(failure), "fails", failure.Message)
	if slices.ContainsFunc(failure.Stack, r.asksCluster) {
		problem.Failed, problem.Help = false, ""
		problem.Message = "the template asks the cluster, and fails without one: " + failure.Message
	}
	if len(failure.Stack) > 1 && r.at(failure.Stack[0]).Origin != problem.At.Origin {
		problem.Related = []model.Party{{At: r.at(failure.Stack[0]), Message: "called from here"}}
	}
	return problem
}

// asksCluster reports whether the lines that lead up to a place use what only a cluster knows.
func (r *run) asksCluster(at place) bool {
	const lookBehind = 5
	for line := at.Line - lookBehind; line <= at.Line; line++ {
		if text := r.chart.files[at.File].Line(line); strings.Contains(text, ".APIVersions") || strings.Contains(text, `lookup "`) {
			return true
		}
	}
	return false
}

// documentProblem reports a document that is not YAML, or not an object.
func (r *run) documentProblem(from *output, part document) model.Problem {
	file := r.open(from, part).file
	documents, err := file.Documents()
	at, cause := file.Start(), cmp.Or(part.Error, "a document has no apiVersion or no kind")
	if err != nil && part.Error != "" {
		at, cause = file.At(err.Line, err.Column), err.Message
	} else if len(documents) > 0 {
		at = documents[0].Object().Field()
	}
	if from.Template == "" {
		return model.Problem{Failed: true, At: at, Message: cause}
	}
	return r.templateProblem(at, "renders something that cannot be applied", cause)
}

func (r *run) templateProblem(at model.Ref, verb, cause string) model.Problem {
	switch {
	case r.lacksDependency:
		return model.Problem{At: at, Message: fmt.Sprintf("with a dependency missing, the template %s: %s", verb, cause)}
	case !r.release.Guessed:
		return model.Problem{Failed: true, At: at, Message: fmt.Sprintf("the template %s: %s", verb, cause)}
	case len(r.release.Values) > 0:
		return model.Problem{At: at, Message: fmt.Sprintf("with only the values that can be read here, the template %s: %s", verb, cause)}
	}
	return model.Problem{
		At:      at,
		Message: fmt.Sprintf("with the chart's default values, the template %s: %s", verb, cause),
		Help:    fmt.Sprintf(valuesHelp, path.Base(r.release.Dir), r.release.Dir),
	}
}
