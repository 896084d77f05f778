package expand

import (
	"path"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/deploy/cartographer"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// mention is what some text suggests that its render will hold. It errs towards yes.
type mention uint8

const (
	// mentionsApplier is for a deployer that applies any path, and mentionsInstaller for one that
	// installs only charts.
	mentionsApplier mention = 1 << iota
	mentionsInstaller
	mentionsArgoConfig
	mentionsCartographer
	isChart
)

const argoConfigName = "argocd-cm"

func (e *Expander) mentionIn(files []*source.File) mention {
	var all mention
	for _, file := range files {
		cached, known := e.mentions.Load(file)
		if !known {
			cached, _ = e.mentions.LoadOrStore(file, e.scanText(file))
		}
		found, _ := cached.(mention)
		all |= found
	}
	return all
}

func (e *Expander) scanText(file *source.File) mention {
	text := file.Text()
	var found mention
	for kind := range e.Planners {
		if strings.Contains(text, kind.Group+"/v") && namesKind(text, kind.Kind) {
			if kind.Kind == "HelmRelease" {
				found |= mentionsInstaller
			} else {
				found |= mentionsApplier
			}
		}
	}
	if strings.Contains(text, argoConfigName) {
		found |= mentionsArgoConfig
	}
	if strings.Contains(text, cartographer.Group+"/v") {
		found |= mentionsCartographer
	}
	if path.Base(file.Path) == "Chart.yaml" {
		found |= isChart
	}
	if path.Ext(file.Path) == ".tgz" {
		// An archive's text says nothing.
		found |= mentionsInstaller
	}
	return found
}

// namesKind reports whether the word "kind" comes before the kind on some line.
func namesKind(text, kind string) bool {
	for before, after, found := strings.Cut(text, kind); found; before, after, found = strings.Cut(after, kind) {
		if strings.Contains(before[strings.LastIndexByte(before, '\n')+1:], "kind") {
			return true
		}
	}
	return false
}

// Declaring returns those of the files that may declare a deployer or its source.
func Declaring(files []*source.File) []*source.File {
	var declaring []*source.File
	for _, file := range files {
		for _, word := range []string{"fluxcd.io/", "repoURL", "k14s.io/", "carvel.dev/"} {
			if strings.Contains(file.Text(), word) {
				declaring = append(declaring, file)
				break
			}
		}
	}
	return declaring
}
