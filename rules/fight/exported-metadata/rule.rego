# METADATA
# title: Metadata from a live cluster was committed
# custom:
#   severity: warning
#   needs:
#     - metadata:resourceVersion
#     - metadata:uid
#     - metadata:ownerReferences
#     - metadata:managedFields
#     - annotation:deployment.kubernetes.io/revision
#     - annotation:kapp.k14s.io/identity
#     - label:kapp.k14s.io/app
package kprov.rules.fight["exported-metadata"]

import data.kprov.lib.value

report contains object.union(finding, {
	"object": o.id,
	"path": path,
	"label": sprintf("belongs to one live copy of %s", [value.describe(o)]),
}) if {
	some place, findings in _exported
	some key, finding in findings
	some id in input.index[place][key]
	o := input.objects[id]
	path := array.concat(_holders[place], [key])
	not object.get(o.manifest, path, null) in {null, "", [], {}}
}

_holders := {"metadata": ["metadata"], "annotation": ["metadata", "annotations"], "label": ["metadata", "labels"]}

_exported := {
	"metadata": {
		"resourceVersion": {
			"severity": "error",
			"message": "an apply will fail with a conflict, because the live resourceVersion moves on",
			"help": "remove resourceVersion; the live object does not change",
			"fix": {"op": "remove"},
		},
		"uid": {
			"severity": "error",
			"message": "an apply will be rejected wherever the object has another uid",
			"help": "remove uid; the live object does not change",
			"fix": {"op": "remove"},
		},
		"ownerReferences": {
			"severity": "error",
			"message": "Kubernetes will delete the object within seconds wherever its owner has another uid",
			"help": "remove ownerReferences, so that it outlives its owner; or remove the object, if the owner makes it",
		},
		"managedFields": {
			"message": "a server-side apply will reject an object that has managedFields",
			"help": "remove managedFields; the live object does not change",
			"fix": {"op": "remove"},
		},
	},
	"annotation": {
		"deployment.kubernetes.io/revision": {
			"message": "every apply will reset the revision that the Deployment controller counts",
			"help": "remove the annotation; the controller writes it again, and no Pod restarts",
		},
		"kapp.k14s.io/identity": {
			"message": "kapp writes this annotation itself, and a copy can make it mistake the object for one that it deployed",
			"help": "remove the annotation; kapp adds it when it deploys the object",
		},
	},
	"label": {"kapp.k14s.io/app": {
		"message": "kapp overwrites this label, and refuses the object as another app's if a different tool applies it",
		"help": "remove the label; kapp adds it when it deploys the object",
	}},
}
