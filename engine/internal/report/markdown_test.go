package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

func TestMarkdown(t *testing.T) {
	run := replicasRun()
	run.Color = true
	expectWithin(t, write(t, "markdown", run), "## kprov-lint\n\n2 units, 4 objects: **1 error**\n\n<details open>\n"+
		"<summary><b>1 error</b> <code>fight/replicas</code>: Git &amp; an autoscaler</summary>\n\n"+
		"```text\nerror[fight/replicas]: Flux will reset the replicas\n  --> k8s/web.yaml:2:3\n",
		"remove spec.replicas\n```\n\n</details>\n")
}

func TestManifestTextCannotLeaveItsCodeBlock(t *testing.T) {
	run := newRun(nil, model.Finding{Rule: "custom/<b>", Severity: model.Note, Help: "a\n````\n# heading", Position: at("a", 1, 1)})
	expectWithin(t, write(t, "markdown", run), "<details>", "<code>custom/&lt;b&gt;</code>", "\n``````text\n", "# heading\n``````\n")
}

func TestMarkdownIsBounded(t *testing.T) {
	run := newRun(nil)
	for i := range 30 {
		run.Findings = append(run.Findings, many(100, fmt.Sprint("custom/", i), model.Warning)...)
	}
	for i := range run.Findings {
		run.Findings[i].Message = strings.Repeat("long ", 1000)
	}
	page := write(t, "markdown", run)
	if len(page) > markdownBytes+100 {
		t.Errorf("%d bytes", len(page))
	}
	expectWithin(t, page, "`kprov-lint --all` lists 75 more warnings.", "</details>\n\nThere is no room for ")
}
