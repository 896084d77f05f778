package kprov.rules.ownership["service-scoping_test"]

import data.kprov.fixtures.ownership as f
import data.kprov.rules.ownership["service-scoping"] as rule

reports(unit_specs) := found if {
	found := rule.report with input as f.cluster(unit_specs)
}

service(annotations) := object.union(f.manifest("v1", "Service", "web", annotations), {"spec": {"selector": labels}})

labels := {"app": "web"}

workload(name, annotations) := object.union(
	f.manifest("apps/v1", "Deployment", name, annotations),
	{"spec": {"template": {"metadata": {"labels": labels}}}},
)

other := {"deployer": "flux", "objects": [workload("web", {})]}

test_pods_of_another_unit if {
	some found in reports([f.top([service({})]), other])
	found.path == ["spec", "selector"]
	found.related[0].path == ["spec", "template", "metadata", "labels"]
}

test_scoping_is_off[key] if {
	some key in ["disable-default-label-scoping-rules", "disable-label-scoping", "exists"]
	reports([f.top([service({sprintf("kapp.k14s.io/%s", [key]): ""})]), other]) == set()
}

test_pods_of_its_own if reports([f.top([service({}), workload("own", {})]), other]) == set()

test_a_placeholder_makes_no_pods if count(reports([f.top([service({}), workload("web", f.exists)]), other])) == 1

test_no_pods_at_all if reports([f.top([service({})]), {"objects": []}]) == set()

test_its_own_pods_may_be_unread if f.severities(reports([f.unread(f.top([service({})])), other])) == ["note"]

test_another_deployer if reports([{"deployer": "argocd", "objects": [service({})]}, other]) == set()
