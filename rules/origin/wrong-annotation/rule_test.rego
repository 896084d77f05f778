package kprov.rules.origin["wrong-annotation_test"]

import data.kprov.rules.origin["wrong-annotation"] as rule

test_overwritten if {
	objects := [_with_origin("path: a.yaml"), _with_origin("path: b.yaml")]
	[found] := _reports({"kustomization": {}, "objects": objects, "origin_overwritten": [1]})
	[found.object, found.path] == [1, ["metadata", "annotations", "config.kubernetes.io/origin"]]
}

test_unreadable_in_a_plain_file[i] if {
	some i, origin in ["a.yaml", "repo: b", "path: [", "path: 1", "- path", "", null, false, {"path": "a.yaml"}]
	count(_reports({"objects": [_with_origin(origin)]})) == 1
}

test_readable_or_unknown[i] if {
	some i, origin in ["path: a.yaml\n", "{configuredIn: kustomization.yaml}", "${ORIGIN}"]
	_reports({"objects": [_with_origin(origin)]}) == []
}

test_only_plain_files_are_read if _reports({"renderer": "helm", "objects": [_with_origin("a.yaml")]}) == []

_with_origin(origin) := {"kind": "ConfigMap", "metadata": {"annotations": {"config.kubernetes.io/origin": origin}}}

_reports(unit) := found if found := sort(rule.report) with input as kprov.input({"units": [unit]})
