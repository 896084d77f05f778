package kprov.rules.fight["exported-metadata_test"]

import data.kprov.fixtures.fight_test as fixture
import data.kprov.rules.fight["exported-metadata"] as rule

reports(spec) := found if {
	found := rule.report with input as kprov.input(spec)
}

shown(spec) := fixture.shown(reports(spec))

exported := fixture.deployment(`metadata:
  resourceVersion: "1"
  uid: a
  ownerReferences: [{uid: b}]
  managedFields: [{}]
  generation: 3
  creationTimestamp: "2025-01-01T00:00:00Z"
  labels: {kapp.k14s.io/app: "1"}
  annotations: {deployment.kubernetes.io/revision: "2", kapp.k14s.io/identity: v1, kapp.k14s.io/update-strategy: skip}`)

test_each_harmful_key_is_reported_whatever_the_remedy if {
	shown(fixture.under("kapp", [exported])) == {
		"metadata.resourceVersion error", "metadata.uid error", "metadata.ownerReferences error",
		"metadata.managedFields", "metadata.labels.kapp.k14s.io/app",
		"metadata.annotations.deployment.kubernetes.io/revision", "metadata.annotations.kapp.k14s.io/identity",
	}
}

test_only_keys_that_lose_nothing_are_fixed if {
	{report.path[1] | some report in reports([exported]); report.fix} == {"resourceVersion", "uid", "managedFields"}
}

test_empty_values_are_harmless if {
	emptied := fixture.deployment(`metadata: {resourceVersion: "", uid: null, ownerReferences: [], managedFields: []}`)
	shown([emptied]) == set()
}
