package secret

import "strings"

// An outline is what can be told of a text's structure without its being valid YAML: a broken file
// and a Helm template are exactly the ones whose lines get shown. Every character but indentation
// and punctuation lands in some node's key or pieces, so masking a node misses nothing.

type span struct{ start, end int }

type style int

const (
	plain style = iota
	singleQuoted
	doubleQuoted
	block
	comment
	alias
)

// piece is a stretch of a value, without its quotes or header.
type piece struct {
	span
	style style
}

// node is a document, a mapping's entry or a list's item.
type node struct {
	key      string
	keySpan  span
	indent   int
	isItem   bool
	anchor   string
	pieces   []piece
	parent   *node
	children []*node
}

type outliner struct {
	text string
	pos  int
	// nodes lists parents before their children.
	nodes   []*node
	current *node
}

func outline(text string) []*node {
	o := outliner{text: text}
	o.open(nil, node{indent: -1})
	for o.pos < len(text) {
		o.line()
		o.pos++
	}
	return o.nodes
}

func (o *outliner) open(parent *node, opened node) {
	opened.parent = parent
	o.current = &opened
	o.nodes = append(o.nodes, o.current)
	if parent != nil {
		parent.children = append(parent.children, o.current)
	}
}

// line reads to the end of a line, or of a value that spans several. A line with neither a key nor
// a dash closes nothing, however it is indented: it is a template action or a pasted value.
func (o *outliner) line() {
	indent, start := indentation(o.text, o.pos)
	o.pos = start
	if o.atWord("---") {
		o.pos += len("---")
		o.open(nil, node{indent: -1})
	}
	for o.skipBlanks(); o.atWord("-"); o.skipBlanks() {
		o.openInBlock(node{indent: indent + o.pos - start, isItem: true})
		o.pos++
	}
	column := indent + o.pos - start
	if key, found := o.key(false); found {
		o.openInBlock(node{indent: column, key: o.text[key.start:key.end], keySpan: key})
	}
	for o.skipBlanks(); !o.atLineEnd(); o.skipBlanks() {
		o.value(o.current.indent, false)
	}
}

func (o *outliner) openInBlock(opened node) {
	parent := o.current
	// A list may stand at the indentation of its key.
	for parent.indent > opened.indent || parent.indent == opened.indent && (parent.isItem || !opened.isItem) {
		parent = parent.parent
	}
	o.open(parent, opened)
}

// key consumes a key and its colon, if the cursor is at one.
func (o *outliner) key(inFlow bool) (span, bool) {
	start := o.pos
	var key span
	quoted := o.at(`"'`)
	switch {
	case quoted:
		key = o.quoted(func(int) bool { return false }).span
		o.skipBlanks()
	case !o.at("{[#|>"):
		key = o.plain(inFlow, true)
	}
	if key.end > key.start && (o.atWord(":") || quoted && o.at(":")) {
		o.pos++
		return key, true
	}
	o.pos = start
	return span{}, false
}

// value consumes at least one character of a value whose key has the given indentation.
func (o *outliner) value(indent int, inFlow bool) {
	switch {
	case o.at("#"):
		o.pos++
		o.add(piece{o.until("\n"), comment})
	case o.at("&") && o.current.anchor == "" && len(o.current.pieces) == 0:
		name := o.until(wordEnds)
		o.current.anchor = o.text[name.start+1 : name.end]
		o.add(piece{span{name.start + 1, name.end}, comment})
	case o.at("*"):
		o.add(piece{o.until(wordEnds), alias})
	case o.atWord("!!str") || o.atWord("!!binary") || o.atWord("!!map") || o.atWord("!!seq"):
		o.until(wordEnds)
	case o.at(`"'`):
		o.add(o.quoted(func(next int) bool { return o.quoteContinues(next, indent, inFlow) }))
	case !inFlow && o.atBlockHeader():
		o.blockScalar(indent)
	case !inFlow && o.at("{[") && !strings.HasPrefix(o.text[o.pos:], "{{"):
		o.flow(indent)
	default:
		o.add(piece{o.plain(inFlow, false), plain})
	}
}

func (o *outliner) add(read piece) { o.current.pieces = append(o.current.pieces, read) }

// flow reads a collection in braces or brackets. One that is never closed ends with its block.
func (o *outliner) flow(indent int) {
	owner := o.current
	defer func() { o.current = owner }()
	var holders []*node
	for o.pos < len(o.text) {
		switch {
		case o.at("\n") && o.leavesFlow(indent):
			return
		case o.at(" \t\r\n"):
			o.pos++
		case o.at("{["):
			if len(holders) > 0 && o.current == holders[len(holders)-1] {
				o.open(o.current, node{isItem: true})
			}
			holders = append(holders, o.current)
			o.pos++
		case o.at("}]"):
			o.pos++
			if holders = holders[:len(holders)-1]; len(holders) == 0 {
				return
			}
			o.current = holders[len(holders)-1]
		case o.at(","):
			o.pos++
			o.current = holders[len(holders)-1]
		default:
			o.flowEntry(holders[len(holders)-1], indent)
		}
	}
}

func (o *outliner) flowEntry(holder *node, indent int) {
	if key, found := o.key(true); found {
		o.open(holder, node{key: o.text[key.start:key.end], keySpan: key})
		return
	}
	if o.current == holder && !o.at("#") {
		o.open(holder, node{isItem: true})
	}
	o.value(indent, true)
}

func (o *outliner) leavesFlow(indent int) bool {
	next, start := indentation(o.text, o.pos+1)
	rest := o.text[start:]
	return strings.HasPrefix(rest, "---") || next <= indent && !strings.ContainsAny(rest[:min(1, len(rest))], "}]#\r\n")
}

// quoteContinues decides whether an open quote goes on to the line at next, or was never closed.
func (o *outliner) quoteContinues(next, indent int, inFlow bool) bool {
	depth, start := indentation(o.text, next)
	switch {
	case start == len(o.text):
		return false
	case strings.ContainsRune("\r\n", rune(o.text[start])):
		return true
	case inFlow:
		return depth > indent && !strings.ContainsRune(`"}]`, rune(o.text[start]))
	default:
		return depth > indent && indent >= 0
	}
}

func (o *outliner) blockScalar(indent int) {
	o.until(wordEnds)
	o.add(piece{o.until("\n"), comment})
	start := o.pos
	for o.pos < len(o.text) {
		depth, first := indentation(o.text, o.pos+1)
		if depth <= indent && first < len(o.text) && !strings.ContainsRune("\r\n", rune(o.text[first])) {
			break
		}
		o.pos = first
		o.until("\n")
	}
	o.add(piece{span{start, o.pos}, block})
}
