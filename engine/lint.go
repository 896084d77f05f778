package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/kprov-lint/kprov-lint/engine/internal/expand"
	"github.com/kprov-lint/kprov-lint/engine/internal/findings"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/parallel"
)

// Lint runs the rules. Its error means that the run itself failed; broken manifests are findings.
func Lint(ctx context.Context, options Options) (*Result, error) {
	r, err := start(options)
	if err != nil {
		return nil, err
	}
	defer r.close()
	linted, err := r.lint(ctx)
	if err != nil {
		return nil, err
	}
	return r.result(linted)
}

// linted is what a run found, before any baseline.
type linted struct {
	findings.Result
	rules *ruleSet
	// narrowed means that only some units were asked for.
	narrowed bool
	// nodes are those asked for. clusters are all that were evaluated, which may hold more.
	nodes    []*expand.Node
	clusters []*expand.Cluster
	reports  []model.Report
}

func (r *run) lint(ctx context.Context) (*linted, error) {
	defer r.showProgress()()
	chosen, err := r.chosenFiles(ctx)
	if err != nil {
		return nil, err
	}
	r.scan()

	// The rules compile while the first units render. A bad policy ends the run at once.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		var err error
		if crash := parallel.Recovering(func() { _, err = r.rules() }); crash != nil || err != nil {
			cancel(errors.Join(crash, err))
		}
	}()

	graph := r.expand(ctx)
	found := &linted{narrowed: chosen != nil}
	if chosen == nil {
		err = r.evaluate(ctx, found, graph.Clusters)
		found.nodes = nodesOf(graph.Clusters, nil)
	} else {
		err = r.evaluateNarrowed(ctx, found, graph, chosen)
	}
	if cause := context.Cause(ctx); cause != nil {
		return nil, cause
	}
	return found, err
}

// evaluate renders the clusters that have not been evaluated yet, runs the rules on them, and
// collects the findings of all.
func (r *run) evaluate(ctx context.Context, found *linted, clusters []*expand.Cluster) error {
	done := map[*expand.Cluster]bool{}
	for _, cluster := range found.clusters {
		done[cluster] = true
	}
	clusters = slices.DeleteFunc(slices.Clone(clusters), func(cluster *expand.Cluster) bool { return done[cluster] })
	if len(clusters) == 0 && found.rules != nil {
		return nil
	}
	resolved, err := r.resolve(ctx, clusters)
	if err != nil {
		return err
	}
	if found.rules, err = r.rules(); err != nil {
		return err
	}
	reports, err := r.runRules(ctx, found.rules, resolved)
	if err != nil {
		return err
	}
	for _, node := range nodesOf(clusters, nil) {
		reports = append(reports, node.Reports()...)
	}
	r.scrub(reports)
	found.clusters, found.reports = append(found.clusters, clusters...), append(found.reports, reports...)
	found.Result = findings.Collect(found.reports, findings.Options{Config: r.config, Settings: found.rules.settings, Text: r.text})
	return nil
}

func (r *run) runRules(ctx context.Context, rules *ruleSet, clusters []*model.Cluster) ([]model.Report, error) {
	type outcome struct {
		reports []model.Report
		err     error
	}
	// One failing policy fails the run, so a slow one need not time out in every cluster.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outcomes := parallel.Map(clusters, func(cluster *model.Cluster) outcome {
		if len(cluster.Units) == 0 || ctx.Err() != nil {
			return outcome{err: ctx.Err()}
		}
		reports, err := rules.Evaluate(ctx, cluster)
		if err != nil {
			cancel()
		}
		for _, problem := range cluster.Problems {
			reports = append(reports, expand.ProblemReport(problem.Problem, problem.Owner.Unit, problem.Owner))
		}
		return outcome{reports, err}
	})
	var reports []model.Report
	for _, outcome := range outcomes {
		if outcome.err != nil && !errors.Is(outcome.err, context.Canceled) {
			return nil, outcome.err
		}
		reports = append(reports, outcome.reports...)
	}
	return reports, ctx.Err()
}

// scrub takes out the values of Secrets that a deployer has put into other objects.
func (r *run) scrub(reports []model.Report) {
	for i := range reports {
		report := &reports[i]
		report.Message, report.Label, report.Help = r.secrets.Scrub(report.Message), r.secrets.Scrub(report.Label), r.secrets.Scrub(report.Help)
		report.Related = slices.Clone(report.Related)
		for j, party := range report.Related {
			report.Related[j].Message = r.secrets.Scrub(party.Message)
		}
	}
}

// nodesOf returns the units of resolved clusters: those in a selection, or all if that is nil.
func nodesOf(clusters []*expand.Cluster, selection expand.Selection) []*expand.Node {
	var nodes []*expand.Node
	for _, cluster := range clusters {
		for _, node := range cluster.Nodes {
			if (selection == nil || selection[node]) && !node.IsEmpty() {
				nodes = append(nodes, node)
			}
		}
	}
	return nodes
}
