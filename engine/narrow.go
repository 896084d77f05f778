package engine

import (
	"context"
	"path"
	"slices"

	"github.com/kprov-lint/kprov-lint/engine/internal/expand"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// fileSet holds root-relative files and directories.
type fileSet map[string]bool

// covers reports whether the file, or a directory above it, is in the set.
func (s fileSet) covers(file string) bool {
	for ; !s[file]; file = path.Dir(file) {
		if file == "." || file == model.Stdin || file == "/" {
			return false
		}
	}
	return true
}

// givenFiles returns the paths of the command line, and what those that are links lead to.
func (r *run) givenFiles() fileSet {
	given := fileSet{model.Stdin: r.Stdin}
	for _, name := range r.Paths {
		given[name] = true
		if entry, err := r.repo.Stat(name); err == nil {
			given[entry.Target] = true
		}
	}
	return given
}

// chosenFiles returns the files whose units are asked for, or nil if all are.
func (r *run) chosenFiles(ctx context.Context) (fileSet, error) {
	given := r.givenFiles()
	if r.options.ChangedSince == "" {
		if given["."] || slices.ContainsFunc(r.Paths, r.affectsEverything) {
			return nil, nil
		}
		return given, nil
	}
	changes, err := r.ChangedSince(ctx, r.options.ChangedSince)
	if err != nil {
		return nil, err
	}
	if changes.Deleted || slices.ContainsFunc(changes.Files, r.affectsEverything) {
		if given["."] {
			return nil, nil
		}
		return given, nil
	}
	changed := fileSet{model.Stdin: r.Stdin}
	for _, file := range changes.Files {
		changed[file] = given.covers(file)
	}
	return changed, nil
}

// affectsEverything reports whether a path is the config or part of a policy.
func (r *run) affectsEverything(name string) bool {
	return name == r.configFile || r.isPolicy(name)
}

// evaluateNarrowed finds those of the full run's findings that concern the chosen files.
func (r *run) evaluateNarrowed(ctx context.Context, found *linted, graph *expand.Graph, chosen fileSet) error {
	selection := graph.Select(chosen.covers, true)
	if err := r.evaluate(ctx, found, graph.ClustersOf(selection)); err != nil {
		return err
	}
	found.nodes = nodesOf(found.clusters, selection)
	units := map[string]bool{}
	for _, node := range found.nodes {
		units[node.Unit.Name] = true
	}
	unrelated := func(finding model.Finding) bool {
		return !chosen.covers(finding.File) &&
			!slices.ContainsFunc(finding.Occurrences, func(o model.Occurrence) bool { return units[o.Unit] }) &&
			!slices.ContainsFunc(finding.Related, func(related model.Related) bool { return chosen.covers(related.File) })
	}

	// A finding's severity and occurrences depend on every unit that renders its line.
	blamed := fileSet{}
	for _, finding := range found.Findings {
		blamed[finding.File] = blamed[finding.File] || !unrelated(finding)
	}
	if err := r.evaluate(ctx, found, graph.ClustersOf(graph.Select(blamed.covers, false))); err != nil {
		return err
	}
	found.Findings = slices.DeleteFunc(found.Findings, unrelated)
	return nil
}
