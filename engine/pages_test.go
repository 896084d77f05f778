package engine

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/rules"
)

// TestPages lints the examples on each rule's page, so that they cannot rot.
func TestPages(t *testing.T) {
	pages, err := fs.Glob(rules.Files, "*/*/README.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	for _, name := range pages {
		page, err := rules.Files.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for heading, wanted := range map[string]bool{"Avoid": true, "Prefer": false} {
			rule := path.Dir(name)
			t.Run(rule+"/"+heading, func(t *testing.T) {
				t.Parallel()
				_, section, _ := strings.Cut(string(page), "\n## "+heading+"\n")
				section, _, _ = strings.Cut(section, "\n## ")
				if fired := firesOn(t, rule, filesShownIn(t, section)); fired != wanted {
					t.Errorf("%s fires: %v", rule, fired)
				}
			})
		}
	}
}

func TestExamplesOfWritingRules(t *testing.T) {
	page, err := os.ReadFile("../docs/writing-rules.md")
	if err != nil {
		t.Fatal(err)
	}
	files := filesShownIn(t, string(page))
	var output strings.Builder
	if passed, err := Test(t.Context(), files.write(t), &output); err != nil || !passed {
		t.Errorf("the page's test fails: %v\n%s", err, &output)
	}
	files["app/all.yaml"] = "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: a}\n---\n" +
		"apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a, labels: {team: a}}\n"
	for _, rule := range []string{"custom/ingress-owner", "labels/not-propagated"} {
		if !firesOn(t, rule, files) {
			t.Errorf("%s does not fire", rule)
		}
	}
}

// filesShownIn returns a repository of the fenced blocks, each of which names its file in a first comment.
func filesShownIn(t *testing.T, markdown string) fixture {
	t.Helper()
	files := fixture{}
	for _, block := range regexp.MustCompile("(?s)```(?:yaml|rego)\n(.*?)\n(.*?)```").FindAllStringSubmatch(markdown, -1) {
		name, named := strings.CutPrefix(strings.Replace(block[1], "#!", "#", 1), "# ")
		if !named {
			t.Fatalf("a block starts with %q, not with its file's name", block[1])
		}
		files[name] = block[2]
	}
	if len(files) == 0 {
		t.Fatal("there is no example")
	}
	files[".git/HEAD"] = "ref: refs/heads/main\n"
	files[".git/config"] = "[remote \"origin\"]\n\turl = https://git.example.com/acme/fleet.git\n"
	return files
}

func firesOn(t *testing.T, rule string, files fixture) bool {
	t.Helper()
	result, err := Lint(t.Context(), files.write(t))
	if err != nil {
		t.Fatal(err)
	}
	fired := false
	for _, finding := range result.all {
		fired = fired || finding.Rule == rule
		if finding.Rule == model.RenderFailed && rule != model.RenderFailed {
			t.Errorf("%s: the example does not render: %s", finding.Position, finding.Message)
		}
	}
	return fired
}
