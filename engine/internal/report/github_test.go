package report

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

func TestWorkflowCommands(t *testing.T) {
	expect(t, write(t, "github", replicasRun()), "::error file=k8s/web.yaml,line=2,col=3,endColumn=10,title=fight/replicas::"+
		"Flux will reset the replicas%0Ahere: Git holds it at 2%0Ak8s/my hpa.yaml:2: scales it%0Ain dev, prod%0Ahelp: remove spec.replicas\n"+
		"2 units, 4 objects: 1 error\n")
}

func TestWorkflowCommandsEscape(t *testing.T) {
	run := newRun(nil,
		model.Finding{Rule: "a/b", Severity: model.Note, Message: "100%0A", Position: at("a,line=9::b.yaml", 1, 1)},
		model.Finding{Rule: "a/b", Severity: model.Warning, Message: "piped", Position: at(model.Stdin, 1, 1)})
	expectWithin(t, write(t, "github", run), "::notice file=k8s/a%2Cline=9%3A%3Ab.yaml,line=1,", "::100%250A\n", "::warning title=a/b::piped\n")
}

func TestEveryRuleIsAmongTheFirstAnnotations(t *testing.T) {
	run := newRun(nil, slices.Concat(many(3, "a", model.Warning), many(2, "b", model.Warning), many(1, "c", model.Note), many(2, "d", model.Error))...)
	var order []string
	for _, match := range regexp.MustCompile(`title=(.)`).FindAllStringSubmatch(write(t, "github", run), -1) {
		order = append(order, match[1])
	}
	expect(t, fmt.Sprint(order), "[d d b a b a a c]")
}
