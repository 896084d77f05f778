package kprov.lib.kapp

import data.kprov.lib.value

# METADATA
# description: The App or PackageInstall through which kapp-controller deploys a unit.
app_of(unit) := unit.declared_by if unit.declared_by.group in {"kappctrl.k14s.io", "packaging.carvel.dev"}

# METADATA
# scope: document
# description: The kapp release that deploys a unit, as x.y.z. Inside an App it is the one that the controller bundles.
version(unit) := release(unit.versions.kapp) if not app_of(unit)

version(unit) := bundles[count(bundles) - 1].kapp if {
	app_of(unit)
	controller := controller_version(unit)
	bundles := [entry |
		some entry in data.kprov.catalog.kapp_bundles
		semver.compare(entry.controller, controller) <= 0
	]
}

# METADATA
# description: The kapp-controller release that the config names for a unit, as x.y.z.
controller_version(unit) := release(value.text(unit, ["versions", "kapp-controller"]))

# METADATA
# description: A version as people write it (v0.50, 0.38.4+vmware.1), as x.y.z.
release(text) := padded if {
	digits := trim_prefix(regex.find_n(`^v?\d+(\.\d+){1,2}`, text, 1)[0], "v")
	padded := regex.replace(digits, `^\d+\.\d+$`, "$0.0")
	semver.is_valid(padded)
}
