package policy

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/rules"
)

// TestBuiltinRules runs the Rego tests. Each family is loaded alone, so that one that does not
// compile hides no other's results.
func TestBuiltinRules(t *testing.T) {
	all, err := builtinSources()
	if err != nil {
		t.Fatal(err)
	}
	folders, err := fs.ReadDir(rules.Files, ".")
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if family := folder.Name(); family != "catalog" && family != path.Dir(model.RenderFailed) {
			t.Run(family, func(t *testing.T) { testFamily(t, all, family) })
		}
	}
}

func testFamily(t *testing.T, all []Source, family string) {
	under := func(s Source, folder string) bool { return strings.HasPrefix(s.Name, builtinPrefix+folder+"/") }
	sources := filter(all, func(s Source) bool { return under(s, family) || under(s, "lib") || under(s, "catalog") })
	p, err := load(sources, nil, model.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	p.tests = filter(sources, func(s Source) bool { return s.isTest() && under(s, family) })
	results, err := p.Test(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	tested := map[string]bool{}
	for _, result := range results {
		tested[path.Dir(result.Position.File)] = true
		if result.Failure != "" || result.Skipped {
			t.Errorf("%s %s: %s\n%s", result.Position, result.Name, result.Failure, result.Output)
		}
	}
	for _, r := range p.Rules() {
		if !tested[builtinPrefix+r.Name] {
			t.Errorf("%s has no test", r.Name)
		}
	}
	t.Logf("%d tests", len(results))
}
