package fix

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// author writes random documents, in which every key and comment is unique.
type author struct {
	*rand.Rand
	serial int
}

func (a *author) name(prefix string) string {
	a.serial++
	return fmt.Sprint(prefix, a.serial)
}

func (a *author) node(depth int, flow bool) *yaml.Node {
	if depth > 0 && a.IntN(4) < depth {
		values := []string{"plain", "two words", "a #b", "é: ü", "it's \"so\"", "[", "", "one\ntwo"}
		if !flow {
			// In flow style the library writes this with its closing quote unindented, which is not YAML.
			values = append(values, "one\ntwo\n")
		}
		styles := []yaml.Style{0, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle}
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: values[a.IntN(len(values))], Style: styles[a.IntN(len(styles))]}
	}
	node := &yaml.Node{Kind: yaml.MappingNode}
	if depth > 0 && a.IntN(3) == 0 {
		node.Kind = yaml.SequenceNode
	}
	if flow = flow || a.IntN(5) == 0; flow {
		node.Style = yaml.FlowStyle
	}
	for range 1 + a.IntN(3) {
		if node.Kind == yaml.MappingNode {
			key := &yaml.Node{Kind: yaml.ScalarNode, Value: a.name("k")}
			if !flow && a.IntN(4) == 0 {
				key.HeadComment = a.name("# note")
			}
			node.Content = append(node.Content, key)
		}
		node.Content = append(node.Content, a.node(depth+1, flow))
	}
	return node
}

func (a *author) document(t *testing.T, asJSON bool) string {
	text, err := yaml.Marshal(a.node(0, false))
	if asJSON && err == nil {
		text, err = json.MarshalIndent(valueOf(t, string(text)), "", "\t")
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func valueOf(t *testing.T, text string) any {
	t.Helper()
	documents, fault := fileOf(text).Documents()
	if fault != nil || len(documents) != 1 {
		t.Fatalf("%q is not one document: %v", text, fault)
	}
	return documents[0].Value
}

// possibleEdits lists every edit that makes sense at or below path.
func possibleEdits(document *source.Document, node *yaml.Node, path model.Path) []*model.Edit {
	edit := func(op model.EditOp, path model.Path) *model.Edit {
		return &model.Edit{Op: op, Path: path, Value: "new", At: document.Trace(path)[0]}
	}
	var edits []*model.Edit
	switch node.Kind {
	case yaml.MappingNode:
		edits = append(edits, edit(model.Append, path.Join("added")))
		for pair := range slices.Chunk(node.Content, 2) {
			edits = append(edits, edit(model.Remove, path.Join(pair[0].Value)))
			edits = append(edits, possibleEdits(document, pair[1], path.Join(pair[0].Value))...)
		}
	case yaml.SequenceNode:
		edits = append(edits, edit(model.Append, path))
		for i, item := range node.Content {
			edits = append(edits, possibleEdits(document, item, path.Join(i))...)
		}
	default:
		if !isBlockScalar(node) {
			edits = append(edits, edit(model.Replace, path))
		}
	}
	return edits
}

// removedNotes returns the comments that lie inside the value that an edit removes.
func removedNotes(document *source.Document, edit *model.Edit, text string) []string {
	if edit.Op != model.Remove {
		return nil
	}
	key, value, _ := document.Find(edit.Path)
	last := key.Line
	walk(value, func(node *yaml.Node) { last = max(last, node.Line) })
	return note.FindAllString(strings.Join(source.Lines(text)[key.Line:last], "\n"), -1)
}

var note = regexp.MustCompile(`# note\d+`)

func TestEveryEditOfARandomDocumentIsMadeAndKeepsTheRest(t *testing.T) {
	a := &author{Rand: rand.New(rand.NewPCG(1, 2))}
	for i := range 90 {
		asJSON, saving := i%5 == 0, savings[i%len(savings)]
		text := a.document(t, asJSON)
		file := fileOf(saving.save(text))
		documents, _ := file.Documents()
		for _, edit := range possibleEdits(documents[0], documents[0].Node, nil) {
			data, refused := Apply(file, []*model.Edit{edit}, model.DefaultLimits())
			got := strings.Join(source.Lines(source.Decode(data)), "\n")
			gone := removedNotes(documents[0], edit, text)
			notes := slices.DeleteFunc(note.FindAllString(text, -1), func(n string) bool { return slices.Contains(gone, n) })
			fault := ""
			switch {
			case len(refused) > 0:
				fault = refused[edit].Error()
			case !reflect.DeepEqual(valueOf(t, got), change{edit: edit, path: edit.Path}.applyTo(documents[0].Value)):
				fault = "the value is wrong"
			case !slices.Equal(note.FindAllString(got, -1), notes):
				fault = "the comments changed"
			case asJSON && !json.Valid([]byte(got)):
				fault = "it is no longer JSON"
			case saving.save(got) != string(data):
				fault = "it is no longer saved as " + saving.name
			}
			if fault != "" {
				t.Fatalf("%s %s: %s\n%s\nbecame\n%s", edit.Op, edit.Path, fault, text, got)
			}
		}
	}
}

// FuzzApply makes any set of edits at once. Whatever the input, the result must parse into as many
// documents, and be the input itself if every edit was refused.
func FuzzApply(f *testing.F) {
	for _, example := range examples {
		f.Add(example.before, uint64(0x5555_5555_5555_5555))
	}
	f.Add("? a\n: b\n? c\nd: [e: f, {g}]\n", ^uint64(0))
	f.Fuzz(func(t *testing.T, text string, chosen uint64) {
		file := fileOf(text)
		documents, fault := file.Documents()
		if fault != nil || len(documents) == 0 {
			return
		}
		var edits []*model.Edit
		for i, edit := range possibleEdits(documents[0], documents[0].Node, nil) {
			if chosen>>i&1 == 1 {
				edits = append(edits, edit)
			}
		}
		data, refused := Apply(file, edits, model.DefaultLimits())
		after, fault := fileOf(string(data)).Documents()
		if fault != nil || len(after) != len(documents) || len(refused) == len(edits) && string(data) != text {
			t.Errorf("%q became %q: %v", text, data, fault)
		}
	})
}
