package fix

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// replace gives a scalar another value, in the same quotes.
func (l *layout) replace(scalar *yaml.Node, value string) (splice, error) {
	switch {
	case scalar.Kind != yaml.ScalarNode || isBlockScalar(scalar) || scalar.Value == "" && !isQuoted(scalar):
		return splice{}, errShape
	case isTemplated(scalar.Value):
		return splice{}, errTemplate
	case scalar.Value == value:
		return splice{}, nil
	}
	return splice{l.content(scalar), l.end(scalar), spell(value, scalar)}, nil
}

// appendTo adds a value that it lacks to the list under a key.
func (l *layout) appendTo(key, list *yaml.Node, value string) (splice, error) {
	switch {
	case isOmitted(list):
		colon := l.entryEnd(key, list)
		return splice{colon, colon, " [" + spell(value, key) + "]"}, nil
	case list.ShortTag() == "!!null":
		return splice{l.start(list), l.end(list), "[" + spell(value, key) + "]"}, nil
	case list.Kind != yaml.SequenceNode:
		return splice{}, errShape
	case slices.ContainsFunc(list.Content, func(item *yaml.Node) bool { return item.Value == value }):
		return splice{}, nil
	case len(list.Content) == 0:
		inside := l.lastEntryEnd(list)
		return splice{inside, inside, spell(value, key)}, nil
	}
	last := list.Content[len(list.Content)-1]
	if isFlow(list) {
		return l.addToFlow(list, last, spell(value, last)), nil
	}
	dash, end := l.content(list), l.lineEnd(l.end(last))
	return splice{end, end, l.newLineLike(dash) + "- " + spell(value, last)}, nil
}

// addList gives a mapping a new key, whose list holds one value.
func (l *layout) addList(mapping *yaml.Node, name, value string) (splice, error) {
	if mapping.Kind != yaml.MappingNode {
		return splice{}, errShape
	}
	if len(mapping.Content) == 0 {
		// Nothing shows whether this is JSON, so it is written to suit both.
		inside := l.lastEntryEnd(mapping)
		return splice{inside, inside, quote(name) + ": [" + quote(value) + "]"}, nil
	}
	lastKey := mapping.Content[len(mapping.Content)-2]
	entry := spell(name, lastKey) + ": [" + spell(value, lastKey) + "]"
	if isFlow(mapping) {
		return l.addToFlow(mapping, lastKey, entry), nil
	}
	start := l.start(lastKey)
	if l.endsInOpenString(mapping) {
		return splice{start, start, entry + l.newLineLike(start)}, nil
	}
	end := l.afterComments(l.lineEnd(l.end(mapping)), lastKey.Column-1)
	return splice{end, end, l.newLineLike(start) + entry}, nil
}

// addToFlow writes an entry after the last, which begins at the given node: on a line of its own
// if that one has.
func (l *layout) addToFlow(flow, last *yaml.Node, entry string) splice {
	start, end := l.start(last), l.lastEntryEnd(flow)
	if !l.startsLine(start) {
		return splice{end, end, ", " + entry}
	}
	entry = l.newLineLike(start) + entry
	lineEnd := l.lineEnd(end)
	rest := l.text[end:lineEnd]
	afterComma, hasComma := strings.CutPrefix(strings.TrimLeft(rest, blanks), ",")
	switch {
	case !strings.HasPrefix(strings.TrimLeft(afterComma, blanks), "#"):
		return splice{end, end, "," + entry}
	case hasComma:
		return splice{lineEnd, lineEnd, entry + ","}
	default:
		return splice{end, lineEnd, "," + rest + entry}
	}
}

// endsInOpenString reports whether the node ends with a block scalar that would gain or lose a line
// break if a line came straight after its last word.
func (l *layout) endsInOpenString(node *yaml.Node) bool {
	if node = lastLeaf(node); !isBlockScalar(node) {
		return false
	}
	header := l.content(node)
	indicators := l.text[header:l.until(header, spaces)]
	tail := node.Value[len(strings.TrimRight(node.Value, spaces)):]
	if strings.Contains(indicators, "-") {
		return tail != ""
	}
	return tail != "\n"
}

// afterComments passes from the end of a line over the comment lines that are indented at least
// so far. They are often entries that were commented out, and belong with what is above them.
func (l *layout) afterComments(lineEnd, indent int) int {
	for {
		next := l.skip(lineEnd, spaces)
		if !l.has(next, "#") || next-l.lineStart(next) < indent {
			return lineEnd
		}
		lineEnd = l.lineEnd(next)
	}
}

// spell writes a string as a neighbouring string is written, and otherwise in JSON's quotes.
func spell(value string, neighbour *yaml.Node) string {
	switch {
	case neighbour.Style&yaml.SingleQuotedStyle != 0:
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	case neighbour.ShortTag() == "!!str" && !isQuoted(neighbour) && readsAsItself(value):
		return value
	default:
		return quote(value)
	}
}

func readsAsItself(value string) bool {
	documents, _ := source.NewFile("", []byte("["+value+"]"), model.DefaultLimits()).Documents()
	if len(documents) != 1 {
		return false
	}
	read, _ := model.Lookup(documents[0].Value, model.Path{0})
	return read == value
}

// quote uses JSON's escapes, which YAML reads too.
func quote(value string) string {
	quoted, _ := json.Marshal(value) // A string always encodes.
	return string(quoted)
}
