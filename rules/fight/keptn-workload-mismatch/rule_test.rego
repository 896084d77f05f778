package kprov.rules.fight["keptn-workload-mismatch_test"]

import data.kprov.fixtures.fight_test as fixture
import data.kprov.rules.fight["keptn-workload-mismatch"] as rule

reports(spec) := found if {
	found := rule.report with input as kprov.input(spec)
}

shown(spec) := fixture.shown(reports(spec))

differs := {"spec.workloads.0.version"}

listing(entries) := fixture.keptn_app(sprintf(`spec: {workloads: [%s]}`, [entries]))

app := listing(`{name: web-ui, version: v1}`)

pods(labels) := fixture.deployment(sprintf(
	`spec: {template: {metadata: {labels: {app.kubernetes.io/part-of: Shop, %s}}, spec: {containers: [%s]}}}`,
	[labels, `{name: main, image: "example.com:5000/web:v2"}, {name: side, image: "side:latest"}`],
))

at(version) := pods(sprintf(`app.kubernetes.io/name: Web_UI, app.kubernetes.io/version: "%s"`, [version]))

test_names_and_versions_are_normalised if {
	shown([app, at("V1")]) == set()
	shown([app, at("v2")]) == differs
	shown([listing(`{name: web-ui, version: V1}`), at("V1")]) == differs
}

test_an_unlisted_workload if {
	shown([listing(`{name: cart, version: v1}, null`), at("v1")]) == {"spec.workloads"}
	shown([listing(`{name: cart, version: v1}`), pods("keptn.sh/workload: web-ui")]) == set()
}

test_keptn_keys_come_before_the_recommended_ones if {
	shown([app, pods("keptn.sh/workload: web-ui, keptn.sh/version: v1, app.kubernetes.io/version: v2")]) == set()
	shown([app, pods("keptn.sh/workload: web-ui, keptn.sh/version: v2, keptn.sh/app: other")]) == set()
}

test_the_parent_is_read_only_if_the_template_has_no_name if {
	parent := {"metadata": {"annotations": {"keptn.sh/workload": "web-ui", "keptn.sh/version": "v2"}}}
	shown([app, object.union(pods(""), parent)]) == differs
	shown([app, object.union(at("v1"), parent)]) == set()
}

test_the_version_falls_back_to_the_named_container if {
	shown([app, pods("keptn.sh/workload: web-ui, keptn.sh/container: main")]) == differs
	shown([app, pods("keptn.sh/workload: web-ui, keptn.sh/container: side")]) == set()
	shown([app, pods("keptn.sh/workload: web-ui")]) == set()
}

test_unknown_values_prove_nothing if {
	shown([app, at("${VERSION}")]) == set()
	shown([listing(`{name: web-ui, version: "${VERSION}"}`), at("v2")]) == set()
	shown([listing(`{name: "${NAME}", version: v1}`), at("v2")]) == set()
}

test_a_declared_namespace_must_be_enabled if {
	shown([app, at("v2"), fixture.namespace(`annotations: {keptn.sh/lifecycle-toolkit: enabled}`)]) == differs
	shown([app, at("v2"), fixture.namespace(`labels: {keptn.sh/lifecycle-toolkit: enabled}`)]) == set()
}

test_discovery_keeps_a_labelled_app_right_unless_helm_installs_it if {
	labelled := object.union(app, {"metadata": {"labels": {"app.kubernetes.io/managed-by": "keptn"}}})
	shown([labelled, at("v2")]) == set()
	shown(fixture.under("helm", [labelled, at("v2")])) == differs
}
