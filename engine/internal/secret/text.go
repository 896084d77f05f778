package secret

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// dot is a valid start of a YAML scalar, unlike an asterisk, so a masked document still parses.
	dot = "•"
	// lastWidth hides the length of a value that has no key after it to keep in place.
	lastWidth = 8
)

// MaskText returns a file's text with its secret values masked. Lines, and the columns of keys,
// stay as they are. The text need not be valid YAML.
func MaskText(file, text string) string {
	return blot(text, findInFile(file, text))
}

func findInFile(file, text string) []secretSpan {
	// A lone CR ends a line too. Offsets stay the same.
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
	}
	if name := path.Base(file); path.Ext(name) != ".env" && !strings.HasPrefix(name, ".env.") {
		return findSecrets(text, false, 0)
	}
	// Nothing in an env file says whether a Secret or a ConfigMap is made of it.
	f := finder{text: text}
	start := 0
	for line := range strings.Lines(text) {
		f.maskLiteral(&node{pieces: []piece{{span: span{start, start + len(line)}}}}, false)
		start += len(line)
	}
	return f.spans
}

func blot(text string, spans []secretSpan) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b secretSpan) int { return cmp.Compare(a.start, b.start) })
	var masked strings.Builder
	done := 0
	for _, hidden := range spans {
		masked.WriteString(text[done:hidden.start])
		done = hidden.start
		for line := range strings.Lines(text[hidden.start:hidden.end]) {
			content := strings.TrimSpace(line)
			before, after, _ := strings.Cut(line, content)
			width := utf8.RuneCountInString(content)
			if width > 0 && endsLine(text[done+len(before)+len(content):]) {
				width = lastWidth
			}
			masked.WriteString(before + strings.Repeat(dot, width) + after)
			done += len(line)
		}
	}
	return masked.String() + text[done:]
}

func endsLine(rest string) bool {
	rest = strings.TrimLeft(rest, `"',`)
	return rest == "" || rest[0] == '\r' || rest[0] == '\n'
}
