package carvel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/kprov-lint/kprov-lint/engine/internal/deploy"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/render"
	"github.com/kprov-lint/kprov-lint/engine/internal/render/rendertest"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

var env = &render.Env{}

func TestMain(m *testing.M) { rendertest.Main(m, env) }

type cluster []*model.Object

func (c cluster) All(kind model.GroupKind) []*model.Object {
	return slices.DeleteFunc(slices.Clone(c), func(object *model.Object) bool { return object.Manifest.GroupKind() != kind })
}

func (c cluster) Find(kind model.GroupKind, namespace, name string) *model.Object {
	for _, object := range c.All(kind) {
		if object.Manifest.Name() == name && object.Namespace == namespace {
			return object
		}
	}
	return nil
}

// plan plans the first object of cluster.yml, in the namespace ns and a clone of git.example.com/fleet.
func plan(t *testing.T, archive string) []deploy.Target {
	t.Helper()
	tree := source.NewVirtual()
	for _, entry := range txtar.Parse([]byte(archive)).Files {
		tree.Add(entry.Name, source.NewFile(entry.Name, entry.Data, env.Limits))
	}
	declaring, _ := tree.Open("cluster.yml")
	objects, err := render.Objects(declaring)
	if err != nil {
		t.Fatal(err)
	}
	for _, object := range objects {
		object.Namespace = cmp.Or(object.Manifest.Text("metadata", "namespace"), "ns")
	}
	configured := map[string]string{"registry.example/local": "bundle", "https://charts.example/web": "chart"}
	scope := &deploy.Scope{
		Cluster: cluster(objects),
		Sources: deploy.NewSources(tree, configured, []string{"https://git.example.com/fleet.git"}, ".",
			func() []*source.File { return []*source.File{declaring} }),
		Entry:    &deploy.EntryPoint{},
		Limits:   env.Limits,
		Versions: model.Versions{Kubernetes: "1.34.0"},
	}
	return Planners()[objects[0].Manifest.GroupKind()](scope, objects[0])
}

// outcome renders a target as lines: each object with the line of its name, then each problem.
func outcome(t *testing.T, target deploy.Target) []string {
	t.Helper()
	output := target.Recipe.Render(t.Context(), env)
	var lines []string
	for _, object := range output.Objects() {
		at := object.Field("metadata", "name").Position()
		namespace := cmp.Or(object.Manifest.Text("metadata", "namespace"), target.Namespace)
		lines = append(lines, fmt.Sprintf("%s/%s %s:%d", namespace, object.Manifest.Name(), at.File, at.Line))
	}
	for _, part := range output.Parts {
		if part.Renderer == model.PlainRenderer {
			t.Error("a part is plain")
		}
	}
	for _, problem := range output.Problems {
		line := "failed"
		if !problem.Failed {
			line = "incomplete"
			if !strings.Contains(problem.Help, "status.deploy.kapp.associatedResources") {
				t.Errorf("the help of %q is %q", problem.Message, problem.Help)
			}
		}
		if !problem.At.IsZero() {
			line += fmt.Sprintf(" %s:%d", problem.At.Position().File, problem.At.Position().Line)
		}
		lines = append(lines, line+": "+problem.Message+"; "+problem.Help)
	}
	return lines
}

// check compares an outcome with the wanted lines, in which * stands for any text.
func check(t *testing.T, archive string, want []string) {
	t.Helper()
	got := outcome(t, plan(t, archive)[0])
	if !slices.EqualFunc(got, want, matches) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func matches(text, pattern string) bool {
	start, rest, isGlob := strings.Cut(pattern, "*")
	return text == pattern || isGlob && strings.HasPrefix(text, start) && strings.Contains(text[len(start):], rest)
}
