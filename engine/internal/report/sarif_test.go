package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// validSARIF returns the log's one run, after checking the log against the 2.1.0 schema.
func validSARIF(t *testing.T, run Run) model.Manifest {
	t.Helper()
	output := write(t, "sarif", run)
	parsed, err := sarif.FromString(output, sarif.WithStrictValidation())
	if err == nil {
		err = parsed.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	var log model.Manifest
	if err := json.Unmarshal([]byte(output), &log); err != nil {
		t.Fatal(err)
	}
	return log.Map("runs", 0)
}

func TestSARIF(t *testing.T) {
	run := validSARIF(t, replicasRun())
	for field, want := range map[string]string{
		"tool.driver.version":                                                  "1.2.3",
		"tool.driver.rules[0].id":                                              "fight/replicas",
		"tool.driver.rules[0].fullDescription.text":                            "Both set them.",
		"tool.driver.rules[0].help.markdown":                                   replicasRun().Rules[0].Page,
		"results[0].ruleIndex":                                                 "0",
		"results[0].level":                                                     "error",
		"results[0].partialFingerprints":                                       "map[kprovLint/v1:abc]",
		"results[0].locations[0].physicalLocation.artifactLocation.uri":        "k8s/web.yaml",
		"results[0].locations[0].physicalLocation.region.endColumn":            "11",
		"results[0].relatedLocations[0].id":                                    "1",
		"results[0].relatedLocations[0].physicalLocation.artifactLocation.uri": "k8s/my%20hpa.yaml",
	} {
		path, _ := model.ParsePath(field)
		if got := fmt.Sprint(run.Get(path...)); got != want {
			t.Errorf("%s is %q, want %q", field, got, want)
		}
	}
	expectWithin(t, run.Text("results", 0, "message", "text"), "[k8s/my hpa.yaml:2](1): scales it")
}

func TestSARIFOfACleanRunHasAList(t *testing.T) {
	if results := validSARIF(t, newRun(nil)).List("results"); results == nil {
		t.Error("no results: GitHub would keep the old alerts open")
	}
}

func TestSARIFMessagesHoldNoLinks(t *testing.T) {
	run := newRun(nil, model.Finding{Rule: "custom/a", Severity: model.Note, Message: "[a](https://a.example) {0}", Position: at("a", 1, 1)})
	expect(t, validSARIF(t, run).Text("results", 0, "message", "text"), `\[a\](https://a.example) {{0}}`)
}

func TestSARIFKeepsWithinGitHubsLimits(t *testing.T) {
	run := newRun(nil, slices.Concat(many(sarifResults, "a/note", model.Note), many(2, "b/error", model.Error))...)
	run.Rules[0].Title = strings.Repeat("é", 2*sarifDescription)
	output := write(t, "sarif", run)
	if all, errors := strings.Count(output, `"ruleId"`), strings.Count(output, `"b/error"`); all != sarifResults || errors != 2 {
		t.Errorf("%d results, %d of them errors", all, errors)
	}
	expectWithin(t, output, "2 findings left out", `"`+strings.Repeat("é", sarifDescription-3)+`..."`)
}
