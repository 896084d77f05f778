package findings

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

const directive = "kprov-lint:ignore"

var commentPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|\s)#!?\s*` + directive + `(?:\s+((?:[^\s,#]+,\s*)*[^\s,#]+)|\s*$)`)
})

// comment is one rule that an ignore comment names. rule is "" if it names none.
type comment struct {
	rule string
	line int
	// The comment covers its own line through last.
	last int
	used bool
}

func parseComments(text string) []*comment {
	if !strings.Contains(text, directive) {
		return nil
	}
	var comments []*comment
	lines := source.Lines(text)
	last := 0
	// Backwards, so that a stack of comments all reach the line below it.
	for i, line := range slices.Backward(lines) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			last = i + 1
		}
		if !strings.Contains(line, directive) {
			continue
		}
		for _, match := range commentPattern().FindAllStringSubmatch(line, -1) {
			for _, rule := range splitRules(match[1]) {
				comments = append(comments, &comment{rule: rule, line: i + 1, last: last})
			}
		}
	}
	return comments
}

// splitRules reads "RULE, RULE". A list of none gives one empty name, so that it can be reported.
func splitRules(list string) []string {
	if rules := strings.Fields(strings.ReplaceAll(list, ",", " ")); len(rules) > 0 {
		return rules
	}
	return []string{""}
}
