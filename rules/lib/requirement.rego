# METADATA
# description: Label selectors, as lists of requirements {key, operator, values}.
package kprov.lib.requirement

import data.kprov.lib.value

# METADATA
# description: The requirements of a selector with matchLabels and matchExpressions.
of_selector(selector) := array.concat(
	[{"key": key, "operator": "In", "values": [text]} | some key, text in value.mapping(selector, ["matchLabels"])],
	value.list(selector, ["matchExpressions"]),
)

# METADATA
# description: The requirements of a selector as kubectl takes it, such as "tier=web,env in (dev, prod),!legacy".
of_text(selector) := [_parsed(term) | some term in regex.find_n(`[^,(]+(\([^)]*\))?`, selector, -1)]

# METADATA
# description: The labels meet every requirement. None is met that is malformed or compares an unknown value.
all_met(requirements, labels) if {
	every requirement in requirements {
		_met(requirement.operator, requirement, labels)
	}
}

_parsed(term) := {
	"key": parts[2],
	"operator": _operators[concat("", [parts[1], trim_space(parts[3])])],
	"values": [trim_space(text) | some text in split(parts[4], ",")],
} if {
	parts := regex.find_all_string_submatch_n(_term, term, 1)[0]
} else := {}

_term := `^\s*(!?)\s*([^\s=!]+)(?:(\s*[=!]?=|\s+in|\s+notin)\s*\(?([^)]*)\)?)?\s*$`

_operators := {"": "Exists", "!": "DoesNotExist", "=": "In", "==": "In", "in": "In", "!=": "NotIn", "notin": "NotIn"}

_met("Exists", requirement, labels) if requirement.key in object.keys(labels)

_met("DoesNotExist", requirement, labels) if not requirement.key in object.keys(labels)

_met("In", requirement, labels) if _listed(requirement, labels)

_met("NotIn", requirement, labels) if {
	not _listed(requirement, labels)
	not _is_unknown(requirement, labels)
}

_listed(requirement, labels) if {
	labels[requirement.key] in requirement.values
	not _is_unknown(requirement, labels)
}

_is_unknown(requirement, labels) if value.unknown(labels[requirement.key])
