package fix

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

// savings are the ways in which editors save the same text.
var savings = []struct {
	name string
	save func(string) string
}{
	{"LF", func(text string) string { return text }},
	{"CRLF", crlf},
	{"CR", strings.NewReplacer("\n", "\r").Replace},
	{"BOM", func(text string) string { return "\uFEFF" + text }},
	{"UTF-16LE", func(text string) string { return wide(binary.LittleEndian, crlf(text)) }},
	{"UTF-16BE", func(text string) string { return wide(binary.BigEndian, text) }},
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func wide(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestDiffShowsTheContextSafely(t *testing.T) {
	same := savings[0].save
	for _, test := range []struct {
		name, context, want string
		save                func(string) string
		exact               bool
	}{
		{"line ends and tabs", "a:\t1\n", "--- a/a.yaml\n+++ b/a.yaml\n@@ -1,2 +1 @@\n a:\t1\r\n-type: x\r\n", crlf, true},
		{"a byte order mark", "\uFEFFa: 1\n", " \uFEFFa: 1\n-type: x\n", same, true},
		{"UTF-16", "a: 1\n", " a: 1\n-type: x\n", func(text string) string { return wide(binary.BigEndian, text) }, false},
		{"a workflow command", "a: |\n  ::error::x\n", `\::error::x`, same, false},
		{"a secret", "kind: Secret\napiVersion: v1\nstringData: {key: hunter2}\n", "-type: x\n", same, false},
		{"a secret further off", "kind: Secret\napiVersion: v1\nstringData: {key: hunter2}\n\n\n\n", "-type: x\n", same, true},
	} {
		got, exact := Diff("a.yaml", []byte(test.save(test.context+"type: x\n")), []byte(test.save(test.context)))
		if !strings.Contains(got, test.want) || strings.Contains(got, "hunter2") || exact != test.exact {
			t.Errorf("%s: got %q, %v; want %q, %v", test.name, got, exact, test.want, test.exact)
		}
	}
}

func TestSaveKeepsTheModeAndLeavesNothingElse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.yaml")
	if err := os.WriteFile(path, []byte("old"), 0o750); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(path)
	if err := Save(path, []byte("old"), []byte("new")); err != nil {
		t.Fatal(err)
	}
	if err := Save(path, []byte("old"), []byte("stale")); err == nil {
		t.Error("a file that changed in the meantime was overwritten")
	}
	after, _ := os.Stat(path)
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(content) != "new" || after.Mode() != before.Mode() || len(entries) != 1 {
		t.Errorf("got %q with mode %v among %v", content, after.Mode(), entries)
	}
}
