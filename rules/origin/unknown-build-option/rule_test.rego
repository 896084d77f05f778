package kprov.rules.origin["unknown-build-option_test"]

import data.kprov.rules.origin["unknown-build-option"] as rule

test_known_options_pass if {
	_reports({"kustomization": {"buildMetadata": ["originAnnotations", "transformerAnnotations", "managedByLabel"]}}) == []
}

test_respells[entry] if {
	some entry, want in {"originAnnotation": "originAnnotations", "managedbylabel": "managedByLabel"}
	[found] := _reports({"kustomization": {"buildMetadata": ["transformerAnnotations", entry]}})
	[found.path, found.fix] == [["buildMetadata", 1], {"op": "replace", "value": want}]
}

test_does_not_guess[name] if {
	some name, entries in {"far": ["origin"], "number": [1], "listed": ["originAnnotations", "originAnnotation"]}
	[found] := _reports({"kustomization": {"buildMetadata": entries}})
	not found.fix
}

test_looks_below_the_root if {
	[found] := _reports({"kustomization": {}, "included": [{"BuildMetadata": ["origins"]}]})
	[found.object, found.path] == [1, ["BuildMetadata", 0]]
}

test_looks_at_flux_kustomizations if {
	[found] := _reports({"objects": [{
		"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
		"spec": {"buildMetadata": ["${OPTION}", "originAnnotation"]},
	}]})
	found.path == ["spec", "buildMetadata", 1]
}

_reports(unit) := found if found := sort(rule.report) with input as kprov.input({"units": [unit]})
