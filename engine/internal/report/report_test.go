package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

func at(file string, line, column int) model.Position {
	return model.Position{File: file, Line: line, Column: column}
}

func newRun(files map[string]string, findings ...model.Finding) Run {
	return Run{
		Findings:       findings,
		Summary:        model.Summary{Units: 2, Objects: 4, Errors: 1},
		Rules:          []model.Rule{{Name: "fight/replicas", Title: "Git & an autoscaler", Severity: model.Error, Page: "# fight/replicas\n\nBoth set\nthem.\n\n## More\n"}},
		Version:        "1.2.3",
		Text:           func(file string) string { return files[file] },
		FromWorkingDir: func(file string) string { return "../" + file },
		FromGitTop:     func(file string) string { return "k8s/" + file },
	}
}

func replicasRun() Run {
	return newRun(map[string]string{"web.yaml": "spec:\r\n  replicas: 2\r\n", "my hpa.yaml": "spec:\n  scaleTargetRef:\n"}, model.Finding{
		Rule: "fight/replicas", Severity: model.Error, Message: "Flux will reset the replicas", Label: "Git holds it at 2",
		Help: "remove spec.replicas", Position: at("web.yaml", 2, 3), Field: "spec.replicas", Fingerprint: "abc",
		Related:     []model.Related{{Position: at("my hpa.yaml", 2, 3), Message: "scales it"}},
		Occurrences: []model.Occurrence{{Unit: "dev", Kind: "Deployment", Name: "web"}, {Unit: "prod", Kind: "Deployment", Name: "web"}},
	})
}

func many(count int, rule string, severity model.Severity) []model.Finding {
	findings := make([]model.Finding, count)
	for i := range findings {
		findings[i] = model.Finding{Rule: rule, Severity: severity, Message: fmt.Sprint("number ", i), Position: at("a.yaml", i+1, 1)}
	}
	return findings
}

func write(t *testing.T, format string, run Run) string {
	t.Helper()
	var output strings.Builder
	if err := Write(&output, format, run); err != nil {
		t.Fatal(err)
	}
	return output.String()
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func expectWithin(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("got\n%s\nwithout\n%s", clip(got, 5000), want)
		}
	}
}

func TestWriteRefusesAnUnknownFormat(t *testing.T) {
	if err := Write(io.Discard, "xml", Run{}); err == nil || !strings.Contains(err.Error(), "sarif") {
		t.Errorf("got %v", err)
	}
}

func TestManifestTextStaysText(t *testing.T) {
	const odd = "a\n::warning::forged\r  ::warning::forged ##[warning]forged #\u200b#[warning] \x1b[31m \u009b31m \u202e \u2028"
	run := newRun(map[string]string{odd: strings.NewReplacer("\n", "", "\r", "").Replace(odd)}, model.Finding{
		Rule: "fight/replicas", Severity: model.Error, Message: odd, Label: odd, Help: odd, Position: at(odd, 1, 1), Field: odd,
		Related:     []model.Related{{Position: at(odd, 1, 2), Message: odd}, {Position: at(odd, 1, 1), Message: odd}},
		Occurrences: []model.Occurrence{{Unit: odd}, {Unit: "::warning::forged"}},
	})
	acts := regexp.MustCompile(`(?m)^\s*::warning|##\[|[\r\x1b\x{9b}\x{200b}\x{202e}\x{2028}]`)
	for _, format := range Formats() {
		for _, run.All = range []bool{false, true} {
			if output := write(t, format, run); acts.MatchString(output) || !strings.Contains(output, "forged") {
				t.Errorf("%s has %q:\n%s", format, acts.FindString(output), output)
			}
		}
	}
}

func TestNoFormatShowsASecret(t *testing.T) {
	run := newRun(map[string]string{"a.yaml": "kind: Secret\ndata:\n  password: swordfish\n"}, model.Finding{
		Rule: "custom/a", Severity: model.Error, Position: at("a.yaml", 3, 3),
		Related: []model.Related{{Position: at("a.yaml", 3, 13)}},
	})
	for _, format := range Formats() {
		if output := write(t, format, run); strings.Contains(output, "swordfish") {
			t.Errorf("%s:\n%s", format, output)
		}
	}
	expectWithin(t, write(t, "text", run), "password: ••••••••")
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		`déjà 日本 \n`:    `déjà 日本 \n`,
		"a\tb\n\x1b[0m": `a\tb\n\x1b[0m`,
		" ::error::a":   ` \::error::a`,
		"a::b ##[c]":    `a::b ##\[c]`,
		"a\u202eb\xff":  "a\\u202eb\ufffd",
	} {
		expect(t, Printable(text), want)
	}
}
