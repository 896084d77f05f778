package policy

import (
	"flag"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

var update = flag.Bool("update", false, "rewrite the list in docs/rules.md")

func builtinRules(t *testing.T) []model.Rule {
	t.Helper()
	p, err := Load(nil, model.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	return p.Rules()
}

func TestPagesHaveTheirSections(t *testing.T) {
	heading := regexp.MustCompile(`(?m)^## .*`)
	for _, r := range builtinRules(t) {
		want := []string{"## On a cluster", "## Avoid", "## Prefer", "## Options", "## Evidence"}
		if len(r.Options) == 0 {
			want = slices.Delete(want, 3, 4)
		}
		got := filter(heading.FindAllString(r.Page, -1), func(found string) bool { return slices.Contains(want, found) })
		if !strings.HasPrefix(r.Page, "# "+r.Name+"\n") || !slices.Equal(got, want) {
			t.Errorf("the page of %s needs its name as the title, then %q; it has %q", r.Name, want, got)
		}
		for option := range r.Options {
			if !strings.Contains(r.Page, "`"+option+"`") {
				t.Errorf("the page of %s does not explain the option %s", r.Name, option)
			}
		}
	}
}

func TestRuleListIsCurrent(t *testing.T) {
	const (
		file   = "../../../docs/rules.md"
		marker = "<!-- The rest is generated: go test ./engine/internal/policy -run RuleList -update -->\n"
	)
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), marker)
	want := introduction + marker + ruleList(builtinRules(t))
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Errorf("docs/rules.md is stale; %s", strings.Trim(marker, "<!->\n "))
	}
}

func ruleList(all []model.Rule) string {
	var list strings.Builder
	for i, r := range all {
		if family := path.Dir(r.Name); i == 0 || family != path.Dir(all[i-1].Name) {
			fmt.Fprintf(&list, "\n## %s\n\n| rule | severity | finds |\n|---|---|---|\n", family)
		}
		fmt.Fprintf(&list, "| [%s](../rules/%[1]s/README.md) | %s | %s |\n", r.Name, r.Severity, r.Title)
	}
	return list.String()
}
