package ytt

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

const setElsewhere = "set by a ytt overlay or function"

var literalHeader = lazyPattern(`[:-] +\|[+-]?\s*(#.*)?$`)

// origin traces the fields of one rendered object to lines of the templates.
type origin struct {
	outline  outline
	manifest model.Manifest
	files    []*source.File
}

// Trace implements model.Origin.
func (o *origin) Trace(field model.Path) []model.Step {
	home := o.home()
	own, last := home, home
	ownDepth, lastDepth := 0, 0
	entry := &o.outline
	for i := 0; i < len(field) && entry != nil; i++ {
		if entry = entry.child(field[i]); entry != nil && entry.Line > 0 {
			last, lastDepth = entry, i+1
			if entry.File == home.File {
				own, ownDepth = entry, i+1
			}
		}
	}
	first := o.step(own, ownDepth == len(field))
	first.Action = model.Declared
	if name := o.manifest.Name(); name != "" {
		first.Subject = o.manifest.Kind() + "/" + name
	}
	if entry == nil || last == own {
		return []model.Step{first}
	}
	if replaced, found := o.replaced(home, field); found {
		first.Position, first.Exact = replaced.Position, true
	}
	second := o.step(last, lastDepth == len(field))
	second.Action = setElsewhere
	return []model.Step{first, second}
}

// home returns the entry that stands for the whole object: its first key that a file spells out.
func (o *origin) home() *outline {
	for i, child := range o.outline.Children {
		if child.Line > 0 {
			return &o.outline.Children[i]
		}
	}
	return &outline{File: o.outline.File, Line: max(o.outline.Line, 1)}
}

// replaced finds the field in the object's own template: ytt forgets that line once an overlay sets it.
func (o *origin) replaced(home *outline, field model.Path) (model.Step, bool) {
	documents, _ := o.files[home.File].Documents()
	index := sort.Search(len(documents), func(i int) bool { return documents[i].Node.Line >= home.Line })
	if index == len(documents) || documents[index].Node.Line != home.Line {
		return model.Step{}, false
	}
	step := documents[index].Trace(field)[0]
	return step, step.Exact
}

// step adds the column, which ytt does not record, from the text of the line.
func (o *origin) step(entry *outline, exact bool) model.Step {
	file := o.files[entry.File]
	line := file.Line(entry.Line)
	step := model.Step{Position: file.Locate(entry.Line, column(line, entry.Key)), Exact: exact}
	if exact && literalHeader().MatchString(line) {
		indent := blockIndent(file, entry.Line)
		step.Inside = func(line, column int) model.Position { return file.Locate(entry.Line+line, indent+column) }
	}
	return step
}

// column finds a key on its line, or else where the line's content starts.
func column(line, key string) int {
	start := len(line) - len(strings.TrimLeft(line, " -"))
	if start == len(line) {
		return indentOf(line) + 1
	}
	for at := start; key != "" && at < len(line); at++ {
		if at > start && !strings.ContainsRune(" {,", rune(line[at-1])) {
			continue
		}
		rest, found := strings.CutPrefix(strings.TrimLeft(line[at:], `"'`), key)
		if found && strings.HasPrefix(strings.TrimLeft(rest, `"' `), ":") {
			return utf8.RuneCountInString(line[:at]) + 1
		}
	}
	return start + 1
}

// blockIndent returns the indentation of the literal block that starts below a line.
func blockIndent(file *source.File, header int) int {
	const mostBlankLines = 100
	for number := header + 1; number <= header+mostBlankLines; number++ {
		if line := file.Line(number); strings.TrimSpace(line) != "" {
			return indentOf(line)
		}
	}
	return 0
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
