package fix

import (
	"strings"

	"go.yaml.in/yaml/v4"
)

// remove deletes the mapping's key at an index of its content, with the value. A comment after the
// value stays.
func (l *layout) remove(mapping *yaml.Node, index int) (splice, error) {
	if mapping.Kind != yaml.MappingNode {
		return splice{}, errShape
	}
	start := l.start(mapping.Content[index])
	end := l.entryEnd(mapping.Content[index], mapping.Content[index+1])
	switch {
	case end < start:
		return splice{}, errLayout
	case isTemplated(l.text[start:end]):
		return splice{}, errTemplate
	case isFlow(mapping):
		return l.removeFromFlow(mapping.Content[:index], start, end), nil
	case len(mapping.Content) == 2:
		return l.leaveEmpty(start, end), nil
	case index > 0 && l.skip(end, blanks) == len(l.text) && isBlockScalar(lastLeaf(mapping.Content[index-1])):
		// The line break before the entry is part of that string.
		return splice{start: l.lineStart(start), end: len(l.text)}, nil
	case !l.startsLine(start) && l.skip(end, spaces) == l.nextToken(end):
		// The entry shares its line with a list's dash, so the next key moves up to it.
		return splice{start: start, end: l.nextToken(end)}, nil
	default:
		return l.erase(start, end), nil
	}
}

// isTemplated reports whether Helm or Flux fills the text in, so that what renders as empty today may not always.
func isTemplated(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "${")
}

// leaveEmpty replaces a block mapping's only entry, since nothing at all would be read as null.
func (l *layout) leaveEmpty(start, end int) splice {
	before := l.skipBack(start, spaces)
	if line := l.text[l.lineStart(before):before]; strings.HasSuffix(line, ":") && !strings.Contains(line, "#") {
		return splice{before, end, " {}"}
	}
	return splice{start, end, "{}"}
}

// removeFromFlow takes one comma along with the entry, as JSON demands.
func (l *layout) removeFromFlow(earlier []*yaml.Node, start, end int) splice {
	if after := l.nextToken(end); l.has(after, ",") {
		if between := l.text[end:after]; strings.Contains(between, "#") {
			return splice{start, after + 1, strings.TrimLeft(between, blanks)}
		}
		return l.erase(start, after+1)
	}
	if n := len(earlier); n > 0 && !l.has(l.skip(end, blanks), "#") {
		previous := min(l.entryEnd(earlier[n-2], earlier[n-1]), start)
		if strings.Trim(l.text[previous:start], spaces) == "," {
			return splice{start: previous, end: end}
		}
	}
	// Where there are comments it is YAML, which allows a comma at the end.
	return l.erase(start, end)
}

// erase deletes a range with the white space that it would leave behind.
func (l *layout) erase(start, end int) splice {
	before, after := l.skipBack(start, blanks), l.skip(end, blanks)
	switch {
	case !l.endsLine(end):
		return splice{start: start, end: after}
	case !l.startsLine(start):
		return splice{start: before, end: after}
	case after == len(l.text):
		// The file had no final line break, and gets none.
		return splice{start: before - len(l.breakBefore(before)), end: after}
	default:
		return splice{start: before, end: after + len(l.breakAt(after))}
	}
}
