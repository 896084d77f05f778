package kprov.rules.fight["keptn-tasks_test"]

import data.kprov.fixtures.fight_test as fixture
import data.kprov.rules.fight["keptn-tasks"] as rule

reports(spec) := found if {
	found := rule.report with input as kprov.input(spec)
}

shown(spec) := fixture.shown(reports(spec))

context := fixture.manifest("lifecycle.keptn.sh/v1", "KeptnAppContext", "shop", `spec: {preDeploymentTasks: [a]}`)

workload(labels) := fixture.deployment(sprintf(`metadata: {labels: {%s}}`, [labels]))

stranger := workload("app.kubernetes.io/name: web")

test_lists_on_an_app if {
	app := fixture.keptn_app(`spec: {preDeploymentTasks: [a], promotionTasks: []}`)
	shown([app]) == {"spec.preDeploymentTasks error", "spec.promotionTasks error"}
	shown([object.union(app, {"apiVersion": "lifecycle.keptn.sh/v1alpha3"})]) == {"spec.preDeploymentTasks"}
}

test_a_context_must_be_named_after_an_app if {
	shown([context, stranger]) == {"metadata.name"}
	shown([context, stranger, fixture.keptn_app(`{}`)]) == set()
	shown([context, workload("app.kubernetes.io/name: shop")]) == set()
	shown([context, workload("app.kubernetes.io/name: web, keptn.sh/app: SHOP")]) == set()
}

test_without_known_workloads_nothing_is_shown if {
	shown([context, workload("")]) == set()
	shown([context, workload(`app.kubernetes.io/name: "${APP}"`)]) == set()
}

test_an_incomplete_unit_could_supply_the_app if {
	every complete, caps in {true: [], false: ["note"]} {
		[report.at_most | some report in reports({"units": [{"complete": complete, "objects": [context, stranger]}]})] == caps
	}
}
