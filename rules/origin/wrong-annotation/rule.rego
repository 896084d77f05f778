# METADATA
# title: An origin annotation does not name the object's source
# custom:
#   severity: warning
package kprov.rules.origin["wrong-annotation"]

import data.kprov.lib.cluster
import data.kprov.lib.kustomize
import data.kprov.lib.value

report contains {
	"object": id,
	"path": _path,
	"message": sprintf("this overwrites the %s that kustomize recorded, so it will name the wrong file", [kustomize.origin_key]),
	"label": sprintf("replaces the true origin of %s", [value.describe(input.objects[id])]),
	"help": "leave this key to buildMetadata: [originAnnotations], and patch annotations one key at a time; Pods restart only if their template had the key too",
} if {
	some id in input.units[_].parts[_].origin_overwritten
}

report contains {
	"object": o.id,
	"path": _path,
	"message": sprintf("tools cannot read this %s: it is not a string that holds a YAML map with path or configuredIn", [kustomize.origin_key]),
	"label": "names no source",
	"help": "write the value as \"path: FILE\", or remove the annotation; no Pod restarts",
} if {
	some o in cluster.annotated(kustomize.origin_key)
	o.id in _plain
	origin := value.annotations(o)[kustomize.origin_key]
	not value.unknown(origin)
	not _names_a_source(origin)
}

_path := ["metadata", "annotations", kustomize.origin_key]

_plain := {id | some part in input.units[_].parts; part.renderer == "plain"; some id in part.objects}

_names_a_source(origin) if {
	is_string(origin)
	yaml.is_valid(origin)
	fields := yaml.unmarshal(origin)
	some key in ["path", "configuredIn"]
	is_string(fields[key])
	fields[key] != ""
}
