package report

import (
	"fmt"
	"strings"
	"unicode"
)

// Printable makes text from a repository safe to print on one line of a terminal or a CI log.
// Line breaks and other control or invisible characters are spelt out, and a backslash breaks up
// what a GitHub runner would take for a command: a leading ::, or ##[ anywhere.
func Printable(text string) string {
	var printable strings.Builder
	for _, character := range text {
		switch {
		case !isInvisible(character):
			printable.WriteRune(character)
		case character < unicode.MaxASCII:
			printable.WriteString(strings.Trim(fmt.Sprintf("%q", character), "'"))
		default:
			fmt.Fprintf(&printable, `\u%04x`, character)
		}
	}
	text = strings.ReplaceAll(printable.String(), "##[", `##\[`)
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		return strings.Replace(text, "::", `\::`, 1)
	}
	return text
}

// isInvisible includes what the runner skips when it looks for a command, and what reorders text.
func isInvisible(character rune) bool {
	return !unicode.IsGraphic(character) ||
		character > unicode.MaxASCII && unicode.In(character, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// maxMessage bounds a message, which a library may have built from a whole document.
const maxMessage = 2000

// printableLines is Printable for a message whose own line breaks are worth keeping.
func printableLines(text string) []string {
	lines := strings.Split(strings.TrimSpace(clip(text, maxMessage)), "\n")
	for i, line := range lines {
		lines[i] = Printable(expandTabs(strings.TrimRight(line, " \r")))
	}
	return lines
}

func expandTabs(text string) string { return strings.ReplaceAll(text, "\t", "    ") }
