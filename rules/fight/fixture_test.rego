# METADATA
# description: Shorthand for the tests of this family.
package kprov.fixtures.fight_test

# An object in the namespace shop, with more fields in YAML.
manifest(api_version, kind, name, more) := object.union(
	{"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "shop"}},
	yaml.unmarshal(more),
)

deployment(more) := manifest("apps/v1", "Deployment", "web", more)

namespace(metadata) := {
	"apiVersion": "v1",
	"kind": "Namespace",
	"metadata": object.union({"name": "shop"}, yaml.unmarshal(metadata)),
}

keptn_app(more) := manifest("lifecycle.keptn.sh/v1", "KeptnApp", "shop", more)

under(deployer, objects) := {"units": [{"deployer": deployer, "objects": objects}]}

# The reports that a user would see, each as its path and, if it has its own, its severity.
shown(reports) := {trim_space(concat(" ", [path, object.get(report, "severity", "")])) |
	some report in reports
	not report.remedied
	path := concat(".", [sprintf("%v", [part]) | some part in report.path])
}
