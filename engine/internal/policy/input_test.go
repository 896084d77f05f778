package policy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// say returns the messages of a custom rule that reports the value of a Rego expression.
func say(t *testing.T, cluster *model.Cluster, expression string) string {
	t.Helper()
	rule := customRule(`report contains {"object": 0, "message": json.marshal(` + expression + `)}`)
	return reportsOf("custom/mine", evaluate(t, compile(t, nil, rule), cluster))[0].Message
}

func TestSecretsAreMaskedButComparable(t *testing.T) {
	secret := "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: %s}\n---\n"
	cluster := clusterOf(t, fmt.Sprintf(secret+secret+secret, "first-value", "second-value", "first-value"))
	kustomization := clusterOf(t, "secretGenerator: [{name: db, literals: [password=third-value]}]")
	cluster.Units[0].Parts[0].Kustomization = kustomization.Units[0].Objects()[0]
	if input := say(t, cluster, "input"); strings.Contains(input, "-value") || strings.Count(input, "password") != 4 {
		t.Errorf("want key names without values, got %s", input)
	}
	if got := say(t, cluster, "[o.secret_variant | some o in input.objects]"); got != "[0,1,0]" {
		t.Errorf("variants = %s", got)
	}
}

func TestUnknownNamespacesJoinOnlyWithinTheirUnit(t *testing.T) {
	text := configMap + "---\n" + configMap + "  namespace: ${NS}\n---\n" + configMap + "  namespace: shop\n" +
		"---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: '${NAME}', namespace: shop}\n"
	cluster, other := clusterOf(t, text), clusterOf(t, text).Units[0]
	other.Name, cluster.Units = "other", append(cluster.Units, other)
	if got := say(t, cluster, `sort([ids | ids := input.index.identity[""].ConfigMap[_][_]])`); got != "[[0],[1],[2,6],[4],[5]]" {
		t.Errorf("identities = %s", got)
	}
}

func TestNumbersThatJSONLacks(t *testing.T) {
	cluster := clusterOf(t, configMap+"spec: [.inf, .nan, 1.5, 2]\n")
	if got := say(t, cluster, "count({x | some x in input.objects[0].manifest.spec})"); got != "4" {
		t.Errorf("got %s distinct values", got)
	}
}

func TestWhatAReportIsAbout(t *testing.T) {
	cluster, elsewhere := clusterOf(t, configMap+"---\n"+configMap), clusterOf(t, configMap).Units[0]
	unit, outside := cluster.Units[0], elsewhere.Objects()[0]
	owners := unit.Objects()
	unit.DeclaredBy, unit.Parts[0].Kustomization = outside, &model.Object{Origin: outside.Origin}
	cluster.Stamps = []*model.Stamp{{Owner: owners[0], Template: outside}, {Owner: owners[1], Template: outside}}
	reports := reportsOf("custom/mine", evaluate(t, compile(t, nil, customRule(`unit := input.units[0]
report contains {"object": unit.parts[0].kustomization.id, "message": "kustomization"}
report contains {"object": unit.declared_by.id, "message": "deployer"}
report contains {"object": unit.declared_by.id, "unit": unit.name, "message": "for its unit"}
report contains {"object": input.stamps[1].template.id, "message": "template"}`)), cluster))
	want := map[string]document{
		"kustomization": {unit: unit},
		"deployer":      {unit: elsewhere, subject: outside},
		"for its unit":  {unit: unit, subject: outside},
		"template":      {unit: unit, subject: owners[1]},
	}
	if len(reports) != len(want) {
		t.Fatalf("got %+v", reports)
	}
	for _, report := range reports {
		if got := (document{unit: report.Unit, subject: report.Object}); got != want[report.Message] {
			t.Errorf("%s: got %+v, want %+v", report.Message, got, want[report.Message])
		}
	}
}

func TestWrites(t *testing.T) {
	cluster := services(t, 5, model.Flux)
	writes, err := compile(t, nil).Writes(t.Context(), cluster)
	if err != nil || len(writes) != 1 {
		t.Fatalf("got %+v, %v", writes, err)
	}
	objects := cluster.Units[0].Objects()
	if got := writes[0]; got.Object != objects[0] || !got.Path.Is("spec", "replicas") || got.Writer.At.Position() != objects[2].Field("spec", "scaleTargetRef").Position() {
		t.Errorf("got %+v", got)
	}
}
