package kprov.rules.fight["aggregated-rules_test"]

import data.kprov.fixtures.fight_test as fixture
import data.kprov.rules.fight["aggregated-rules"] as rule

reports(spec) := found if {
	found := rule.report with input as kprov.input(spec)
}

shown(spec) := fixture.shown(reports(spec))

role(more) := fixture.manifest("rbac.authorization.k8s.io/v1", "ClusterRole", "support", more)

emptied := role(`{aggregationRule: {}, rules: []}`)

test_listed_rules_are_an_error_and_are_not_fixed if {
	listed := [role(`{aggregationRule: {}, rules: [{verbs: [get]}]}`)]
	shown(listed) == {"rules"}
	[report.fix | some report in reports(listed)] == []
}

test_empty_rules_are_a_warning_with_a_fix if {
	every manifest in [emptied, role(`{aggregationRule: {}, rules: null}`)] {
		shown(fixture.under("flux", [manifest])) == {"rules warning"}
		[report.fix | some report in reports([manifest])] == [{"op": "remove"}]
	}
}

test_both_keys_are_needed if {
	every more in [`aggregationRule: {}`, `rules: []`, `{aggregationRule: null, rules: []}`] {
		shown([role(more)]) == set()
	}
}

test_kapp_keeps_the_live_rules_from_0_49 if {
	every release, expected in {"": set(), "0.49.0": set(), "0.48.0": {"rules warning"}} {
		shown({"units": [{"deployer": "kapp", "versions": {"kapp": release}, "objects": [emptied]}]}) == expected
	}
}

test_argocd_may_ignore_aggregated_roles if {
	every setting, expected in {"true": set(), "false": {"rules warning"}} {
		options := sprintf(`data: {resource.compareoptions: "ignoreAggregatedRoles: %s"}`, [setting])
		settings := fixture.manifest("v1", "ConfigMap", "argocd-cm", options)
		shown({"units": [{"deployer": "argocd", "argocd_cm": settings, "objects": [emptied]}]}) == expected
	}
}
