package kprov.lib.remedy_test

flux_ignoring(rule) := outcome(
	{"deployer": "flux", "objects": [web], "declared_by": {
		"apiVersion": "kustomize.toolkit.fluxcd.io/v1",
		"kind": "Kustomization",
		"metadata": {"name": "shop"},
		"spec": {"ignore": [rule]},
	}},
	replicas,
)

test_flux_ignore_targets if {
	every target in [
		null,
		{"kind": "Deploy.*|Job", "version": "v1"},
		{"namespace": "shop", "labelSelector": "tier in (front)"},
	] {
		flux_ignoring({"paths": ["/spec/replicas"], "target": target}) == "full"
	}
	every target in [
		{"name": "we"},
		{"name": "("},
		{"group": "batch"},
		{"labelSelector": "!tier"},
		{"annotationSelector": "x"},
	] {
		flux_ignoring({"paths": ["/spec/replicas"], "target": target}) == "none"
	}
}

test_flux_ignore_paths if {
	flux_ignoring({"paths": ["/spec/template"]}) == "none"
	flux_ignoring({"paths": ["/*/replicas"]}) == "ineffective"
	flux_ignoring("/spec/replicas") == "none"
}

test_flux_drops_empty_fields_of_built_in_kinds if {
	outcome({"deployer": "flux", "objects": [object.union(web, {"spec": {"replicas": null}})]}, replicas) == "full"
	outcome({"deployer": "flux", "objects": [object.union(web, {"spec": {"replicas": 0}})]}, replicas) == "none"
	outcome({"deployer": "flux", "objects": [hook("")]}, ca_bundle) == "full"
	outcome({"deployer": "flux", "objects": [hook("Cg==")]}, ca_bundle) == "none"
	outcome({"deployer": "helm", "objects": [hook("")]}, ca_bundle) == "none"
}

test_drift_detection_ignore_is_half_a_remedy if {
	every path, expected in {"": "half", "/spec/replicas": "half", "/metadata": "none"} {
		release := {
			"apiVersion": "helm.toolkit.fluxcd.io/v2",
			"kind": "HelmRelease",
			"metadata": {"name": "shop"},
			"spec": {"driftDetection": {"mode": "enabled", "ignore": [{"paths": [path]}]}},
		}
		outcome({"deployer": "helm", "objects": [web], "declared_by": release}, replicas) == expected
	}
}
