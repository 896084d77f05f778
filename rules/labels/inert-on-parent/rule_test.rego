package kprov.rules.labels["inert-on-parent_test"]

import data.kprov.rules.labels["inert-on-parent"] as rule

test_counts[name] if {
	annotated := {"template": {"metadata": {"annotations": {_inject: "true", _azure: "true"}}}}
	some name, [api_version, kind, key, spec, want] in {
		"parent alone": ["apps/v1", "Deployment", _inject, {}, 1],
		"on the Pods too": ["apps/v1", "Deployment", _inject, {"template": {"metadata": {"labels": {_inject: "x"}}}}, 0],
		"annotation form": ["apps/v1", "Deployment", _inject, annotated, 0],
		"no annotation form": ["apps/v1", "Deployment", _azure, annotated, 1],
		"acts on another kind": ["apps/v1", "Deployment", _reload, {}, 0],
		"revision": ["apps/v1", "DaemonSet", "istio.io/rev", {}, 0],
		"namespace": ["v1", "Namespace", "istio.io/dataplane-mode", {}, 0],
		"sealed secret": ["bitnami.com/v1alpha1", "SealedSecret", _reload, {}, 1],
		"copied": ["external-secrets.io/v1", "ExternalSecret", _reload, {}, 0],
		"certificate": ["cert-manager.io/v1", "Certificate", _reload, {"secretName": "tls"}, 1],
	}
	count(_reports([_labelled(api_version, kind, key, spec)])) == want
}

test_a_secret_in_git_can_carry_the_label if {
	certificate := _labelled("cert-manager.io/v1", "Certificate", _reload, {"secretName": "web"})
	_reports([certificate, _labelled("v1", "Secret", _reload, {})]) == set()
}

test_names_the_reader_and_the_template if {
	some found in _reports([_labelled("batch/v1", "CronJob", _inject, {})])
	found.path == ["metadata", "labels", _inject]
	startswith(found.message, "Istio's injector will not see")
	contains(found.help, "spec.jobTemplate.spec.template.metadata.labels")
}

_inject := "sidecar.istio.io/inject"

_azure := "azure.workload.identity/use"

_reload := "cnpg.io/reload"

_labelled(api_version, kind, key, spec) := {
	"apiVersion": api_version, "kind": kind,
	"metadata": {"name": "web", "labels": {key: "true"}}, "spec": spec,
}

_reports(objects) := found if found := rule.report with input as kprov.input(objects)
