# METADATA
# title: A unit does not render
# description: The engine reports this rule. Only its metadata lives here.
# custom:
#   severity: error
package kprov.rules.render.failed
