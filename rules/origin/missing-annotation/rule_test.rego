package kprov.rules.origin["missing-annotation_test"]

import data.kprov.rules.origin["missing-annotation"] as rule

test_points_at_the_list_that_counts[name] if {
	some name, [unit, want] in {
		"root": [{"kustomization": _bare}, ["buildMetadata"]],
		"other case": [{"kustomization": {"buildmetadata": []}}, ["buildmetadata"]],
		"flux over a root": [_flux({}, {"kustomization": _bare}), ["buildMetadata"]],
		"flux's own list": [_flux(_transformers, {"kustomization": _asking}), ["spec", "buildMetadata"]],
		"generated": [_flux({}, {}), ["spec", "path"]],
	}
	[found] := _reports(unit, {})
	[found.path, found.unit, found.fix.value] == [want, "app", "originAnnotations"]
}

test_is_silent[name] if {
	some name, unit in {
		"root asks": {"kustomization": _asking},
		"no objects": {"kustomization": _bare, "objects": []},
		"flux asks": _flux({"buildMetadata": ["originAnnotations"]}, {"kustomization": _bare}),
		"flux's list is empty": _flux({"buildMetadata": []}, {"kustomization": _asking}),
		"flux supplies it": _flux({}, {"kustomization": {"configMapGenerator": []}}),
		"chart": {"renderer": "helm", "objects": [_annotated, _plain]},
		"ytt": {"renderer": "ytt"},
		"app": {"declared_by": _app},
		"all annotated": {"objects": [_annotated]},
	}
	_reports(unit, {}) == []
}

test_says_why_another_list_has_no_effect if {
	[base] := _reports({"kustomization": _bare, "included": [_asking]}, {})
	contains(base.message, "only the root")
	base.related[0].path == ["buildMetadata", 0]
	[replaced] := _reports(_flux(_transformers, {"kustomization": _asking}), {})
	contains(replaced.message, "replaces the root")
}

test_leaves_a_misspelt_option_to_be_respelt if {
	[found] := _reports({"kustomization": {"buildMetadata": [7, "originAnnotation"]}}, {})
	not found.fix
}

test_offers_no_field_that_the_installed_flux_refuses if {
	crd := {
		"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": {"name": "kustomizations.kustomize.toolkit.fluxcd.io"},
	}
	[found] := _reports(_flux({}, {"objects": [crd]}), {})
	not found.fix
	contains(found.help, "add a kustomization.yaml")
}

test_plain_files_get_one_note if {
	[found] := _reports({"objects": [_plain, _plain]}, {})
	[found.object, found.severity] == [0, "note"]
}

test_each_object_is_reported[name] if {
	some name, [unit, options, want] in {
		"beside annotated ones": [{"objects": [_plain, _annotated, _plain]}, {}, [0, 2]],
		"everywhere": [{"objects": [_plain, _plain]}, {"everywhere": true}, [0, 1]],
		"everywhere in a chart": [{"renderer": "helm"}, {"everywhere": true}, [0]],
		"everywhere in an app": [{"declared_by": _app}, {"everywhere": true}, [0]],
	}
	[found.object | some found in _reports(unit, options); not found.severity] == want
}

_bare := {"resources": ["web.yaml"]}

_asking := {"resources": ["web.yaml"], "buildMetadata": ["originAnnotations"]}

_transformers := {"buildMetadata": ["transformerAnnotations"]}

_app := {"apiVersion": "kappctrl.k14s.io/v1alpha1", "kind": "App"}

_plain := {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "web"}}

_annotated := object.union(_plain, {"metadata": {"annotations": {"config.kubernetes.io/origin": "path: a.yaml"}}})

_flux(spec, unit) := object.union(unit, {
	"deployer": "flux", "renderer": "kustomize",
	"declared_by": {"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "spec": spec},
})

_reports(unit, options) := found if {
	listed := [object.union({"name": "app", "objects": [_plain]}, unit)]
	given := kprov.input({"units": listed, "options": {"origin/missing-annotation": options}})
	found := sort(rule.report) with input as given
}
