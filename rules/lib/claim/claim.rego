# METADATA
# description: |
#   Reads the fight catalogues: which controller writes which field of which object in Git.
#   The header of catalog/controller_fields.yaml describes an entry.
package kprov.lib.claim

import data.kprov.lib.cluster
import data.kprov.lib.value

# METADATA
# description: |
#   The claims that a catalogue's entries make in this cluster, each as {entry, writer, at, target, path}.
#   `at` is the writer's field that switches the controller on. Git need not set the target's `path`.
from(catalog) := [{"entry": entry, "writer": writer, "at": at, "target": found.target, "path": field.path} |
	some [i, id] in _candidates(data.kprov.catalog[catalog])
	entry := _entry(catalog, i)
	writer := input.objects[id]
	_meets(entry, {"writer": writer.manifest})
	marked := _marked(entry, writer)
	some found in _targets(entry, writer)
	some field in _fields(found, _pattern(found.spec, _kind(entry, writer), entry))
	_meets(entry, {"target": found.target.manifest, "namespace": _namespace(found.target), "item": field.item})
	at := _switch(entry, array.concat(marked, found.at), field)
]

# METADATA
# description: The line that switches a claim's controller on, as a report's `related`.
related(claim, message) := [{"object": claim.writer.id, "path": claim.at, "message": message} |
	[claim.writer.id, claim.at] != [claim.target.id, claim.path]
]

# METADATA
# description: The paths that a remedy must cover. Of a mapping, those are the keys that Git sets.
contested(claim) := keys if {
	keys := [array.concat(claim.path, [key]) | some key, _ in value.mapping(claim.target.manifest, claim.path)]
	keys != []
} else := [claim.path]

# METADATA
# description: A claim as a member of a rule's `writes`.
write(claim, message) := {
	"object": claim.target.id,
	"path": claim.path,
	"writer": claim.writer.id,
	"writer_path": claim.at,
	"message": concat(" ", [value.describe(claim.writer), message]),
}

_entry(catalog, i) := object.union(_defaults, data.kprov.catalog[catalog][i])

_defaults := {
	"field": ["data"],
	"name": "a controller",
	"does": "writes it",
	"harm": "will reset a field that a controller writes",
}

# This runs for every cluster, so it touches nothing but the indexes.
_candidates(entries) := {[i, id] |
	some i, entry in entries
	some mark in entry.marks
	some place, key in mark
	place in {"annotation", "label"}
	some id in input.index[place][key]
} | {[i, id] |
	some i, entry in entries
	not entry.marks
	some kind in entry.kinds
	ids := input.index.kind[kind.group][kind.kind]
	_may_have_targets(entry)
	some id in ids
}

_kind(entry, o) := [kind | some kind in entry.kinds; kind.group == o.group; kind.kind == o.kind][0]

_pattern(spec, kind, entry) := object.get(spec, "field", object.get(kind, "field", entry.field))

_marked(entry, _) := [] if not entry.marks

_marked(entry, o) := [[_path(mark) | some mark in entry.marks; _holds(mark, o.manifest)][0]] if entry.marks

_switch(entry, named, field) := at if {
	at := entry.at
} else := named[0] if {
	named != []
} else := array.concat(field.item_path, _path(entry.when[0])) if {
	entry.when[0].of == "item"
} else := _path(entry.when[0]) if {
	entry.when[0]
} else := field.path

_namespace(o) := namespace.manifest if {
	namespace := cluster.named("", "Namespace", "", o.space)[0]
} else := {}

# The fields that a pattern names, each with the list item at its first wildcard.
_fields(found, pattern) := [{"path": path, "item": item, "item_path": item_path} |
	manifest := found.target.manifest
	some path in paths(manifest, _spelling(manifest, pattern))
	item_path := array.slice(path, 0, array.concat(_wildcards(pattern), [-1])[0] + 1)
	item := value.mapping(manifest, item_path)
	_listed(item, object.get(found, "items", []))
]

# A Secret holds the same keys under stringData as under data.
_spelling(manifest, pattern) := written if {
	[manifest.kind, pattern[0]] == ["Secret", "data"]
	written := array.concat(["stringData"], array.slice(pattern, 1, count(pattern)))
	value.present(manifest, written)
	not value.present(manifest, pattern)
} else := pattern

_listed(_, [])

_listed(item, names) if item.name in names
