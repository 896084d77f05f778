# METADATA
# description: The marks that Flux's kustomize-controller reads on an object.
package kprov.lib.flux

import data.kprov.lib.value

# METADATA
# description: Where the object carries a mark with one of the lower-case values, as a label or an annotation.
marks(o, key, values) := [["metadata", place, key] |
	some place in ["annotations", "labels"]
	lower(value.text(o.manifest, ["metadata", place, key])) in values
]

# METADATA
# description: Where the object carries a mark that keeps a Flux Kustomization from updating it.
freezing_marks(o) := array.concat(
	marks(o, "kustomize.toolkit.fluxcd.io/ssa", {"ifnotpresent", "ignore"}),
	marks(o, "kustomize.toolkit.fluxcd.io/reconcile", {"disabled"}),
)

# METADATA
# description: A Flux Kustomization never updates the object.
frozen(o) if freezing_marks(o) != []
