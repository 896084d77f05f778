package policy

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// TestRulesSurviveOddValues puts a value of the wrong type into each field of each page's
// bad example, under some deployer. No rule may fail on it.
func TestRulesSurviveOddValues(t *testing.T) {
	odd := []any{nil, false, int64(7), "", "${X}", []any{}, []any{nil, "a"}, map[string]any{}, map[string]any{"a": nil}}
	deployers := []model.Deployer{model.UnknownDeployer, model.Kapp, model.Flux, model.ArgoCD, model.Helm}
	random, evaluator := rand.New(rand.NewPCG(1, 2)), compile(t, nil)
	for _, r := range builtinRules(t) {
		cluster := clusterOf(t, avoided(r.Page))
		unit := cluster.Units[0]
		for _, object := range unit.Objects() {
			sound := object.Manifest
			unit.DeclaredBy, unit.Parts[0].Kustomization = object, object
			for _, field := range fieldsOf(map[string]any(sound), nil) {
				value := odd[random.IntN(len(odd))]
				object.Manifest, unit.Deployer = sound.With(field, value), deployers[random.IntN(len(deployers))]
				reports, err := evaluator.Evaluate(t.Context(), cluster)
				if failed := reportsOf(model.RenderIncomplete, reports); err != nil || len(failed) > 0 {
					t.Errorf("page of %s, %s with %s = %#v under %s: %v %v", r.Name, object, field, value, unit.Deployer, err, failed)
				}
			}
			object.Manifest = sound
		}
	}
}

// avoided returns the YAML under a page's Avoid, as one stream. Templates are left out.
func avoided(page string) string {
	_, section, _ := strings.Cut(page, "## Avoid")
	section, _, _ = strings.Cut(section, "## Prefer")
	var stream strings.Builder
	for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(section, -1) {
		if !strings.Contains(block[1], "{{") {
			stream.WriteString("---\n" + block[1])
		}
	}
	return stream.String()
}

func fieldsOf(value any, at model.Path) []model.Path {
	var paths []model.Path
	switch holder := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(holder)) {
			paths = append(append(paths, at.Join(key)), fieldsOf(holder[key], at.Join(key))...)
		}
	case []any:
		for i, item := range holder {
			paths = append(append(paths, at.Join(i)), fieldsOf(item, at.Join(i))...)
		}
	}
	return paths
}
