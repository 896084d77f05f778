package kprov.rules.ownership["placeholder-deadlock_test"]

import data.kprov.fixtures.ownership as f
import data.kprov.rules.ownership["placeholder-deadlock"] as rule

reports(unit_specs) := found if {
	found := rule.report with input as f.cluster(unit_specs)
}

deploy(app, others, provided) := reports([f.top(array.concat([app], others)), f.inside(app, [provided])])

bundle := f.config_map("bundle", {})

test_default_rules_make_an_app_wait_for_config_maps if {
	some found in deploy(f.app("trust", {}), [f.config_map("bundle", f.exists)], bundle)
	found.object == 1
	startswith(found.help, "put the App in a kapp.k14s.io/change-group")
	found.related[0].message == "App shop/trust waits for ConfigMap shop/bundle, by a default rule of kapp"
}

test_ordering_the_placeholder_drops_the_default if {
	stub := f.config_map("bundle", object.union(f.exists, f.after("trust")))
	deploy(f.app("trust", f.member("trust")), [stub], bundle) == set()
}

test_noop_is_not_waited_for if {
	deploy(f.app("trust", {}), [f.config_map("bundle", object.union(f.exists, f.noop))], bundle) == set()
}

namespace(annotations) := f.manifest("v1", "Namespace", "db", annotations)

test_a_namespace_deadlocks_only_through_a_secret_in_it if {
	deploy(f.app("db", {}), [namespace(f.exists)], namespace({})) == set()
	secret := object.union(f.manifest("v1", "Secret", "login", {}), {"metadata": {"namespace": "db"}})
	count(deploy(f.app("db", {}), [namespace(f.exists), secret], namespace({}))) == 1
}

test_required_rules_get_other_advice if {
	others := [f.crd(f.exists), f.widget(f.member("widgets"))]
	some found in deploy(f.app("operator", f.after("widgets")), others, f.crd({}))
	startswith(found.help, "remove one of the rules")
	found.related[0].path == ["metadata", "annotations", "kapp.k14s.io/change-rule"]
}

test_a_rule_bound_in_a_config if {
	config := f.config({"changeRuleBindings": [{
		"rules": ["upsert after upserting change-groups.kapp.k14s.io/crds"],
		"resourceMatchers": [{"apiGroupKindMatcher": {"apiGroup": "kappctrl.k14s.io", "kind": "App"}}],
	}]})
	some found in deploy(f.app("operator", {}), [f.crd(f.exists), config], f.crd({}))
	found.related[0].path == ["changeRuleBindings", 0, "rules", 0]
}

test_another_unit_creates_the_object_too if {
	app := f.app("trust", {})
	other := {"deployer": "flux", "objects": [bundle]}
	reports([f.top([app, f.config_map("bundle", f.exists)]), f.inside(app, [bundle]), other]) == set()
}
