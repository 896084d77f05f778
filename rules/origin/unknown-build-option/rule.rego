# METADATA
# title: A buildMetadata entry is not one that kustomize knows
# custom:
#   severity: error
package kprov.rules.origin["unknown-build-option"]

import data.kprov.lib.cluster
import data.kprov.lib.kustomize
import data.kprov.lib.value

report contains found if {
	some unit in input.units
	some part in unit.parts
	some k in kustomize.all_of(part)
	some found in _unknown(k, [k.spelling.buildmetadata], "kustomize will silently ignore")
}

report contains found if {
	some o in cluster.of_kind("kustomize.toolkit.fluxcd.io", "Kustomization")
	some found in _unknown(o, ["spec", "buildMetadata"], "the API server will refuse")
}

_unknown(o, path, outcome) := [object.union(found, _remedy(entry, entries)) |
	entries := value.list(o.manifest, path)
	some i, entry in entries
	not entry in kustomize.options
	not value.unknown(entry)
	found := {
		"object": o.id,
		"path": array.concat(path, [i]),
		"message": sprintf("%s the unknown buildMetadata option %s", [outcome, json.marshal(entry)]),
		"label": "not an option",
	}
]

_remedy(entry, entries) := {"help": sprintf("remove it; %s is already listed", [option])} if {
	option := kustomize.nearest_option(entry)
	option in entries
} else := {"help": sprintf("write %s; no Pod restarts", [option]), "fix": {"op": "replace", "value": option}} if {
	option := kustomize.nearest_option(entry)
} else := {"help": sprintf("remove it, or use one of %s", [concat(", ", kustomize.options)])}
