package secret

import "strings"

const (
	wordEnds = " \t\r\n,]}"
	tabWidth = 8
)

// indentation returns the depth of the line that starts at pos, and where its content starts.
func indentation(text string, pos int) (depth, start int) {
	for ; pos < len(text) && (text[pos] == ' ' || text[pos] == '\t'); pos++ {
		if text[pos] == '\t' {
			depth += tabWidth - 1
		}
		depth++
	}
	return depth, pos
}

func (o *outliner) at(characters string) bool {
	return o.pos < len(o.text) && strings.IndexByte(characters, o.text[o.pos]) >= 0
}

func (o *outliner) atLineEnd() bool { return o.pos >= len(o.text) || o.text[o.pos] == '\n' }

// atWord reports whether word is at the cursor, with white space or nothing after it.
func (o *outliner) atWord(word string) bool {
	rest, found := strings.CutPrefix(o.text[o.pos:], word)
	return found && (rest == "" || strings.IndexByte(" \t\r\n", rest[0]) >= 0)
}

func (o *outliner) atBlockHeader() bool {
	if !o.at("|>") {
		return false
	}
	header := *o
	for header.pos++; header.pos < o.pos+3 && header.at("+-123456789"); {
		header.pos++
	}
	return header.atWord("")
}

func (o *outliner) skipBlanks() {
	for o.at(" \t\r") {
		o.pos++
	}
}

func (o *outliner) until(ends string) span {
	start := o.pos
	for o.pos < len(o.text) && !o.at(ends) {
		o.pos++
	}
	return span{start, o.pos}
}

func (o *outliner) plain(inFlow, isKey bool) span {
	start, end := o.pos, o.pos
	for !o.atLineEnd() {
		if inFlow && o.at(",]}") || isKey && o.atWord(":") || o.pos > end && o.at("#") {
			break
		}
		if !o.at(" \t\r") {
			end = o.pos + 1
		}
		o.pos++
	}
	return span{start, end}
}

// quoted reads a quoted scalar. At a line break, continues is asked about the next line.
func (o *outliner) quoted(continues func(next int) bool) piece {
	quote := o.text[o.pos]
	read := piece{span{start: o.pos + 1}, singleQuoted}
	if quote == '"' {
		read.style = doubleQuoted
	}
	for o.pos++; o.pos < len(o.text); o.pos++ {
		rest := o.text[o.pos:]
		switch {
		case quote == '"' && rest[0] == '\\' && len(rest) > 1, quote == '\'' && strings.HasPrefix(rest, "''"):
			o.pos++
		case rest[0] == quote:
			read.end = o.pos
			o.pos++
			return read
		case rest[0] == '\n' && !continues(o.pos+1):
			read.end = o.pos
			return read
		}
	}
	read.end = o.pos
	return read
}

// unescape decodes enough of a double-quoted scalar to outline it. offsets gives the place in text
// of each decoded byte, and of the end.
func unescape(text string) (decoded string, offsets []int) {
	var bytes []byte
	for pos := 0; pos < len(text); {
		start, character := pos, text[pos]
		escaped := character == '\\' && pos+1 < len(text)
		if escaped {
			pos++
			character = text[pos]
		}
		pos++
		switch {
		case character == '\r' || character == '\n':
			pos = len(text) - len(strings.TrimLeft(text[pos:], " \t\r\n"))
			if escaped {
				continue
			}
			character = ' '
		case escaped && character == 'n':
			character = '\n'
		case escaped && (character == 't' || character == 'r'):
			character = ' '
		}
		bytes, offsets = append(bytes, character), append(offsets, start)
	}
	return string(bytes), append(offsets, len(text))
}
