package kprov.rules.ownership["exists-versioned_test"]

import data.kprov.fixtures.ownership as f
import data.kprov.rules.ownership["exists-versioned"] as rule

reports(unit_specs) := found if {
	found := rule.report with input as f.cluster(unit_specs)
}

versioned := {"kapp.k14s.io/versioned": ""}

test_both_kinds_of_placeholder if {
	stubs := [f.config_map("a", object.union(versioned, f.exists)), f.config_map("b", object.union(versioned, f.noop))]
	[found.object | some found in reports([f.top(stubs)])] in {[0, 1], [1, 0]}
}

test_one_annotation_alone if {
	reports([f.top([f.config_map("a", versioned), f.config_map("b", f.exists)])]) == set()
}

test_another_deployer_ignores_both if {
	reports([{"deployer": "flux", "objects": [f.config_map("a", object.union(versioned, f.exists))]}]) == set()
}
