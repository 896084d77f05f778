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

# An unknown value may be the one that exempts.
_is_exempt(entry, subjects) if {
	some condition in entry.unless
	value.unknown(read(condition, _subject(condition, subjects)))
}

_subject(condition, subjects) := subjects[object.get(condition, "of", "writer")]

_holds(condition, document) if {
	found := read(condition, document)
	found in object.get(condition, "is", [found])
	not _refused(condition, found)
	_matches(condition, found)
}

_refused(condition, found) if found in condition.is_not

# An unknown value is taken to be set, but may be any word.
_refused(condition, found) if {
	value.unknown(found)
	some word in condition.is_not
	not word in {"", null, {}}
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
