package kprov.lib.remedy_test

import data.kprov.lib.remedy

respected := ["RespectIgnoreDifferences=true"]

pointer_rule := {"group": "apps", "kind": "Deployment", "jsonPointers": ["/spec/replicas"]}

under_argocd(manifest, rules, options) := {"deployer": "argocd", "objects": [manifest], "declared_by": {
	"apiVersion": "argoproj.io/v1alpha1",
	"kind": "Application",
	"metadata": {"name": "shop"},
	"spec": {"ignoreDifferences": rules, "syncPolicy": {"syncOptions": options}},
}}

with_rule(change) := outcome(under_argocd(web, [object.union(pointer_rule, change)], respected), replicas)

with_settings(settings) := outcome(
	object.union(under_argocd(web, [], respected), {"argocd_cm": {
		"apiVersion": "v1",
		"kind": "ConfigMap",
		"metadata": {"name": "argocd-cm"},
		"data": settings,
	}}),
	replicas,
)

test_argocd_rule_needs_the_sync_option if {
	with_rule({}) == "full"
	outcome(under_argocd(web, [pointer_rule], []), replicas) == "half"
	outcome(under_argocd(web, [pointer_rule], []), object.union(replicas, {"diff_only": true})) == "full"
}

test_argocd_rule_selects_objects if {
	every change in [{"group": "*", "kind": "*"}, {"kind": "{Deployment,Job}"}, {"name": "web", "namespace": "shop"}] {
		with_rule(change) == "full"
	}
	every change in [
		{"kind": "Job"},
		{"kind": "["},
		{"kind": null},
		{"group": "batch"},
		{"name": "cart"},
		{"namespace": "x"},
	] {
		with_rule(change) == "none"
	}
	every change in [{"group": ""}, {"group": "apps/v1"}, {"name": "we*"}] {
		with_rule(change) == "ineffective"
	}
}

test_argocd_pointers if {
	with_rule({"jsonPointers": ["/spec"]}) == "full"
	with_rule({"jsonPointers": ["/spec/replica", "", null, "/spec/replicas/x"]}) == "none"
	with_rule({"jsonPointers": ["/spec/*"]}) == "ineffective"
	first := {"group": "*", "kind": "*", "jsonPointers": ["/webhooks/0/clientConfig/caBundle"]}
	outcome(under_argocd(hook(""), [first], respected), ca_bundle) == "none"
}

test_argocd_jq_expressions if {
	with_rule({"jsonPointers": [], "jqPathExpressions": [".spec.replicas"]}) == "full"
	with_rule({"jsonPointers": [], "jqPathExpressions": [".spec.paused", ".[", 3]}) == "none"
}

test_argocd_field_managers if {
	every manager, expected in {
		"kube-controller-manager": "full",
		"scaler": "half",
		"clusterrole-aggregation-controller": "none",
	} {
		with_rule({"jsonPointers": [], "managedFieldsManagers": [manager]}) == expected
	}
}

test_argocd_instance_settings if {
	with_settings({"resource.customizations": `apps/Deployment: {ignoreDifferences: "jsonPointers: [/spec]"}`}) == "full"
	with_settings({"resource.customizations.ignoreDifferences.all": "[", "resource.customizations": 3}) == "none"
	every scope, expected in {
		"all": "full",
		"apps_Deployment": "full",
		"Deployment": "ineffective",
		"apps_StatefulSet": "none",
	} {
		key := concat(".", ["resource.customizations.ignoreDifferences", scope])
		with_settings({key: "jsonPointers: [/spec/replicas]"}) == expected
	}
}

test_argocd_stored_secret_keys_cover_string_data if {
	secret := {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"a/b": "", "c": ""}}
	unit := under_argocd(secret, [{"kind": "Secret", "jsonPointers": ["/data/a~1b"]}], respected)
	outcome(unit, {"path": ["stringData", "a/b"]}) == "full"
	outcome(unit, {"path": ["stringData"], "written": [["stringData", "a/b"], ["stringData", "c"]]}) == "none"
}

argocd_method(own, options) := method if {
	given := kprov.input({"units": [under_argocd(annotated({"argocd.argoproj.io/sync-options": own}), [], options)]})
	method := remedy.method(given.objects[0]) with input as given
}

test_argocd_method if {
	argocd_method("", []) == "patch"
	argocd_method("", ["ServerSideApply=true"]) == "server-side"
	argocd_method("Prune=false, Replace=true", ["ServerSideApply=true"]) == "replace"
	argocd_method("ServerSideApply=false", ["ServerSideApply=true"]) == "patch"
}
