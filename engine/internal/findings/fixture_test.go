package findings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/config"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

const (
	replicasRule = "fight/replicas"
	web          = "kind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 2\n"
)

// repo maps files to their text.
type repo map[string]string

func unit(name string, deployer model.Deployer) *model.Unit {
	return &model.Unit{Name: name, Deployer: deployer}
}

func (r repo) objects(t *testing.T, file string) []*model.Object {
	t.Helper()
	documents, err := source.NewFile(file, []byte(r[file]), model.DefaultLimits()).Documents()
	if err != nil {
		t.Fatal(err)
	}
	var objects []*model.Object
	for _, document := range documents {
		objects = append(objects, document.Object())
	}
	return objects
}

// replicas reports the replicas of a file's first object, as rendered in a unit.
func (r repo) replicas(t *testing.T, file string, in *model.Unit) model.Report {
	t.Helper()
	return replicasOf(r.objects(t, file)[0], in)
}

func replicasOf(object *model.Object, in *model.Unit) model.Report {
	return model.Report{
		Rule: replicasRule, Severity: model.Error, Unit: in, Object: object,
		At: object.Field("spec", "replicas"), Message: "reset in " + in.Name,
	}
}

func (r repo) collect(t *testing.T, reports ...model.Report) Result {
	t.Helper()
	parsed, err := config.Parse(config.FileName, []byte(r[config.FileName]))
	if err != nil {
		t.Fatal(err)
	}
	settings, err := parsed.Settings([]model.Rule{{Name: replicasRule}, {Name: "labels/lost"}, {Name: model.RenderFailed}, {Name: model.RenderIncomplete}})
	if err != nil {
		t.Fatal(err)
	}
	return Collect(reports, Options{Config: parsed, Settings: settings, Text: func(file string) string { return r[file] }})
}

// brief spells findings as "severity file:line unit,unit".
func brief(result Result) string {
	var lines []string
	for _, finding := range result.Findings {
		var units []string
		for _, occurrence := range finding.Occurrences {
			units = append(units, occurrence.Unit)
		}
		lines = append(lines, fmt.Sprintf("%s %s:%d %s", finding.Severity, finding.File, finding.Line, strings.Join(units, ",")))
	}
	return strings.Join(lines, "; ")
}

func expect(t *testing.T, result Result, want string) {
	t.Helper()
	if got := brief(result); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func line(file string, number int) model.Ref {
	return model.At(model.Position{File: file, Line: number, Column: 1})
}

// untraceable fails the test if it is located.
type untraceable struct{ t *testing.T }

func (u untraceable) Trace(model.Path) []model.Step {
	u.t.Error("a report that cannot matter was located")
	return []model.Step{{}}
}
