package deploy

import (
	"slices"
	"strings"
	"sync"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// EntryPoint learns which branch a tree of deployers follows, when that is not the default one.
// An entry point is a deployer object in a top unit whose own content names the same repository
// and ref again, as flux-system and an app of apps do.
type EntryPoint struct {
	mutex sync.Mutex
	refs  []string
}

// Learned returns how many refs are known. Plans that were made when it was lower may be outdated.
func (e *EntryPoint) Learned() int {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return len(e.refs)
}

func (e *EntryPoint) admits(sources *Sources, declared *model.Object, from Source, name string) bool {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if slices.Contains(e.refs, from.Ref) {
		return true
	}
	location, problem := sources.fromGitTop(name)
	if problem != nil || declared.Unit != nil && declared.Unit.DeclaredBy != nil {
		return false
	}
	for _, name := range source.Walk(location.Tree, location.Dir, nil) {
		if !source.IsData(name) {
			continue
		}
		if file, err := location.Tree.Open(name); err == nil && strings.Contains(file.Text(), from.Ref) && sources.namesRemote(file) {
			e.refs = append(e.refs, from.Ref)
			return true
		}
	}
	return false
}
