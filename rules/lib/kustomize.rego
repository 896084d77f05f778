# METADATA
# description: Reading kustomizations, whose keys kustomize matches without regard to case.
package kprov.lib.kustomize

import data.kprov.lib.value

# METADATA
# description: The annotation in which kustomize records an object's source.
origin_key := "config.kubernetes.io/origin"

# METADATA
# description: The entries that buildMetadata can have.
options := ["originAnnotations", "transformerAnnotations", "managedByLabel"]

# METADATA
# description: A top-level key as the kustomization spells it.
key(k, name) := [spelt | some spelt, _ in k.manifest; lower(spelt) == lower(name)][0] if {
	not k.manifest[name]
} else := name

# METADATA
# description: The list under a top-level key, or an empty one.
list(k, name) := value.list(k.manifest, [key(k, name)])

# METADATA
# description: A part's root kustomization, if it has one, and all below it.
all_of(part) := array.concat([k | k := part.kustomization], part.included)

# METADATA
# description: The buildMetadata option that an entry is within three edits of.
nearest_option(entry) := [option |
	some option in options
	kprov.distance(lower(entry), lower(option)) <= 3
][0] if {
	is_string(entry)
}
