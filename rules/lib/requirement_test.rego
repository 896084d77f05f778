package kprov.lib.requirement_test

import data.kprov.lib.requirement

labels := {"tier": "web", "env": "prod"}

test_text_selectors_that_match if {
	every selector in ["", "tier", "!legacy", "tier=web", "tier == web, env in (dev, prod)", "env!=dev", "x notin (y)"] {
		requirement.all_met(requirement.of_text(selector), labels)
	}
}

test_text_selectors_that_miss if {
	every selector in ["legacy", "!tier", "tier=db", "tier=web,env notin (dev, prod)", "env!=prod", "a b c", "!tier=web"] {
		not requirement.all_met(requirement.of_text(selector), labels)
	}
}

test_structured_selector_needs_labels_and_expressions if {
	selector := {"matchLabels": {"tier": "web"}, "matchExpressions": [{"key": "env", "operator": "Exists"}]}
	requirement.all_met(requirement.of_selector(selector), labels)
	not requirement.all_met(requirement.of_selector(selector), {"tier": "web"})
	not requirement.all_met(requirement.of_selector(selector), {"env": "prod"})
}

test_an_unknown_value_is_present_but_compares_with_nothing if {
	unresolved := {"env": "${ENV}"}
	requirement.all_met(requirement.of_text("env"), unresolved)
	not requirement.all_met(requirement.of_text("env=${ENV}"), unresolved)
	not requirement.all_met(requirement.of_text("env!=prod"), unresolved)
}
