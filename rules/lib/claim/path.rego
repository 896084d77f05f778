package kprov.lib.claim

# METADATA
# description: The paths that a pattern stands for in a document. Up to three "*" each mean every item or key there.
paths(document, pattern) := [pattern] if {
	not "*" in pattern
} else := _widen(document, _widen(document, _widen(document, [pattern])))

_widen(document, patterns) := [path | some pattern in patterns; some path in _choices(document, pattern)]

_choices(document, pattern) := chosen if {
	at := _wildcards(pattern)[0]
	head := array.slice(pattern, 0, at)
	chosen := [array.flatten([head, key, array.slice(pattern, at + 1, count(pattern))]) |
		some key, _ in object.get(document, head, [])
	]
} else := [pattern]

_wildcards(pattern) := [i | some i, "*" in pattern]
