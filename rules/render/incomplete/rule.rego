# METADATA
# title: Something could not be checked offline
# description: The engine reports this rule. Only its metadata lives here.
# custom:
#   severity: note
package kprov.rules.render.incomplete
