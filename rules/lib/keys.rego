# METADATA
# description: Which label keys a child is expected to share with its parent.
package kprov.lib.keys

import data.kprov.catalog

# METADATA
# description: |
#   A rule with the options `keys` and `extra-keys` watches the key. A never-expected key must be
#   named exactly, and an acting one is left to labels/inert-on-parent.
watched(key, options) if {
	_selected(array.concat(options.keys, options["extra-keys"]), key)
	not acting(key)
}

# METADATA
# description: The key describes the object that it is on, such as its chart or its deployer.
never_expected(key) if {
	some entry in catalog.local_labels
	_matches(entry.keys, key)
}

# METADATA
# description: One of Kubernetes' own controllers puts the key on the Pods that it makes.
added_by_controller(key) if {
	some entry in catalog.local_labels
	entry.added_by_controller
	key in entry.keys
}

# METADATA
# description: The key switches something on, and only on one kind of object.
acting(key) if catalog.acting_labels[_].key == key

_selected(patterns, key) if {
	key in patterns
} else if {
	_matches(patterns, key)
	not never_expected(key)
}

_matches(patterns, key) if {
	some pattern in patterns
	glob.match(pattern, null, key)
}
