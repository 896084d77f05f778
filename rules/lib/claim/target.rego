package kprov.lib.claim

import data.kprov.lib.cluster
import data.kprov.lib.requirement
import data.kprov.lib.value

# The objects in Git that a writer acts on, each as {target, spec, at, items?}.
_targets(entry, writer) := [{"target": writer, "spec": {}, "at": []}] if not entry.targets

_targets(entry, writer) := [{"target": target, "spec": spec, "at": [reference.at], "items": reference.items} |
	some spec in entry.targets
	some reference in _references(spec, writer)
	some suffix in object.get(spec, "suffixes", [""])
	some target in _resolve(spec, writer, reference, concat("", [reference.name, suffix]))
] if {
	entry.targets
}

_may_have_targets(entry) if not entry.targets

_may_have_targets(entry) if entry.targets[_].ref

_may_have_targets(entry) if {
	some spec in entry.targets
	input.index.kind[spec.group][spec.kind]
}

_references(spec, writer) := [reference |
	some at in paths(writer.manifest, spec.ref)
	ref := value.mapping(writer.manifest, at)
	is_string(ref.name)
	reference := {
		"at": at,
		"group": _group(value.text(ref, ["apiVersion"]), object.get(spec, "group", "")),
		"kind": object.get(ref, "kind", object.get(spec, "kind", "")),
		"name": ref.name,
		"items": value.list(ref, [object.get(spec, "items", "")]),
	}
] if {
	spec.ref
}

_references(spec, writer) := array.slice(named, 0, 1) if {
	not spec.ref
	named := [{"at": at, "group": spec.group, "kind": spec.kind, "name": name, "items": []} |
		some at in [object.get(spec, "name", ["metadata", "name"]), object.get(spec, "else_name", [])]
		name := value.text(writer.manifest, at)
		name != ""
	]
}

_group(api_version, fallback) := fallback if {
	api_version == ""
} else := regex.replace(api_version, `/?[^/]*$`, "")

_resolve(spec, writer, reference, name) := [target |
	some ids in input.index.identity[reference.group][reference.kind][name]
	some id in ids
	target := input.objects[id]
] if {
	spec.inside
} else := [target |
	some names in input.index.identity[reference.group][reference.kind]
	some id in names[name]
	target := input.objects[id]
	_selected(value.mapping(writer.manifest, spec.namespace_selector), target)
] if {
	spec.namespace_selector
} else := cluster.named(reference.group, reference.kind, writer.space, name)

# A namespace that Git does not declare is known only by the label that holds its name.
_selected(selector, target) if {
	namespace := _namespace(target)
	requirements := requirement.of_selector(selector)
	every wanted in requirements {
		true in {namespace != {}, wanted.key == "kubernetes.io/metadata.name"}
	}
	labels := value.mapping(namespace, ["metadata", "labels"])
	requirement.all_met(requirements, object.union(labels, {"kubernetes.io/metadata.name": target.namespace}))
}
