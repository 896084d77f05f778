package fix

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

func fileOf(text string) *source.File {
	return source.NewFile("a.yaml", []byte(text), model.DefaultLimits())
}

// located reads "OP PATH [VALUE]" and locates it in the file's last document, as a report would be.
func located(t testing.TB, file *source.File, spelled string) *model.Edit {
	t.Helper()
	words := append(strings.SplitN(spelled, " ", 3), "")
	path, err := model.ParsePath(words[1])
	documents, fault := file.Documents()
	if err != nil || fault != nil {
		t.Fatal(err, fault)
	}
	at := documents[len(documents)-1].Trace(path)[0]
	return &model.Edit{Op: model.EditOp(words[0]), Path: path, Value: words[2], At: at}
}

func applyAll(t testing.TB, file *source.File, spelled string) (string, Refusals) {
	t.Helper()
	var edits []*model.Edit
	for one := range strings.SplitSeq(spelled, "; ") {
		edits = append(edits, located(t, file, one))
	}
	data, refused := Apply(file, edits, model.DefaultLimits())
	return string(data), refused
}

var examples = []struct{ name, edits, before, after string }{
	{"a line", "remove m.uid", "m:\n  a: 1 # stays\n\n  # above\n  uid: x\n  b: 2\n", "m:\n  a: 1 # stays\n\n  # above\n  b: 2\n"},
	{"a trailing comment stays", "remove rules", "a: 1\nrules: [] # filled in\n", "a: 1\n# filled in\n"},
	{"a null", "remove rules", "rules:\n# next\na: 1\n", "# next\na: 1\n"},
	{"a tagged null", "remove rules", "rules: !!null\na: 1\n", "a: 1\n"},
	{"a tagged null before an anchored key", "remove rules", "rules: !!null\n&k a: 1\n", "&k a: 1\n"},
	{"a nested value", "remove m", "m:\n- f:\n    x: {}\n  t: |\n    # text\n\n# next\nb: 1\n", "\n# next\nb: 1\n"},
	{"a folded plain value", "remove a", "a: one\n  two\nb: 1\n", "b: 1\n"},
	{"quotes inside quotes", "remove a; remove b", "a: 'it''s\n  # so'\nb: \"\\\" #\"\nc: 1\n", "c: 1\n"},
	{"the last line without a break", "remove b", "a: 1\nb: 2", "a: 1"},
	{"the last line after a block string", "remove b", "a: |\n  x\nb: 2", "a: |\n  x\n"},
	{"an item's first key", "remove l[0].a", "l:\n- a: 1\n  b: 2\n", "l:\n- b: 2\n"},
	{"an item's first key before a comment", "remove l[0].a", "l:\n- a: 1\n  # b\n  b: 2\n", "l:\n-\n  # b\n  b: 2\n"},
	{"an item's only key", "remove l[0].a", "l:\n- a: 1\n- 2\n", "l:\n- {}\n- 2\n"},
	{"a mapping's only key", "remove m.a", "m:\n  a: ''\nb: 1\n", "m: {}\nb: 1\n"},
	{"an only key after a comment", "remove m.a", "m: # see:\n  a: ''\n", "m: # see:\n  {}\n"},
	{"every key", "remove m.a; remove m.b; remove m.a", "m:\n  a: 1\n  b: 2\n", "m: {}\n"},
	{"a key and what it holds", "remove m.a; remove m", "m:\n  a: 1\nb: 2\n", "b: 2\n"},
	{"flow, first", "remove m.a", "m: { a: 1, b: 2 }\n", "m: { b: 2 }\n"},
	{"flow, last", "remove m.b", "m: {é: 1, b: [x: 1]} # c\n", "m: {é: 1} # c\n"},
	{"flow with comments", "remove b", "{\n  a: 1, # one,\n  b: 2\n}\n", "{\n  a: 1, # one,\n}\n"},
	{"JSON, middle", "remove b", "{\n\t\"a\": 1,\n\t\"b\": {\n\t},\n\t\"c\": 3\n}", "{\n\t\"a\": 1,\n\t\"c\": 3\n}"},
	{"JSON, last", "remove b", "{\n  \"a\": \"x #y\",\n  \"b\": null\n}\n", "{\n  \"a\": \"x #y\"\n}\n"},
	{"a later document", "remove a", "a: 1\n---\n---\na: 1\nb: 2\n...\n", "a: 1\n---\n---\nb: 2\n...\n"},
	{"beside anchors", "remove m.b", "m: &unused\n  a: &x 1\n  b: *x\nc: *x\n", "m: &unused\n  a: &x 1\nc: *x\n"},

	{"respell, plain", "replace l[1] new", "l: [a, old] # c\n", "l: [a, new] # c\n"},
	{"respell, quoted", "replace l[0] it's; replace l[1] new", "l:\n- 'a'\n- &x \"b\"\n", "l:\n- 'it''s'\n- &x \"new\"\n"},
	{"a value that needs quotes", "replace a yes", "a: x\n", "a: \"yes\"\n"},
	{"respelling leaves nothing to append", "append l new; replace l[0] new", "l: [old]\n", "l: [new]\n"},

	{"a block list", "append l new", "l:\n  - 'a' # c\nb: 1\n", "l:\n  - 'a' # c\n  - 'new'\nb: 1\n"},
	{"a block list without a final break", "append l new", "l:\n- a", "l:\n- a\n- new"},
	{"a flow list", "append l new", "l: [ a ]\n", "l: [ a, new ]\n"},
	{"a flow list on lines", "append l new", "l: [\n  a, # c\n]\n", "l: [\n  a, # c\n  new,\n]\n"},
	{"an empty list", "append l new", "l: []\n", "l: [new]\n"},
	{"an omitted list", "append l new", "l: # c\nb: 1\n", "l: [new] # c\nb: 1\n"},
	{"a null list", "append l new", `{"l": null}`, `{"l": ["new"]}`},
	{"a new key", "append l new; append l new", "r:\n  - a\n  # - b\n\n", "r:\n  - a\n  # - b\nl: [new]\n\n"},
	{"a new key with two values", "append l a; append l b", "r: 1\n", "r: 1\nl: [a, b]\n"},
	{"a new nested key", "append spec.l new", "spec:\n  a: 1\n# status\nb: 1\n", "spec:\n  a: 1\n  l: [new]\n# status\nb: 1\n"},
	{"a new key after a block string", "append l new", "p: |\n  x\n", "p: |\n  x\nl: [new]\n"},
	{"a new key before an open string", "append l new", "a: 1\np:\n- |\n  x", "a: 1\nl: [new]\np:\n- |\n  x"},
	{"a new key in JSON", "append l new", "{\n  \"a\": 1\n}\n", "{\n  \"a\": 1,\n  \"l\": [\"new\"]\n}\n"},
	{"a new key in an empty mapping", "append spec.l new", "spec: {}\n", "spec: {\"l\": [\"new\"]}\n"},
}

func TestOnlyTheBytesConcernedChange(t *testing.T) {
	for _, example := range examples {
		for _, saving := range savings {
			t.Run(example.name+"/"+saving.name, func(t *testing.T) {
				got, refused := applyAll(t, fileOf(saving.save(example.before)), example.edits)
				if want := saving.save(example.after); got != want || len(refused) > 0 {
					t.Errorf("got %q, want %q; refused %v", got, want, refused)
				}
			})
		}
	}
}

func TestUnsafeEditsAreRefused(t *testing.T) {
	for _, test := range []struct {
		name, edit, text string
		want             error
	}{
		{"ytt", "remove a", "#@ load(\"@ytt:data\", \"data\")\n---\na: #@ data.values.a\nb: 1\n", errTemplate},
		{"Helm", "remove a", "a: '{{ .Values.ca }}'\nb: 1\n", errTemplate},
		{"a variable", "remove a", "a: ${CA:=}\nb: 1\n", errTemplate},
		{"SOPS", "remove a", "a: 1\nsops: {mac: x}\n", errEncrypted},
		{"half a UTF-16 pair", "remove a", "\xff\xfea\x00:\x00 \x00\x00\xd8x\x00", errEncoding},
		{"an anchor in use", "remove a", "a: [&x 1]\nb: *x\n", errShared},
		{"below an anchor in use", "remove m.a", "m: &x {a: 1}\nn: *x\n", errShared},
		{"a merged key", "remove n.a", "m: &x {a: 1}\nn: {<<: *x}\n", errShared},
		{"an aliased list", "append l new", "m: &x [a]\nl: *x\n", errShared},
		{"a key that hides a merged one", "remove n.a", "m: &x {a: 1}\nn: {<<: *x, a: 2}\n", errLayout},
		{"an absent key", "remove m.b", "m: {a: 1}\n", errIndirect},
		{"an absent parent", "append spec.l new", "a: 1\n", errIndirect},
		{"a scalar for a list", "append l new", "l: a\n", errShape},
		{"a list for a scalar", "replace l new", "l: [a]\n", errShape},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, refused := applyAll(t, fileOf(test.text), test.edit)
			if got != test.text || len(refused) != 1 {
				t.Fatalf("got %q; refused %v", got, refused)
			}
			for _, err := range refused {
				if !errors.Is(err, test.want) {
					t.Errorf("refused because %v, want %v", err, test.want)
				}
			}
		})
	}
}

func TestOneRefusalLeavesTheOtherEdits(t *testing.T) {
	got, refused := applyAll(t, fileOf("m: &x {a: 1}\nn: {<<: *x, a: 2}\nuid: 1\n"), "remove n.a; remove uid")
	if want := "m: &x {a: 1}\nn: {<<: *x, a: 2}\n"; got != want || len(refused) != 1 {
		t.Errorf("got %q, want %q; refused %v", got, want, refused)
	}
}

func TestThePositionDecidesNotTheRenderedPath(t *testing.T) {
	file := fileOf("items:\n- kind: A\n  hooks:\n  - {name: third, ca: ''}\n- op: add\n  path: /hooks/0/ca\n")
	inPatch, inJSONPatch := located(t, file, "remove items[0].hooks[0].ca"), located(t, file, "remove items[1].path")
	inPatch.Path, inJSONPatch.Path = model.Path{"hooks", 2, "ca"}, model.Path{"hooks", 0, "ca"}
	inItem := &model.Edit{Op: model.Append, Path: model.Path{"l"}, Value: "new"}
	inItem.At.Position = model.Position{Line: 2, Column: 3}

	got, refused := Apply(file, []*model.Edit{inPatch, inJSONPatch, inItem}, model.DefaultLimits())
	want := "items:\n- kind: A\n  hooks:\n  - {name: third}\n  l: [new]\n- op: add\n  path: /hooks/0/ca\n"
	if string(got) != want || !errors.Is(refused[inJSONPatch], errIndirect) {
		t.Errorf("got %q, want %q; refused %v", got, want, refused)
	}
}

func BenchmarkExportedFile(b *testing.B) {
	var text strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&text, "---\nkind: A\nmetadata:\n  name: a%d\n  uid: x\n  resourceVersion: '1'\n", i)
	}
	file := fileOf(text.String())
	documents, _ := file.Documents()
	var edits []*model.Edit
	for _, document := range documents {
		for _, path := range []model.Path{{"metadata", "uid"}, {"metadata", "resourceVersion"}} {
			edits = append(edits, &model.Edit{Op: model.Remove, Path: path, At: document.Trace(path)[0]})
		}
	}
	for b.Loop() {
		if _, refused := Apply(file, edits, model.DefaultLimits()); len(refused) > 0 {
			b.Fatal(refused)
		}
	}
}
