package kprov.lib.remedy_test

scaled_by_default := object.remove(web, ["spec"])

copy_rule(change) := object.union(
	yaml.unmarshal(`{path: [spec, replicas], type: copy, sources: [existing, new], resourceMatchers: [{allMatcher: {}}]}`),
	change,
)

config(rules) := {"apiVersion": "kapp.k14s.io/v1alpha1", "kind": "Config", "rebaseRules": rules}

rebased(manifest, rules, fight) := outcome(
	{"deployer": "kapp", "objects": [manifest, config(rules)]},
	fight,
)

test_kapp_first_source_that_holds_the_path_wins if {
	rebased(web, [copy_rule({})], replicas) == "full"
	rebased(web, [copy_rule({"sources": ["existing"]})], replicas) == "full"
	rebased(web, [copy_rule({"sources": ["new", "existing"]})], replicas) == "ineffective"
	rebased(scaled_by_default, [copy_rule({"sources": ["new", "existing"]})], replicas) == "full"
	rebased(scaled_by_default, [copy_rule({"sources": ["new"]})], replicas) == "none"
}

test_kapp_sources_are_judged_at_the_path_of_the_rule if {
	paused := object.union(scaled_by_default, {"spec": {"paused": true}})
	rebased(paused, [copy_rule({"path": ["spec"], "sources": ["new", "existing"]})], replicas) == "ineffective"
}

test_kapp_last_rule_decides if {
	prefers_git := copy_rule({"sources": ["new", "existing"]})
	rebased(web, [prefers_git, copy_rule({})], replicas) == "full"
	rebased(web, [copy_rule({}), prefers_git], replicas) == "ineffective"
}

test_kapp_path_parts if {
	rebased(hook("Cg=="), [copy_rule({"path": ["webhooks", {"index": 0}]})], ca_bundle) == "ineffective"
	every part in [{"allIndexes": true}, {"index": 1}] {
		rule := copy_rule({"path": null, "paths": [["webhooks", part, {"regex": "^client"}]]})
		rebased(hook("Cg=="), [rule], ca_bundle) == "full"
	}
}

test_kapp_rules_that_do_not_apply if {
	every change in [
		{"type": "remove"}, {"resourceMatchers": []}, {"path": ["spec", "paused"]}, {"path": "spec"},
		{"path": [{"regex": "("}]}, {"path": [{"regex": 1}]}, {"sources": null},
	] {
		rebased(web, [copy_rule(change), null], replicas) == "none"
	}
}

test_kapp_ytt_rule_is_half_a_remedy if {
	rebased(web, [{"ytt": {"overlayContractV1": {}}, "resourceMatchers": [{"allMatcher": {}}]}], replicas) == "half"
}
