package deploy

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/render"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// Source is where a deployer says that its content comes from.
type Source struct {
	// Object is the Kind/name of a Flux source.
	Object string
	// URL is "" if the source is declared nowhere.
	URL string
	// Ref is a branch, tag or commit, without any origin/ or refs/heads/.
	Ref   string
	IsGit bool
}

func (s Source) key() string {
	if s.URL != "" {
		return s.URL
	}
	return s.Object
}

// Sources decides which sources lie in this repository.
type Sources struct {
	repo       source.Tree
	configured map[string]string
	remotes    []string
	// prefix leads from the Git top level to the root.
	prefix string
	// declaring returns the files that may declare a source.
	declaring func() []*source.File
	// anyIsRemote reports whether some deployer names one of the Git remotes.
	anyIsRemote func() bool

	mutex    sync.Mutex
	anywhere map[model.GroupKind][]*model.Object
}

// NewSources takes the config's sources, the Git remotes, the root's path below the Git top level,
// and a way to get the files that may declare a source.
func NewSources(repo source.Tree, configured map[string]string, remotes []string, prefix string, declaring func() []*source.File) *Sources {
	sources := &Sources{repo: repo, configured: map[string]string{}, prefix: prefix, declaring: declaring, anywhere: map[model.GroupKind][]*model.Object{}}
	for _, key := range slices.Sorted(maps.Keys(configured)) {
		sources.configured[canonical(key)] = configured[key]
	}
	for _, remote := range remotes {
		sources.remotes = append(sources.remotes, canonical(remote))
	}
	sources.anyIsRemote = sync.OnceValue(func() bool {
		return len(remotes) > 0 && slices.ContainsFunc(declaring(), sources.namesRemote)
	})
	return sources
}

var (
	urlField      = regexp.MustCompile(`(?:url|repoURL)"?:\s*["']?([^\s"',}]+)`)
	schemeAndUser = regexp.MustCompile(`^([a-z+]+://)?([^/@]*@)?`)
	portOrColon   = regexp.MustCompile(`^([^/:]+):(\d+/)?`)
)

// canonical reduces the spellings of one repository's URL to host/path.
func canonical(url string) string {
	url = schemeAndUser.ReplaceAllString(strings.ToLower(url), "")
	url = portOrColon.ReplaceAllString(url, "$1/")
	return strings.TrimSuffix(strings.TrimRight(url, "/"), ".git")
}

func (s *Sources) isRemote(url string) bool { return slices.Contains(s.remotes, canonical(url)) }

func (s *Sources) namesRemote(file *source.File) bool {
	return slices.ContainsFunc(urlField.FindAllStringSubmatch(file.Text(), -1), func(match []string) bool {
		return s.isRemote(match[1])
	})
}

// DeclaredAnywhere returns the objects of a kind in the whole repository, as their files have them.
// A cluster may lack a source because a bootstrap script applies it.
func (s *Sources) DeclaredAnywhere(kind model.GroupKind) []*model.Object {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if found, searched := s.anywhere[kind]; searched {
		return found
	}
	var found []*model.Object
	for _, file := range s.declaring() {
		if strings.Contains(file.Text(), kind.Group) && strings.Contains(file.Text(), kind.Kind) {
			objects, _ := render.Objects(file)
			found = append(found, slices.DeleteFunc(objects, func(o *model.Object) bool { return o.Manifest.GroupKind() != kind })...)
		}
	}
	s.anywhere[kind] = found
	return found
}

// Configured returns the directory that the config gives for a source.
func (s *Sources) Configured(from Source) (string, bool) {
	if len(s.configured) == 0 {
		return "", false
	}
	for _, key := range []string{from.Object, from.URL} {
		if dir, found := s.configured[canonical(key)]; found && key != "" {
			return dir, true
		}
	}
	return "", false
}

// Locate finds a file or directory of a source in this repository. The problem, if any, is a
// render/incomplete without a position.
func (s *Scope) Locate(declared *model.Object, from Source, name string) (Location, *model.Problem) {
	name = path.Join(".", name)
	sources := s.Sources
	if model.IsUnknown(name) {
		return Location{}, &model.Problem{Message: fmt.Sprintf("the path %s holds a variable that is not set in Git", name)}
	}
	if top, found := sources.Configured(from); found {
		return In(sources.repo, top, name)
	}
	switch {
	case from.URL == "":
		return sources.nearDeclaration(declared, from, name)
	case sources.isRemote(from.URL) && (isDefaultRef(from.Ref) || s.Entry.admits(sources, declared, from, name)):
		return sources.fromGitTop(name)
	case sources.isRemote(from.URL):
		return Location{}, Elsewhere(from, fmt.Sprintf("%s is read at %s, which may differ from these files", from.URL, from.Ref))
	case from.IsGit && name != "." && !sources.anyIsRemote():
		// This is a fork or a tarball, where no URL can be expected to match.
		if location, problem := sources.fromGitTop(name); problem == nil {
			return location, nil
		}
	}
	return Location{}, Elsewhere(from, from.URL+" is not this repository, so its content was not checked")
}

// Elsewhere returns the problem of a source that is out of sight, with the config line that cures it.
func Elsewhere(from Source, message string) *model.Problem {
	return &model.Problem{
		Message: message,
		Help:    fmt.Sprintf("if a directory here holds it, add to .kprov-lint.yaml: sources: {%q: DIRECTORY}", from.key()),
	}
}

func isDefaultRef(ref string) bool {
	return slices.Contains([]string{"", "HEAD", "main", "master"}, ref)
}

// In finds a path of a source that starts at top in a tree.
func In(tree source.Tree, top, name string) (Location, *model.Problem) {
	location := Location{Tree: tree, Top: top}
	entry, err := tree.Stat(location.FromTop(name))
	if err != nil {
		problem := source.ReadProblem(model.Ref{}, "the path "+path.Join(".", name), err)
		if errors.Is(err, source.ErrNotFound) {
			problem.Failed, problem.Help = false, "correct the path; until it exists, nothing is deployed from it"
		}
		return Location{}, &problem
	}
	location.Dir = entry.Target
	return location, nil
}

func (s *Sources) fromGitTop(name string) (Location, *model.Problem) {
	if !source.Within(name, s.prefix) && !strings.HasPrefix(name, "..") {
		return Location{}, &model.Problem{
			Message: fmt.Sprintf("the path %s lies outside the directory of .kprov-lint.yaml, so it was not checked", name),
			Help:    "move .kprov-lint.yaml to the top of the repository",
		}
	}
	return In(s.repo, ".", source.Relative(name, s.prefix))
}

// nearDeclaration serves a source that an operator or a bootstrap script creates.
func (s *Sources) nearDeclaration(declared *model.Object, from Source, name string) (Location, *model.Problem) {
	if location, problem := s.fromGitTop(name); problem == nil {
		return location, nil
	}
	for top := declared.Field("kind").Position().File; top != "."; {
		top = path.Dir(top)
		if location, problem := In(s.repo, top, name); problem == nil {
			return location, nil
		}
	}
	return Location{}, Elsewhere(from, fmt.Sprintf("%s is declared nowhere, and the path %s is not here", from.Object, name))
}
