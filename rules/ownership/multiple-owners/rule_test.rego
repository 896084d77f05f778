package kprov.rules.ownership["multiple-owners_test"]

import data.kprov.fixtures.ownership as f
import data.kprov.rules.ownership["multiple-owners"] as rule

reports(unit_specs) := found if {
	found := rule.report with input as f.cluster(unit_specs)
}

judge(deployer, copies) := f.severities(reports([{"deployer": deployer, "objects": [copy]} | some copy in copies]))

plain := f.config_map("settings", {})

holding(entries) := object.union(plain, {"data": entries})

secret(entries) := object.union(holding(entries), {"kind": "Secret"})

errors := ["error", "error"]

warnings := ["warning", "warning"]

test_identical_copies[deployer] if {
	some deployer, expected in {"kapp": errors, "flux": warnings, "argocd": warnings, "helm": warnings}
	judge(deployer, [plain, plain]) == expected
}

test_different_copies if {
	judge("flux", [holding({"a": "1"}), holding({"a": "2"})]) == errors
	judge("flux", [secret({"a": "1"}), secret({"a": "2"})]) == errors
	judge("flux", [secret({"a": "1"}), secret({"a": "1"})]) == warnings
}

test_marks_and_a_default_namespace_are_no_difference if {
	marked := json.remove(f.config_map("settings", {"config.kubernetes.io/origin": "path: a"}), ["metadata/namespace"])
	f.severities(reports([{"namespace": "shop", "objects": [marked]}, {"objects": [plain]}])) == warnings
}

test_unknown_values_are_no_difference_but_their_keys_are if {
	judge("flux", [holding({"a": "${A}"}), holding({"a": "2"})]) == warnings
	judge("flux", [holding({"a": "${A}"}), holding({})]) == errors
	encrypted := [object.union(secret({"a": text}), {"sops": {"mac": text}}) | some text in ["ENC[1]", "ENC[2]"]]
	judge("flux", encrypted) == warnings
	judge("flux", [secret({"a": "${A}"}), secret({"a": "1"})]) == warnings
	judge("flux", [secret({"a": "${A}"}), secret({"b": "1"})]) == errors
}

test_identical_crds[deployer] if {
	some deployer, expected in {"argocd": [], "flux": warnings}
	judge(deployer, [f.crd({}), f.crd({})]) == expected
}

test_a_mark_counts_only_for_its_deployer if {
	frozen := f.config_map("settings", {"kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent"})
	judge("flux", [plain, frozen]) == []
	judge("flux", [plain, frozen, plain]) == warnings
	judge("argocd", [plain, frozen]) == errors
	stub := f.config_map("settings", f.exists)
	judge("kapp", [plain, stub]) == []
	judge("flux", [plain, stub]) == errors
}

test_a_copy_that_yields[options] if {
	some options, expected in {[]: 2, ["--existing-non-labeled-resources-check=false"]: 0}
	yielding := f.config_map("settings", {"kapp.k14s.io/create-strategy": "fallback-on-update-or-noop"})
	count(reports([f.top([plain]), f.inside(f.with_options(f.app("a", {}), options), [yielding])])) == expected
}

test_versioned_copies_have_another_name if {
	versioned := f.config_map("settings", {"kapp.k14s.io/versioned": ""})
	judge("kapp", [plain, versioned]) == []
	judge("kapp", [versioned, versioned]) == errors
	both := f.config_map("settings", {"kapp.k14s.io/versioned": "", "kapp.k14s.io/versioned-keep-original": ""})
	judge("kapp", [plain, both]) == errors
}

test_one_unit_is_one_owner if reports([f.top([plain, plain]), {"objects": []}]) == set()

test_configs_are_not_applied if judge("kapp", [f.config({"metadata": plain.metadata}) | some _ in [1, 2]]) == []
