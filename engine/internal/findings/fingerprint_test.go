package findings

import (
	"slices"
	"strings"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

func fingerprints(result Result) []string {
	var prints []string
	for _, finding := range result.Findings {
		prints = append(prints, finding.Fingerprint)
	}
	return prints
}

func replicaPrints(t *testing.T, file, text, unitName string) []string {
	t.Helper()
	files := repo{file: text}
	var reports []model.Report
	for _, object := range files.objects(t, file) {
		object.Manifest = object.Manifest.With(model.Path{"metadata", "name"}, unitName+"-"+object.Manifest.Name())
		reports = append(reports, replicasOf(object, unit(unitName, model.Flux)))
	}
	return fingerprints(files.collect(t, reports...))
}

func remotePrints(t *testing.T, text string) []string {
	t.Helper()
	files := repo{"kustomization.yaml": text}
	object := files.objects(t, "kustomization.yaml")[0]
	var reports []model.Report
	for i := range object.Manifest.List("resources") {
		reports = append(reports, model.Report{Rule: model.RenderIncomplete, Unit: unit("a", model.Flux), At: object.Field("resources", i)})
	}
	return fingerprints(files.collect(t, reports...))
}

// Users' baselines hold these.
func TestFingerprintsNeverChange(t *testing.T) {
	got := slices.Concat(replicaPrints(t, "web.yaml", web, "dev"), remotePrints(t, "resources:\n- https://git.example/a\n"))
	if want := []string{"526018edd8403a766872db66", "015c07cf263111f21ab30dc9"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFingerprintFollowsTheSourceObject(t *testing.T) {
	original := replicaPrints(t, "web.yaml", web, "dev")[0]
	api := strings.Replace(web, "web", "api", 1)
	if moved := replicaPrints(t, "web.yaml", api+"---\n"+strings.Replace(web, "2", "3", 1), "prod"); moved[1] != original || moved[0] == original {
		t.Errorf("%s became %s", original, moved)
	}
	if replicaPrints(t, "other.yaml", web, "dev")[0] == original {
		t.Error("another file gives the same fingerprint")
	}
	if twins := replicaPrints(t, "web.yaml", web+"---\n"+web, "dev"); twins[0] != original || twins[1] == original {
		t.Errorf("two objects of one name give %s", twins)
	}
}

func TestFingerprintFollowsARemoteBase(t *testing.T) {
	before := remotePrints(t, "resources:\n- https://git.example/a?ref=v1\n- https://git.example/b\n")
	after := remotePrints(t, "resources:\n  - https://git.example/new\n  - 'https://git.example/b' # why\n  - https://git.example/a?ref=v2\n")
	if before[0] != after[2] || before[1] != after[1] || slices.Contains(before, after[0]) || before[0] == before[1] {
		t.Errorf("%s became %s", before, after)
	}
}
