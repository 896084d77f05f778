package helm

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"
	"unicode"
	"unicode/utf8"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/kprov-lint/kprov-lint/engine/internal/render/gotemplate"
)

// Tracing renders a chart again with a marked twin of every template. A twin prints a mark before
// each line of its text and each action. It calls another twin only where the result goes straight
// to the output, at most indented or trimmed. Everywhere else it calls the original, so no mark
// reaches a checksum, a comparison or fromYaml, and the output is the same once the marks are taken out.
const (
	twinPrefix = "traced:"
	// markEdge surrounds a mark's number. YAML allows it nowhere.
	markEdge = "\x00"

	isRenderingFunction = "kprovIsRendering"
	trimFunction        = "kprovTrim"
)

// traceChart runs in a worker.
func traceChart(sent request) ([]trace, error) {
	in, err := load(sent)
	if err != nil {
		return nil, err
	}
	marks := &marker{}
	in.editTemplates(marks.instrument)
	texts, _ := in.execute(template.FuncMap{isRenderingFunction: isRendering, trimFunction: trimAroundMarks})
	var traces []trace
	for name, text := range texts {
		traces = append(traces, marks.extract(name, text))
	}
	return traces, nil
}

// isRendering tells the engine's own run of a template from an include of it.
func isRendering(name string, dot any) bool {
	scope, _ := dot.(common.Values)
	current, _ := scope["Template"].(common.Values)
	return current["Name"] == name
}

var outerSpace = regexp.MustCompile(`^(\s|\x00\d+\x00)+|(\s|\x00\d+\x00)+$`)

func trimAroundMarks(text string) string {
	return outerSpace.ReplaceAllStringFunc(text, func(edge string) string { return strings.Join(strings.Fields(edge), "") })
}

// marker numbers the marks of one render.
type marker struct {
	spans []span

	// The template that is being instrumented, and the offset at which each of its lines starts.
	file       *common.File
	lineStarts []int
}

func (m *marker) instrument(name string, file *common.File) {
	trees := map[string]*parse.Tree{}
	top := parse.New(name)
	top.Mode = parse.SkipFuncCheck
	if _, err := top.Parse(string(file.Data), "", "", trees); err != nil {
		return
	}
	m.file, m.lineStarts = file, lineStarts(string(file.Data))
	var rewritten strings.Builder
	for _, defined := range slices.Sorted(maps.Keys(trees)) {
		original, twin := trees[defined].Root, trees[defined].Root.CopyList()
		m.markList(twin)
		fmt.Fprintf(&rewritten, "{{define %q}}%s{{end}}", twinPrefix+defined, spell(twin))
		if defined == name {
			fmt.Fprintf(&rewritten, "{{if %s %q .}}{{template %q .}}{{else}}%s{{end}}", isRenderingFunction, name, twinPrefix+name, spell(original))
		} else {
			fmt.Fprintf(&rewritten, "{{define %q}}%s{{end}}", defined, spell(original))
		}
	}
	file.Data = []byte(rewritten.String())
}

// spell turns a parsed template back into text. Trimming may have left a brace of the text against
// an action's, so an empty action is put between them.
func spell(list *parse.ListNode) string {
	gotemplate.EachList(list, func(list *parse.ListNode) {
		for _, node := range list.Nodes {
			if text, isText := node.(*parse.TextNode); isText && strings.HasSuffix(string(text.Text), "{") {
				text.Text = append(text.Text, ` {{- ""}}`...)
			}
		}
	})
	return list.String()
}

func (m *marker) markList(root *parse.ListNode) {
	gotemplate.EachList(root, func(list *parse.ListNode) {
		var marked []parse.Node
		for _, node := range list.Nodes {
			switch node := node.(type) {
			case *parse.TextNode:
				node.Text = m.markLines(string(node.Text), int(node.Pos))
			case *parse.TemplateNode:
				node.Name = twinPrefix + node.Name
			case *parse.ActionNode:
				if len(node.Pipe.Decl) == 0 {
					marked = append(marked, &parse.TextNode{Text: []byte(m.mark(m.actionStart(node), false))})
					callTwin(node.Pipe)
				}
			}
			marked = append(marked, node)
		}
		list.Nodes = marked
	})
}

func (m *marker) actionStart(action *parse.ActionNode) int {
	return max(bytes.LastIndex(m.file.Data[:action.Pos], []byte("{{")), 0)
}

func (m *marker) markLines(text string, offset int) []byte {
	var marked []byte
	for line := range strings.Lines(text) {
		words := strings.TrimLeftFunc(line, unicode.IsSpace)
		indent := len(line) - len(words)
		marked = append(marked, line[:indent]...)
		if words != "" {
			marked = append(marked, m.mark(offset+indent, true)+words...)
		}
		offset += len(line)
	}
	return marked
}

func (m *marker) mark(offset int, literal bool) string {
	line, _ := slices.BinarySearch(m.lineStarts, offset+1)
	column := utf8.RuneCount(m.file.Data[m.lineStarts[line-1]:offset]) + 1
	m.spans = append(m.spans, span{From: place{indexAt(m.file.ModTime), line, column}, Literal: literal})
	return markEdge + strconv.Itoa(len(m.spans)-1) + markEdge
}

// callTwin redirects the include whose result a pipeline only lays out, if there is one.
func callTwin(pipe *parse.PipeNode) {
	for i, command := range slices.Backward(pipe.Cmds) {
		function, _ := command.Args[0].(*parse.IdentifierNode)
		switch {
		case function == nil && len(command.Args) == 1, isLayout(function):
			if function != nil && function.Ident == "trim" {
				function.Ident = trimFunction
			}
			if inner, isPipe := command.Args[len(command.Args)-1].(*parse.PipeNode); isPipe && i == 0 {
				callTwin(inner)
			}
		case function != nil && function.Ident == "include" && len(command.Args) > 1:
			prefix := &parse.StringNode{Quoted: strconv.Quote(twinPrefix)}
			prefixed := &parse.CommandNode{Args: []parse.Node{parse.NewIdentifier("print"), prefix, command.Args[1]}}
			command.Args[1] = &parse.PipeNode{Cmds: []*parse.CommandNode{prefixed}}
			return
		default:
			return
		}
	}
}

func isLayout(function *parse.IdentifierNode) bool {
	return function != nil && slices.Contains([]string{"indent", "nindent", "trim"}, function.Ident)
}

// extract takes the marks out of a rendered text.
func (m *marker) extract(name, marked string) trace {
	result := trace{Template: name}
	var text strings.Builder
	for i, piece := range strings.Split(marked, markEdge) {
		if i%2 == 0 {
			text.WriteString(piece)
		} else if number, err := strconv.Atoi(piece); err == nil && number >= 0 && number < len(m.spans) {
			next := m.spans[number]
			next.Offset = text.Len()
			result.Spans = append(result.Spans, next)
		}
	}
	result.Text = text.String()
	return result
}

func lineStarts(text string) []int {
	starts := []int{0}
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return starts
}
