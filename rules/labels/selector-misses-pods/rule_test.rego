package kprov.rules.labels["selector-misses-pods_test"]

import data.kprov.rules.labels["selector-misses-pods"] as rule

test_fires[name] if {
	some name, o in {
		"service": _service(_front),
		"budget": _object("policy/v1", "PodDisruptionBudget", {"selector": {"matchLabels": _front}}),
		"in": _policy({"key": "tier", "operator": "In", "values": ["front", "edge"]}),
		"exists": _policy({"key": "tier", "operator": "Exists"}),
		"monitor of any namespace": _monitor({"any": true}),
		"monitor of named namespaces": _monitor({"matchNames": ["shop"]}),
	}
	[found] := _reports([o, _workload(_front, {"app": "web"})])
	[found.object, found.related[0].object, found.at_most] == [0, 1, "error"]
}

test_is_silent[name] if {
	some name, objects in {
		"selects the Pods": [_service({"app": "web"})],
		"matches nothing at all": [_service({"tier": "back"})],
		"empty": [_service({})],
		"not a mapping": [_service("tier")],
		"malformed expression": [_policy(7), _policy({"operator": "In", "values": 1})],
		"only excludes": [_policy({"key": "app", "operator": "DoesNotExist"})],
		"external name": [object.union(_service(_front), {"spec": {"type": "ExternalName"}})],
		"monitor of its own namespace": [_monitor({})],
		"another workload's Pods": [_service(_front), _workload({}, _front)],
		"a bare Pod": [_service(_front), object.union(_object("v1", "Pod", {}), {"metadata": {"labels": _front}})],
	}
	_reports(array.concat(objects, [_workload(_front, {"app": "web"})])) == []
}

test_is_silent_where_the_pods_may_match[name] if {
	some name, [own, pod] in {
		"added by a controller": [{"pod-template-hash": "abc"}, {}],
		"unknown on the Pods": [_front, {"tier": "${TIER}"}],
		"unknown in the selector": [{"tier": "${TIER}"}, {}],
	}
	_reports([_service(own), _workload(own, pod)]) == []
}

test_flagger_makes_primary_pods if {
	objects := [_service({"app": "web-primary"}), _workload({"app": "web-primary"}, {"app": "web"})]
	count(_reports(objects)) == 1
	canary := _object("flagger.app/v1beta1", "Canary", {"targetRef": {"kind": "Deployment", "name": "web"}})
	_reports(array.concat(objects, [canary])) == []
}

test_help_leaves_the_workloads_own_selector_alone if {
	[found] := _reports([_service(_front), _workload(_front, {"tier": "web"})])
	contains(found.help, "match the Pods' value, web,")
	found.related[1].path == ["spec", "template", "metadata", "labels", "tier"]
}

test_an_incomplete_unit_could_supply_the_pods if {
	given := kprov.input({"units": [{"objects": [_service(_front), _workload(_front, {})]}, {"complete": false}]})
	[found] := sort(rule.report) with input as given
	found.at_most == "note"
}

_front := {"tier": "front"}

_object(api_version, kind, spec) := {
	"apiVersion": api_version, "kind": kind,
	"metadata": {"name": "web", "namespace": "shop"}, "spec": spec,
}

_service(selector) := _object("v1", "Service", {"selector": selector})

_policy(term) := _object("networking.k8s.io/v1", "NetworkPolicy", {"podSelector": {"matchExpressions": [term]}})

_monitor(namespaces) := object.union(
	_object("monitoring.coreos.com/v1", "PodMonitor", {"selector": {"matchLabels": _front}}),
	{"metadata": {"namespace": "monitoring"}, "spec": {"namespaceSelector": namespaces}},
)

_workload(own, pod) := object.union(
	_object("apps/v1", "Deployment", {"selector": {"matchLabels": pod}, "template": {"metadata": {"labels": pod}}}),
	{"metadata": {"labels": own}},
)

_reports(objects) := found if found := sort(rule.report) with input as kprov.input(objects)
