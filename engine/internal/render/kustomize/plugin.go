package kustomize

import (
	"fmt"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/render"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// plugin is an entry of generators, transformers or validators, with the builtin configs in it.
type plugin struct {
	item    itemKey
	configs []*model.Object
	// reduced means that the entry held more, which kustomize must not see.
	reduced bool
}

func (s scanner) addPlugin(from reference) {
	file := source.NewEmbedded([]byte(from.spelled), s.planner.limits, from.at().Locate)
	if !isInline(from) {
		found, ok := s.follow(pluginRole, from)
		if !ok {
			return
		}
		if found.dir != "" {
			s.addPluginDirectory(from, found.dir)
			return
		}
		file = found.file
	}
	configs, err := render.Objects(file)
	if err != nil {
		s.skip(from.item, render.SyntaxProblem(file, err))
		return
	}
	added := plugin{item: from.item}
	for _, config := range configs {
		if s.addPluginConfig(from, config) {
			added.configs = append(added.configs, config)
		} else {
			added.reduced = true
		}
	}
	s.plugins = append(s.plugins, added)
}

// addPluginConfig follows the references of one config, and reports whether kustomize may run it.
func (s scanner) addPluginConfig(from reference, config *model.Object) bool {
	switch kind := config.Manifest.Kind(); {
	case config.Manifest.APIVersion() != konfig.BuiltinPluginApiVersion:
		s.problems = append(s.problems, pluginProblem(from, kind))
		return false
	case kind == "HelmChartInflationGenerator":
		// Only this config goes, not the whole item.
		skipped := s.skipped
		s.addChart(config, nil, from.item)
		s.skipped = skipped
		return false
	}
	s.addPatches(references(config, &from.item, "path", "paths.*", "patch", "patches", "jsonOp"))
	s.followAll(configRole, references(config, &from.item, "replacements.*.path", "targetFilePath"))
	s.generatorFiles(config, &from.item, "")
	return true
}

func pluginProblem(from reference, kind string) model.Problem {
	return model.Problem{
		At:      from.at(),
		Message: fmt.Sprintf("the plugin %s is a program, so it was not run and its output was not checked", kind),
		Help:    "to check it, pipe the output of kustomize build into kprov-lint -",
	}
}

// addPluginDirectory finds the files that a directory's configs name. They cannot be known exactly
// without a build, so such configs take no blame. It reads the directory itself, because asking the
// planner would never return if the directory included this one.
func (s scanner) addPluginDirectory(from reference, dir string) {
	for _, name := range source.Walk(s.tree, dir, func(e source.Entry) bool { return e.IsDir || source.IsData(e.Name) }) {
		file, err := s.tree.Open(name)
		if err != nil {
			continue
		}
		configs, _ := render.Objects(file)
		for _, config := range configs {
			if config.Manifest.Group() == "kustomize.config.k8s.io" {
				continue
			}
			if config.Manifest.APIVersion() != konfig.BuiltinPluginApiVersion || config.Manifest.Kind() == "HelmChartInflationGenerator" {
				s.skip(from.item, pluginProblem(from, config.Manifest.Kind()))
				return
			}
			s.followAll(configRole, references(config, &from.item, "path", "paths.*", "replacements.*.path", "targetFilePath"))
			s.generatorFiles(config, &from.item, "")
		}
	}
}
