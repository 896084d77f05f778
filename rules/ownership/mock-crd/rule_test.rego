package kprov.rules.ownership["mock-crd_test"]

import data.kprov.fixtures.ownership as f
import data.kprov.rules.ownership["mock-crd"] as rule

reports(unit_specs) := found if {
	found := rule.report with input as f.cluster(unit_specs)
}

real := f.inside(f.app("operator", {}), [f.crd({})])

changed(patch) := object.union(f.crd(f.exists), patch)

without(pointer) := json.remove(f.crd(f.exists), [pointer])

test_a_faithful_placeholder if reports([f.top([f.crd(f.exists), f.widget({})]), real]) == set()

test_missing_keys[pointer] if {
	some pointer in ["spec/group", "spec/names/kind", "spec/versions", "spec/scope"]
	f.fields(reports([f.top([without(pointer), f.widget({})])])) == [replace(pointer, "/", ".")]
}

test_version_and_scope_matter_only_with_a_resource if {
	reports([f.top([json.remove(f.crd(f.exists), ["spec/versions", "spec/scope"])]), real]) == set()
}

test_misstated_keys[field] if {
	some field, patch in {
		"metadata.name": {"metadata": {"name": "widget.example.com"}},
		"spec.group": {"spec": {"group": "example.org"}},
		"spec.names.kind": {"spec": {"names": {"kind": "Widgets"}}},
		"spec.scope": {"spec": {"scope": "Cluster"}},
		"spec.versions": {"spec": {"versions": [{"name": "v2"}]}},
	}
	f.fields(reports([f.top([changed(patch), f.widget({})]), real])) == [field]
}

test_a_name_outside_the_group if {
	f.fields(reports([f.top([changed({"metadata": {"name": "widgets"}})])])) == ["metadata.name"]
}

test_nothing_waits_for_the_name_of_a_noop if {
	reports([f.top([object.union(f.crd(f.noop), {"metadata": {"name": "widgets"}})]), real]) == set()
}

test_a_cluster_scoped_kind if {
	global := f.inside(f.app("operator", {}), [object.union(f.crd({}), {"spec": {"scope": "Cluster"}})])
	reports([f.top([without("spec/scope"), f.widget({})]), global]) == set()
	reports([f.top([changed({"spec": {"scope": "Cluster"}}), f.widget({})])]) == set()
	f.fields(reports([f.top([f.crd(f.exists), f.widget({})]), global])) == ["spec.scope"]
}

test_the_single_version_of_v1beta1 if {
	reports([f.top([object.union(without("spec/versions"), {"spec": {"version": "v1"}}), f.widget({})])]) == set()
}

test_unknown_values if {
	stub := changed({"spec": {"scope": "${SCOPE}", "versions": [{"name": "${VERSION}"}]}})
	reports([f.top([stub, f.widget({})]), real]) == set()
}

test_a_malformed_spec if count(reports([f.top([changed({"spec": 7}), f.widget({})]), real])) == 2
