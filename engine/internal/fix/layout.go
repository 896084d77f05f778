package fix

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const (
	blanks = " \t"
	spaces = " \t\r\n"
)

// layout finds the byte offsets at which nodes begin and end; the parser gives only the line and
// column of a beginning. It may be wrong about exotic YAML, since every edit is parsed again.
type layout struct {
	text string
	// characters holds the offset of each character, and lines the index there of each line's first.
	characters, lines []int
}

func newLayout(text string) *layout {
	l := &layout{text: text, lines: []int{0}}
	for offset, character := range text {
		l.characters = append(l.characters, offset)
		if strings.ContainsRune("\r\n\u0085\u2028\u2029", character) && !l.has(offset, "\r\n") {
			l.lines = append(l.lines, len(l.characters))
		}
	}
	return l
}

func (l *layout) has(offset int, prefix string) bool {
	return strings.HasPrefix(l.text[offset:], prefix)
}

// skip returns the first offset from the given one whose character is not in the set.
func (l *layout) skip(offset int, set string) int {
	return len(l.text) - len(strings.TrimLeft(l.text[offset:], set))
}

// skipBack returns the offset at which the run of the set's characters before the given one starts.
func (l *layout) skipBack(offset int, set string) int {
	return len(strings.TrimRight(l.text[:offset], set))
}

// until returns the first offset from the given one whose character is in the set, or the text's end.
func (l *layout) until(offset int, set string) int {
	if i := strings.IndexAny(l.text[offset:], set); i >= 0 {
		return offset + i
	}
	return len(l.text)
}

func (l *layout) lineEnd(offset int) int { return l.until(offset, "\r\n") }

// nextToken skips white space and comments.
func (l *layout) nextToken(offset int) int {
	for offset = l.skip(offset, spaces); l.has(offset, "#"); {
		offset = l.skip(l.lineEnd(offset), spaces)
	}
	return offset
}

// startsLine reports whether only indentation lies before the offset.
func (l *layout) startsLine(offset int) bool {
	before := l.skipBack(offset, blanks)
	return before == 0 || l.breakBefore(before) != ""
}

// endsLine reports whether only blanks lie after the offset.
func (l *layout) endsLine(offset int) bool {
	after := l.skip(offset, blanks)
	return after == len(l.text) || l.breakAt(after) != ""
}

var lineBreaks = [...]string{"\r\n", "\n", "\r"}

func (l *layout) breakAt(offset int) string {
	for _, lineBreak := range lineBreaks {
		if l.has(offset, lineBreak) {
			return lineBreak
		}
	}
	return ""
}

func (l *layout) breakBefore(offset int) string {
	for _, lineBreak := range lineBreaks {
		if strings.HasSuffix(l.text[:offset], lineBreak) {
			return lineBreak
		}
	}
	return ""
}

func (l *layout) lineStart(offset int) int { return strings.LastIndexAny(l.text[:offset], "\r\n") + 1 }

// newLineLike returns a line break and the indentation that reaches the column of the offset.
func (l *layout) newLineLike(offset int) string {
	start := l.lineStart(offset)
	indent := l.text[start:offset]
	if !l.startsLine(offset) {
		indent = strings.Repeat(" ", utf8.RuneCountInString(indent))
	}
	for _, lineBreak := range []string{l.breakAt(l.lineEnd(offset)), l.breakBefore(start)} {
		if lineBreak != "" {
			return lineBreak + indent
		}
	}
	return "\n" + indent
}

// start returns where the node begins, with its anchor and tag.
func (l *layout) start(node *yaml.Node) int {
	if node.Line < 1 || node.Line > len(l.lines) {
		return len(l.text)
	}
	if i := l.lines[node.Line-1] + node.Column - 1; i < len(l.characters) {
		return l.characters[i]
	}
	return len(l.text)
}

// afterProperties returns where the node's anchor and tag end.
func (l *layout) afterProperties(node *yaml.Node) int {
	offset := l.start(node)
	for _, present := range []bool{node.Anchor != "", node.Style&yaml.TaggedStyle != 0} {
		if present {
			offset = l.until(l.nextToken(offset), spaces+",]}")
		}
	}
	return offset
}

// content returns where the node begins, without its anchor and tag.
func (l *layout) content(node *yaml.Node) int { return l.nextToken(l.afterProperties(node)) }

// end returns the offset after the node's last character.
func (l *layout) end(node *yaml.Node) int {
	switch {
	case node.Kind == yaml.AliasNode:
		return min(l.start(node)+len("*")+len(node.Value), len(l.text))
	case isFlow(node):
		return l.afterBracket(node)
	case node.Kind != yaml.ScalarNode:
		return l.lastEntryEnd(node)
	case isQuoted(node):
		return l.afterQuoted(l.content(node))
	case isBlockScalar(node):
		return l.afterWords(l.lineEnd(l.content(node)), node.Value)
	case isOmitted(node):
		return l.start(node)
	case node.Value == "":
		return l.afterProperties(node)
	default:
		return l.afterWords(l.content(node), node.Value)
	}
}

// entryEnd returns the offset after a key's value.
func (l *layout) entryEnd(key, value *yaml.Node) int {
	if !isOmitted(value) {
		return l.end(value)
	}
	if colon := l.nextToken(l.end(key)); l.has(colon, ":") {
		return colon + 1
	}
	return l.end(key)
}

func (l *layout) lastEntryEnd(holder *yaml.Node) int {
	last := len(holder.Content) - 1
	switch {
	case last < 0:
		return min(l.content(holder)+1, len(l.text))
	case holder.Kind == yaml.MappingNode:
		return l.entryEnd(holder.Content[last-1], holder.Content[last])
	default:
		return l.end(holder.Content[last])
	}
}

func (l *layout) afterBracket(flow *yaml.Node) int {
	end := l.lastEntryEnd(flow)
	if flow.Kind == yaml.MappingNode && !l.has(l.content(flow), "{") {
		// A single pair in a flow list needs no braces.
		return end
	}
	if end = l.nextToken(end); l.has(end, ",") {
		end = l.nextToken(end + 1)
	}
	return min(end+1, len(l.text))
}

func (l *layout) afterQuoted(opening int) int {
	for i := opening + 1; i < len(l.text); i++ {
		switch quote := l.text[opening]; {
		case quote == '"' && l.text[i] == '\\', quote == '\'' && l.has(i, "''"):
			i++
		case l.text[i] == quote:
			return i + 1
		}
	}
	return len(l.text)
}

// afterWords passes over a scalar that has no escapes, whose text differs from its value in white space only.
func (l *layout) afterWords(offset int, value string) int {
	for word := range strings.FieldsSeq(value) {
		rest := strings.TrimLeftFunc(l.text[offset:], unicode.IsSpace)
		offset = len(l.text) - len(strings.TrimPrefix(rest, word))
	}
	return offset
}
