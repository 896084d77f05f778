package policy

import (
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/render"
	"github.com/kprov-lint/kprov-lint/engine/internal/render/rendertest"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

var env render.Env

func TestMain(m *testing.M) { rendertest.Main(m, &env) }

// clusterOf returns a cluster of one plain unit, whose objects are the documents of app/all.yaml.
func clusterOf(tb testing.TB, text string) *model.Cluster {
	tb.Helper()
	documents, invalid := source.NewFile("app/all.yaml", []byte(text), model.DefaultLimits()).Documents()
	if invalid != nil {
		tb.Fatal(invalid)
	}
	unit := &model.Unit{Name: "app", Deployer: model.UnknownDeployer, Parts: []model.Part{{Renderer: model.PlainRenderer}}}
	for _, document := range documents {
		object := place(unit, document.Manifest())[0]
		object.Origin = document
		unit.Parts[0].Objects = append(unit.Parts[0].Objects, object)
	}
	return &model.Cluster{Name: unit.Name, Units: []*model.Unit{unit}}
}

func compile(tb testing.TB, settings map[string]model.Setting, user ...Source) *Evaluator {
	tb.Helper()
	p, err := Load(user, model.DefaultLimits())
	if err != nil {
		tb.Fatal(err)
	}
	evaluator, err := p.Compile(settings, env.Pool)
	if err != nil {
		tb.Fatal(err)
	}
	return evaluator
}

// evaluate fails the test if any rule fails, a built-in one included.
func evaluate(tb testing.TB, evaluator *Evaluator, cluster *model.Cluster) []model.Report {
	tb.Helper()
	reports, err := evaluator.Evaluate(tb.Context(), cluster)
	if err != nil {
		tb.Fatal(err)
	}
	for _, report := range reports {
		if report.Rule == model.RenderIncomplete {
			tb.Fatal(report.Message)
		}
	}
	return reports
}
