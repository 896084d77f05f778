# METADATA
# title: A label on a parent does not reach its Pods or other children
# custom:
#   severity: warning
#   needs: ["catalog:labels"]
#   options:
#     keys:
#       - app.kubernetes.io/part-of
#       - "{,*/}{team,owner,business-unit,department,tenant,project,product,env,environment}"
#       - "{,*/}{cost-center,cost-centre,costcenter}"
#     extra-keys: []
#     all-children: false
package kprov.rules.labels["not-propagated"]

import data.kprov.lib.children
import data.kprov.lib.cluster
import data.kprov.lib.keys
import data.kprov.lib.relabel
import data.kprov.lib.value

report contains {
	"object": o.id,
	"path": ["metadata", "labels", key],
	"message": sprintf("the label %s will not reach the %s of this %s", [key, children.noun(missed[0]), o.kind]),
	"label": sprintf("labels %s, not its %s", [value.describe(o), children.noun(missed[0])]),
	"help": relabel.help(o, missed[0], key),
	"related": sort({relabel.template(child, key) | some child in missed}),
} if {
	some key, _ in input.index.label
	keys.watched(key, _options)
	some o in cluster.labelled(key)
	missed := [child | some child in children.of(o); _counts(child.entry); not children.has(child, key)]
	missed != []
}

_options := input.options["labels/not-propagated"]

_counts(entry) if not entry.optional

_counts(_) if _options["all-children"]
