# METADATA
# title: Git overwrites the rules of an aggregated ClusterRole
# custom:
#   severity: error
#   needs: [rbac.authorization.k8s.io/ClusterRole]
package kprov.rules.fight["aggregated-rules"]

import data.kprov.lib.cluster
import data.kprov.lib.remedy
import data.kprov.lib.value

report contains remedy.judge(role, object.union(_fight(role), {
	"path": ["rules"],
	"related": [{"object": role.id, "path": ["aggregationRule"], "message": "has Kubernetes fill in the rules"}],
	"managers": {"clusterrole-aggregation-controller": "all"},
	"diff_only": true,
})) if {
	some role in _aggregated
	value.present(role.manifest, ["rules"])
}

writes contains {
	"object": role.id,
	"path": ["rules"],
	"writer": role.id,
	"writer_path": ["aggregationRule"],
	"message": "Kubernetes fills it in from the ClusterRoles that aggregationRule selects",
} if {
	some role in _aggregated
}

_aggregated := [role |
	some role in cluster.of_kind("rbac.authorization.k8s.io", "ClusterRole")
	is_object(role.manifest.aggregationRule)
]

_fight(role) := {
	"severity": "warning",
	"message": sprintf("%s will empty the rules that Kubernetes aggregates, until it refills them", [remedy.actor(role)]),
	"label": "an empty value overwrites too",
	"removal": "remove the rules key",
	"fix": {"op": "remove"},
} if {
	role.manifest.rules in {null, []}
} else := {
	"message": sprintf("%s will write rules that Kubernetes at once replaces with aggregated ones", [remedy.actor(role)]),
	"label": sprintf("%s will not keep these", [value.describe(role)]),
	"help": "move them to a ClusterRole that aggregationRule selects, which grants them for good, and remove the key",
}
