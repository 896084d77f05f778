package kprov.rules.ownership["exists-placeholder_test"]

import data.kprov.fixtures.ownership as f
import data.kprov.rules.ownership["exists-placeholder"] as rule

reports(unit_specs) := found if {
	found := rule.report with input as f.cluster(unit_specs)
}

app := f.app("trust", {})

stub := f.config_map("bundle", f.exists)

provider := f.inside(app, [f.config_map("bundle", {})])

top(versions, more) := object.union(f.top(array.concat([app, stub], more)), {"versions": versions})

test_severity_follows_the_release[release] if {
	some release, expected in {"0.42.0": [], "0.43.0": ["error"], "v0.49": ["error"], "0.50.0": [], "latest": ["warning"]}
	f.severities(reports([top({"kapp": release}, []), provider])) == expected
}

test_the_bundled_release_counts_inside_an_app[controller] if {
	some controller, expected in {"0.30.1": [], "0.30.4": ["error"], "0.38.8+vmware.1": ["error"], "0.39.0": []}
	versions := {"versions": {"kapp": "0.49.0", "kapp-controller": controller}}
	f.severities(reports([object.union(f.inside(f.app("web", {}), [stub]), versions), provider])) == expected
}

test_minimum_required_version[minimum] if {
	some minimum, expected in {"0.50.0": 0, "0.49.0": 1, "v0.50.0": 1}
	count(reports([top({}, [f.config({"minimumRequiredVersion": minimum})]), provider])) == expected
}

test_minimum_required_version_in_a_config_map if {
	holder := object.union(f.config_map("kapp", {}), {
		"metadata": {"labels": {"kapp.k14s.io/config": ""}},
		"data": {"config.yml": yaml.marshal(f.config({"minimumRequiredVersion": "0.50.0"}))},
	})
	reports([top({}, [holder]), provider]) == set()
}

test_an_unread_app_is_only_presumed if {
	f.severities(reports([top({"kapp": "0.49.0"}, []), f.unread(f.inside(app, []))])) == ["warning"]
}

test_no_kapp_provider if {
	reports([top({}, []), f.inside(app, [])]) == set()
	flux := {"deployer": "flux", "objects": provider.objects}
	reports([top({}, []), f.unread(f.inside(app, [])), flux]) == set()
}

test_override_flag_of_a_package[setting] if {
	some setting, expected in {"true": 0, "false": 1}
	option := sprintf("--dangerous-override-ownership-of-existing-resources=%s", [setting])
	install := object.union(
		f.manifest("packaging.carvel.dev/v1alpha1", "PackageInstall", "web", {}),
		{"spec": {"packageRef": {"refName": "web.example.com"}}},
	)
	offered := object.union(
		f.manifest("data.packaging.carvel.dev/v1alpha1", "Package", "web.example.com.1.0.0", {}),
		{"spec": {"refName": "web.example.com", "template": f.with_options({}, [option])}},
	)
	count(reports([f.top([install, offered]), f.inside(install, [stub]), provider])) == expected
}
