# METADATA
# description: Reading kustomizations, whose keys kustomize matches without regard to case.
package kprov.lib.kustomize

# METADATA
# description: The annotation in which kustomize records an object's source.
origin_key := "config.kubernetes.io/origin"

# METADATA
# description: The entries that buildMetadata can have.
options := ["originAnnotations", "transformerAnnotations", "managedByLabel"]

# METADATA
# description: A top-level key as the kustomization spells it.
key(k, name) := object.get(k.spelling, lower(name), name)

# METADATA
# description: The list under a top-level key, or an empty one.
list(k, name) := found if {
	found := k.manifest[k.spelling[lower(name)]]
	is_array(found)
} else := []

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
