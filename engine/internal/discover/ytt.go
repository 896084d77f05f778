package discover

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/render/ytt"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// yttSeeds groups ytt files into units, and returns the files that belong to none.
func (s *Survey) yttSeeds(files []dataFile, claimed func(string) bool) (seeds []Seed, rest []dataFile) {
	var templates []string
	holdsTemplates := map[string]bool{}
	for _, file := range files {
		if file.err == nil && ytt.IsTemplate(file.File) && !onlyValues(file.File) {
			templates = append(templates, file.Name)
			holdsTemplates[templateDir(file.Name)] = true
		}
	}
	keys := map[string][]string{}
	for _, name := range templates {
		dir := unitDir(templateDir(name), holdsTemplates)
		keys[dir] = append(keys[dir], name)
	}
	taken := map[string]bool{}
	for _, dir := range slices.Sorted(maps.Keys(keys)) {
		template := &ytt.Template{Values: s.siblingValues(dir), Guessed: true}
		template.Read(slices.DeleteFunc(ytt.List(s.repo, dir), func(input ytt.Input) bool {
			return claimed(input.Path) && !strings.Contains(input.Path, libraryDir) || s.belongsBelow(input.Path, dir, keys)
		}))
		for _, file := range template.Inputs() {
			taken[file.Path] = true
		}
		seeds = append(seeds, Seed{Name: dir, Recipe: template, Key: keys[dir], Templated: true})
	}
	return seeds, slices.DeleteFunc(files, func(file dataFile) bool {
		return file.err == nil && (taken[file.Path] || ytt.IsTemplate(file.File))
	})
}

const libraryDir = "_ytt_lib/"

// onlyValues reports whether a ytt file gives data values and nothing else, so that it starts no unit.
func onlyValues(file *source.File) bool {
	text := file.Text()
	return strings.Contains(text, "#@data/values") && !strings.Contains(text, "\napiVersion:")
}

// templateDir is a template's directory; for one in a library, the directory that uses the library.
func templateDir(name string) string {
	if user, _, inLibrary := strings.Cut(name, libraryDir); inLibrary {
		return path.Clean(user)
	}
	return path.Dir(name)
}

// unitDir is the nearest directory called config, else the highest that directly holds templates.
func unitDir(dir string, holdsTemplates map[string]bool) string {
	highest := dir
	for {
		if path.Base(dir) == "config" {
			return dir
		}
		if holdsTemplates[dir] {
			highest = dir
		}
		if dir == "." {
			return highest
		}
		dir = path.Dir(dir)
	}
}

// belongsBelow reports whether a file under a ytt unit is part of some other unit within it.
func (s *Survey) belongsBelow(name, unit string, yttUnits map[string][]string) bool {
	if s.config.Excludes(name) {
		return true
	}
	for dir := templateDir(name); dir != unit && source.Within(dir, unit); dir = path.Dir(dir) {
		_, isKustomization := s.outlines[dir]
		if isKustomization || yttUnits[dir] != nil || slices.Contains(s.charts, dir) {
			return true
		}
	}
	return false
}

func (s *Survey) siblingValues(dir string) []*source.File {
	sibling := path.Join(path.Dir(dir), "values")
	if dir == "." || dir == sibling {
		return nil
	}
	var values []*source.File
	for _, name := range source.Walk(s.repo, sibling, func(e source.Entry) bool { return e.IsDir || source.IsYAML(e.Name) }) {
		if file, err := s.repo.Open(name); err == nil {
			values = append(values, file)
		}
	}
	return values
}
