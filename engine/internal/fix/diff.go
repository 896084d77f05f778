package fix

import (
	"bytes"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kprov-lint/kprov-lint/engine/internal/report"
	"github.com/kprov-lint/kprov-lint/engine/internal/secret"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

const byteOrderMark = "\uFEFF"

// Diff returns a unified diff that is safe to print. It is exact, so that git apply takes it,
// unless a secret or a control sequence had to be hidden or the file is in UTF-16.
func Diff(name string, before, after []byte) (diff string, exact bool) {
	shown := func(data []byte) string {
		text := secret.MaskText(name, source.Decode(data))
		if bytes.HasPrefix(data, []byte(byteOrderMark)) {
			return byteOrderMark + text
		}
		return text
	}
	from, to := report.Printable("a/"+name), report.Printable("b/"+name)
	diff = harmless(udiff.Unified(from, to, shown(before), shown(after)))
	return diff, diff == udiff.Unified("a/"+name, "b/"+name, string(before), string(after))
}

// harmless spells out the lines that a terminal or a CI runner would act on.
func harmless(diff string) string {
	ordinary := strings.NewReplacer("\t", " ", byteOrderMark, "")
	lines := strings.Split(diff, "\n")
	for i, line := range lines {
		if plain := ordinary.Replace(strings.TrimSuffix(line, "\r")); report.Printable(plain) != plain {
			lines[i] = report.Printable(line)
		}
	}
	return strings.Join(lines, "\n")
}
