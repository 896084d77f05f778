package kprov.lib.claim

import data.kprov.lib.value

# An entry's conditions are met, as far as they concern these subjects.
_meets(entry, subjects) if {
	not _lacks(entry, subjects)
	not _is_exempt(entry, subjects)
}

_lacks(entry, subjects) if {
	some condition in entry.when
	subject := _subject(condition, subjects)
	not _holds(condition, subject)
}

_is_exempt(entry, subjects) if {
	some condition in entry.unless
	_holds(condition, _subject(condition, subjects))
}

_subject(condition, subjects) := subjects[object.get(condition, "of", "writer")]

_holds(condition, document) if {
	found := read(condition, document)
	found in object.get(condition, "is", [found])
	not found in object.get(condition, "is_not", [])
	_matches(condition, found)
}

_matches(condition, _) if not condition.matches

_matches(condition, found) if {
	is_string(found)
	not value.unknown(found)
	regex.match(condition.matches, found)
}

# METADATA
# description: The value that an entry names by `path`, `annotation` or `label`, else its `default`.
read(place, document) := object.get(document, _path(place), null) if {
	value.present(document, _path(place))
} else := place["default"]

_path(place) := place.path

_path(place) := ["metadata", "annotations", place.annotation]

_path(place) := ["metadata", "labels", place.label]
