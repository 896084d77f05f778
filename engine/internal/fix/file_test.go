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

func TestDiff(t *testing.T) {
	const header = "--- a/app/a.yaml\n+++ b/app/a.yaml\n@@ -1,2 +1 @@\n"
	for _, test := range []struct{ name, before, after, want string }{
		{"line ends stay", "a: 1\r\nb: 2\r\n", "a: 1\r\n", header + " a: 1\r\n-b: 2\r\n"},
		{"UTF-16 is readable", wide(binary.LittleEndian, "a: 1\nb: 2\n"), wide(binary.LittleEndian, "a: 1\n"), header + " a: 1\n-b: 2\n"},
		{"no change", "a: 1\n", "a: 1\n", ""},
	} {
		if got := Diff("app/a.yaml", []byte(test.before), []byte(test.after)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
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
