package engine

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/blame"
	"github.com/kprov-lint/kprov-lint/engine/internal/expand"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/report"
	"github.com/kprov-lint/kprov-lint/engine/internal/secret"
)

// Render writes the objects of the units at the options' paths as YAML, with Secret values masked,
// and what could not be rendered to problems. It reports whether no unit failed.
func Render(ctx context.Context, options Options, w, problems io.Writer) (bool, error) {
	r, err := start(options)
	if err != nil {
		return false, err
	}
	defer r.close()
	nodes, err := r.nodesToRender(ctx)
	if err != nil {
		return false, err
	}
	if err := r.writeObjects(w, nodes); err != nil {
		return false, err
	}
	succeeded := true
	var lines []string
	for _, node := range nodes {
		for _, problem := range node.Reports() {
			succeeded = succeeded && problem.Rule != model.RenderFailed
			at := problem.At.Position()
			at.File = r.FromWorkingDir(at.File)
			lines = append(lines, report.Printable(fmt.Sprintf("%s: %s: %s", at, problem.Rule, r.secrets.Scrub(problem.Message)))+"\n")
		}
	}
	slices.Sort(lines)
	_, err = io.WriteString(problems, strings.Join(slices.Compact(lines), ""))
	return succeeded, err
}

// nodesToRender prefers the units that are built from exactly the given directories, since whoever
// names an overlay means what kustomize build would print, not also the overlays on top of it.
func (r *run) nodesToRender(ctx context.Context) ([]*expand.Node, error) {
	defer r.showProgress()()
	graph, given := r.expand(ctx), r.givenFiles()
	exact := expand.Selection{}
	for _, cluster := range graph.Clusters {
		for _, node := range cluster.Nodes {
			if given[node.Path()] && node.Path() != "." && node.IsBuilt() {
				exact[node] = true
			}
		}
	}
	selection := exact
	if len(exact) == 0 || len(r.Paths) > 1 {
		selection = graph.Select(given.covers, false)
	}
	clusters := graph.ClustersOf(selection)
	_, err := r.resolve(ctx, clusters)
	return nodesOf(clusters, selection), err
}

// writeObjects prints each distinct render once, under the names of all the units that have it.
func (r *run) writeObjects(w io.Writer, nodes []*expand.Node) error {
	var renders []string
	units := map[string][]string{}
	for _, node := range nodes {
		var masked []*model.Object
		for _, object := range node.Unit.Objects() {
			masked = append(masked, blame.Rewritten(object, secret.MaskManifest(object.Manifest)))
		}
		text, err := blame.Marshal(masked)
		if err != nil {
			return err
		}
		if units[string(text)] == nil && len(text) > 0 {
			renders = append(renders, string(text))
		}
		units[string(text)] = append(units[string(text)], node.Unit.Name)
	}
	var output bytes.Buffer
	for _, text := range renders {
		output.WriteString("---\n")
		for _, name := range slices.Compact(slices.Sorted(slices.Values(units[text]))) {
			output.WriteString("# unit: " + report.Printable(name) + "\n")
		}
		output.WriteString(r.secrets.Scrub(strings.TrimPrefix(text, "---\n")))
	}
	_, err := output.WriteTo(w)
	return err
}
