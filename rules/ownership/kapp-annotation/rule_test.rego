package kprov.rules.ownership["kapp-annotation_test"]

import data.kprov.fixtures.ownership as f
import data.kprov.rules.ownership["kapp-annotation"] as rule

reports(unit_specs) := found if {
	found := rule.report with input as f.cluster(unit_specs)
}

judge(annotations) := f.severities(reports([f.top([f.job("a", annotations)])]))

test_values_that_are_not_strings if {
	every wrong in [null, false, 7, [], {}] {
		judge({"example.com/x": wrong}) == ["error"]
	}
}

test_keys[key] if {
	some key, expected in {
		"kapp.k14s.io/exist": ["error"],
		"kapp.k8s.io/exists": ["error"],
		"kapp.k14s.io/change-rule-1": ["error"],
		"kapp.k14s.io/change-rules.first": ["error"],
		"kapp.k14s.io/billing": ["warning"],
		"kapp.k14s.io/versioned.first": ["warning"],
		"kapp.k14s.io/versioned-explicit-ref.first": [],
		"kapp.k14s.io/disable-wait": [],
		"kbld.k14s.io/images": [],
	}
	judge({key: ""}) == expected
}

test_a_key_that_a_matcher_names if {
	config := f.config({"waitRules": [{"resourceMatchers": [{"hasAnnotationMatcher": {"keys": ["kapp.k14s.io/exist"]}}]}]})
	reports([f.top([config, f.job("a", {"kapp.k14s.io/exist": ""})])]) == set()
}

test_strategies[text] if {
	some text, expected in {"": [], "skip": [], "${STRATEGY}": [], "recreate": ["error"]}
	judge({"kapp.k14s.io/update-strategy": text}) == expected
}

test_a_strategy_newer_than_the_release[release] if {
	some release, expected in {"0.46.0": 1, "0.47.0": 0}
	unit := f.top([f.job("a", {"kapp.k14s.io/create-strategy": "fallback-on-update-or-noop"})])
	count(reports([object.union(unit, {"versions": {"kapp": release}})])) == expected
}

test_false_still_makes_a_placeholder if judge({"kapp.k14s.io/exists": "false"}) == ["warning"]

test_num_versions[text] if {
	some text, expected in {"3": [], "0": ["error"], "many": ["error"]}
	judge({"kapp.k14s.io/versioned": "", "kapp.k14s.io/num-versions": text}) == expected
}

test_change_rules[text] if {
	some text, expected in {
		"delete before upserting example.com/{kind}-{namespace}": [],
		"upsert after upserting ${GROUP}": [],
		"example.com/db": ["error"],
		"upsert  after upserting db": ["error"],
		"upsert after upserting db\n": ["error"],
		"upsert after upserting a/b/c": ["error"],
		"upsert after upserting crds-{crd-kind}": ["error"],
	}
	judge({"kapp.k14s.io/change-rule.first": text}) == expected
}

test_change_groups[text] if {
	some text, expected in {"example.com/DB_1": [], "": ["error"], "a,b": ["error"]}
	judge(f.member(text)) == expected
}

test_rules_in_a_config if {
	config := f.config({"changeRuleBindings": [{"rules": ["upsert after upserting crds-{kind}", "after crds", 7]}]})
	f.fields(reports([f.top([config])])) == ["changeRuleBindings.0.rules.1"]
}

test_other_deployers if reports([{"deployer": "flux", "objects": [f.job("a", {"kapp.k14s.io/exist": 1})]}]) == set()
