// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that is the fewest edits from word, or "" if there are no
// candidates. Case is ignored, and a word may leave out a candidate's prefix up to a slash, as
// ca-bundle for fight/ca-bundle. Ties go to the first in alphabetical order.
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(word)
	nearest, fewest := "", 0
	for _, candidate := range candidates {
		edits := distance(word, strings.ToLower(candidate))
		if nearest == "" || edits < fewest || edits == fewest && candidate < nearest {
			nearest, fewest = candidate, edits
		}
	}
	return nearest
}

func distance(word, candidate string) int {
	edits := levenshtein.ComputeDistance(word, candidate)
	if slash := strings.LastIndexByte(candidate, '/'); slash >= 0 {
		edits = min(edits, 1+levenshtein.ComputeDistance(word, candidate[slash+1:]))
	}
	return edits
}
