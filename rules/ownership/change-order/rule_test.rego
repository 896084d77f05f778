package kprov.rules.ownership["change-order_test"]

import data.kprov.fixtures.ownership as f
import data.kprov.rules.ownership["change-order"] as rule

reports(unit_specs) := found if {
	found := rule.report with input as f.cluster(unit_specs)
}

job(name, group, awaited) := f.job(name, object.union(f.member(group), f.after(awaited)))

test_only_the_rules_of_the_cycle if {
	found := reports([f.top([job("a", "a", "b"), job("b", "b", "a"), job("c", "c", "a")])])
	{one.object | some one in found} == {0, 1}
	f.severities(found) == ["error", "error"]
}

test_waiting_for_ones_own_group if count(reports([f.top([job("a", "a", "a")])])) == 1

test_a_cycle_through_a_default_rule if {
	found := reports([f.top([f.crd(f.after("widgets")), f.widget(f.member("widgets"))])])
	[[one.object, one.related[0].object] | some one in found] == [[0, 1]]
}

test_a_cycle_of_default_rules_alone if {
	count(reports([f.top([f.job("a", f.member("change-groups.kapp.k14s.io/namespaces-shop"))])])) == 1
}

test_an_optional_rule_gives_way if {
	reports([f.top([f.config_map("a", f.after("jobs")), f.job("b", f.member("jobs"))])]) == set()
}

test_upserts_and_deletes_are_separate if {
	deletes := {"kapp.k14s.io/change-group": "a", "kapp.k14s.io/change-rule.x": "delete after deleting b"}
	reports([f.top([f.job("a", deletes), job("b", "b", "a")])]) == set()
	some found in reports([f.top([f.job("a", object.union(deletes, {"kapp.k14s.io/change-group.x": "b"}))])])
	contains(found.message, "refuse to delete")
}

test_a_cycle_in_a_config[optional] if {
	some optional, expected in {false: ["changeRuleBindings.0.rules.0"], true: []}
	config := f.config({
		"changeGroupBindings": [{"name": "all", "resourceMatchers": [{"allMatcher": {}}]}],
		"changeRuleBindings": [{
			"rules": ["upsert before upserting all"],
			"ignoreIfCyclical": optional,
			"resourceMatchers": [{"allMatcher": {}}],
		}],
	})
	f.fields(reports([f.top([config, f.job("a", {})])])) == expected
}

test_groups_without_a_member[group] if {
	some group, expected in {
		"example.com/db": ["warning"],
		"change-groups.kapp.k14s.io/crd": ["warning"],
		"change-groups.kapp.k14s.io/crds": [],
		"change-groups.kapp.k14s.io/namespaces-db": [],
		"example.com/bound-x": [],
		"example.com/${GROUP}": [],
	}
	config := f.config({"changeGroupBindings": [{"name": "example.com/bound-{name}"}]})
	f.severities(reports([f.top([config, f.job("a", f.after(group))])])) == expected
}

test_the_member_may_be_unread_or_unknown if {
	f.severities(reports([f.unread(f.top([f.job("a", f.after("db"))]))])) == ["note"]
	reports([f.top([f.job("a", f.after("db")), f.job("b", f.member("${GROUP}"))])]) == set()
}

test_the_member_is_in_another_app if {
	some found in reports([f.top([f.job("a", f.after("db"))]), f.inside(f.app("db", {}), [f.job("b", f.member("db"))])])
	found.related[0].object == 1
}

test_a_malformed_config if {
	config := f.config({"changeGroupBindings": [7, {"name": "x(["}], "changeRuleBindings": [null, {"rules": "x"}]})
	f.severities(reports([f.top([config, f.job("a", f.after("example.com/db"))])])) == ["warning"]
}
