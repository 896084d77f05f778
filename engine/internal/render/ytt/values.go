package ytt

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

func valuesFile(file *source.File) requestFile {
	values := requestFile{Name: "values", Role: plainValues, Content: withoutSOPS(file)}
	if file.Path != "" {
		values.Name = path.Base(file.Path)
	}
	if isAnnotated(file.Text()) {
		values.Role = annotatedValues
	}
	return values
}

func isEncrypted(file *source.File) bool { return strings.Contains(file.Text(), "ENC[AES256_GCM,") }

// hasEncryptedValues reports whether the templates may be handed ciphertext.
func (t *Template) hasEncryptedValues() bool {
	return slices.ContainsFunc(t.Values, isEncrypted) || slices.ContainsFunc(t.Files, func(file source.Named) bool {
		return isEncrypted(file.File) && !strings.Contains(file.Text(), "apiVersion")
	})
}

// withoutSOPS blanks the sops key, which decryption removes and a schema would refuse. The other
// lines stay where they are, so that errors point at them.
func withoutSOPS(file *source.File) []byte {
	lines := source.Lines(file.Text())
	if isEncrypted(file) {
		documents, _ := file.Documents()
		for _, document := range documents {
			key, _, depth := document.Find([]any{"sops"})
			switch {
			case depth == 0:
			case document.Node.Style&yaml.FlowStyle == 0:
				blankEntry(lines[key.Line-1:])
			default:
				// What was decoded from YAML always encodes.
				encoded, _ := json.Marshal(document.Manifest().Without("sops"))
				return encoded
			}
		}
	}
	return []byte(strings.Join(lines, "\n"))
}

// blankEntry empties the first line and the indented lines that follow it.
func blankEntry(lines []string) {
	lines[0] = ""
	for i := 0; i < len(lines) && (lines[i] == "" || lines[i][0] == ' '); i++ {
		lines[i] = ""
	}
}
