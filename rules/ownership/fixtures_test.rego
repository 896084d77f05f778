# METADATA
# description: Manifests and clusters for the tests of this family.
package kprov.fixtures.ownership

manifest(api_version, kind, name, annotations) := {
	"apiVersion": api_version,
	"kind": kind,
	"metadata": {"name": name, "namespace": "shop", "annotations": annotations},
}

config_map(name, annotations) := manifest("v1", "ConfigMap", name, annotations)

job(name, annotations) := manifest("batch/v1", "Job", name, annotations)

widget(annotations) := manifest("example.com/v1", "Widget", "first", annotations)

app(name, annotations) := manifest("kappctrl.k14s.io/v1alpha1", "App", name, annotations)

with_options(installer, options) := object.union(installer, {"spec": {"deploy": [{"kapp": {"rawOptions": options}}]}})

config(body) := object.union({"apiVersion": "kapp.k14s.io/v1alpha1", "kind": "Config"}, body)

exists := {"kapp.k14s.io/exists": ""}

noop := {"kapp.k14s.io/noop": ""}

member(group) := {"kapp.k14s.io/change-group": group}

after(group) := {"kapp.k14s.io/change-rule": sprintf("upsert after upserting %s", [group])}

crd(annotations) := {
	"apiVersion": "apiextensions.k8s.io/v1",
	"kind": "CustomResourceDefinition",
	"metadata": {"name": "widgets.example.com", "annotations": annotations},
	"spec": {"group": "example.com", "names": {"kind": "Widget"}, "scope": "Namespaced", "versions": [{"name": "v1"}]},
}

top(objects) := {"name": "top", "deployer": "kapp", "objects": objects}

inside(installer, objects) := {
	"name": installer.metadata.name,
	"deployer": "kapp",
	"declared_by": installer,
	"objects": objects,
}

unread(unit) := object.union(unit, {"complete": false})

cluster(unit_specs) := kprov.input({"units": unit_specs})

# METADATA
# description: Each report's path, joined with dots.
fields(reports) := sort([concat(".", [sprintf("%v", [part]) | some part in found.path]) | some found in reports])

# METADATA
# description: Each report's severity after its cap, for a rule whose own is error.
severities(reports) := sort([object.get(found, "at_most", object.get(found, "severity", "error")) |
	some found in reports
])
