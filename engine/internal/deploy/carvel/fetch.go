package carvel

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/deploy"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// fetched is the directory that an App's template steps start from.
type fetched struct {
	// tree is nil if nothing could be fetched.
	tree source.Tree
	dir  string
	// local are the directories of this repository that it was fetched from.
	local []deploy.Location
	// firstUsed is the first directory of tree that a step names.
	firstUsed string
	// partial says that some of it is out of sight.
	partial bool
}

func (a *app) fetch() {
	if len(a.spec.Fetch) == 0 {
		a.fail(model.Ref{}, "add an entry to spec.fetch", "kapp-controller refuses an App that fetches nothing")
	}
	all := source.NewVirtual()
	for i, spec := range a.spec.Fetch {
		location, found := a.fetchOne(spec, a.object.Field("spec", "fetch", i))
		switch {
		case !found:
			a.fetched.partial = true
		case len(a.spec.Fetch) == 1 && spec.Path == "":
			a.fetched.tree, a.fetched.dir = location.Tree, location.Dir
		default:
			all.Copy(cmp.Or(spec.Path, strconv.Itoa(i)), location.Tree, location.Dir)
			a.fetched.tree, a.fetched.dir = all, "."
		}
	}
}

func (a *app) fetchOne(spec fetchSpec, at model.Ref) (deploy.Location, bool) {
	if spec.Inline != nil {
		tree := a.inline(spec.Inline, at.Field("inline"))
		return deploy.Location{Tree: tree, Dir: "."}, len(tree.List(".")) > 0
	}
	from, subPath, kind := spec.source()
	if kind == "" {
		a.fail(at, "give it one of inline, git, http, image, imgpkgBundle and helmChart", "kapp-controller cannot fetch this entry")
		return deploy.Location{}, false
	}
	if from.URL == "" {
		// kctrl keeps such a stub in package-resources.yml, and fills it in at each release.
		a.skip("", "the %s to fetch has no address, so what it deploys was not checked", kind)
		return deploy.Location{}, false
	}
	if !from.IsGit && !a.isConfigured(from) {
		// A directory holds one version, so the config need not repeat the tag.
		if from.URL = withoutVersion(from.URL); !a.isConfigured(from) {
			message := fmt.Sprintf("the %s %s is remote, so what it deploys was not checked", kind, from.URL)
			a.problems = append(a.problems, *deploy.Elsewhere(from, message))
			return deploy.Location{}, false
		}
	}
	location, problem := a.scope.Locate(a.object, from, subPath)
	if problem != nil {
		a.problems = append(a.problems, *problem)
		return deploy.Location{}, false
	}
	a.fetched.local = append(a.fetched.local, location)
	return location, true
}

func (a *app) isConfigured(from deploy.Source) bool {
	_, found := a.scope.Sources.Configured(from)
	return found
}

// source returns where an entry fetches from, the path that it takes there, and a noun for it.
func (f fetchSpec) source() (from deploy.Source, subPath, kind string) {
	switch {
	case f.Git != nil:
		ref := strings.TrimPrefix(strings.TrimPrefix(f.Git.Ref, "origin/"), "refs/heads/")
		if f.Git.RefSelection != nil {
			ref = "the tag that refSelection picks"
		}
		return deploy.Source{URL: f.Git.URL, Ref: ref, IsGit: true}, f.Git.SubPath, "repository"
	case f.HTTP != nil:
		return deploy.Source{URL: f.HTTP.URL}, f.HTTP.SubPath, "download"
	case f.Image != nil:
		return deploy.Source{URL: f.Image.URL}, f.Image.SubPath, "image"
	case f.ImgpkgBundle != nil:
		return deploy.Source{URL: f.ImgpkgBundle.Image}, "", "bundle"
	case f.HelmChart != nil:
		url := strings.TrimSuffix(f.HelmChart.Repository.URL, "/") + "/" + f.HelmChart.Name
		return deploy.Source{URL: strings.TrimPrefix(url, "/")}, "", "chart"
	}
	return deploy.Source{}, "", ""
}

// withoutVersion drops the tag and digest of an image reference.
func withoutVersion(reference string) string {
	dir, name := path.Split(reference)
	if end := strings.IndexAny(name, ":@"); end > 0 {
		name = name[:end]
	}
	return dir + name
}

// inline returns the files that are written in the App, or in the ConfigMaps and Secrets that it names.
func (a *app) inline(spec *inlineSpec, at model.Ref) *source.Virtual {
	tree := source.NewVirtual()
	for _, name := range slices.Sorted(maps.Keys(spec.Paths)) {
		tree.Add(name, source.NewEmbedded([]byte(spec.Paths[name]), a.scope.Limits, at.Field("paths", name).Locate))
	}
	for _, ref := range spec.PathsFrom {
		holder := a.holder(ref, "its files")
		if holder == nil {
			a.fetched.partial = true
			continue
		}
		files, readable := a.scope.Data(holder)
		if !readable {
			a.fetched.partial = true
			a.skip("", "the files in %s are encrypted or not base64, so they were not checked", holder)
			continue
		}
		for _, file := range files {
			tree.Add(path.Join(cmp.Or(ref.SecretRef, ref.ConfigMapRef).DirectoryPath, file.Name), file.File)
		}
	}
	return tree
}

// holder finds a ConfigMap or Secret, or reports that what it holds was left out.
func (a *app) holder(ref dataRef, content string) *model.Object {
	kind, named := deploy.Secret, ref.SecretRef
	if named == nil {
		kind, named = deploy.ConfigMap, ref.ConfigMapRef
	}
	if named == nil {
		a.fail(model.Ref{}, "give the entry a secretRef or a configMapRef", "an entry of pathsFrom or valuesFrom names no source")
		return nil
	}
	holder := a.scope.Find(kind, a.object.Namespace, named.Name)
	if holder == nil {
		a.skip("declare it beside this "+a.object.Manifest.Kind(),
			"%s %s is not among the objects of this cluster, so %s were left out", kind.Kind, named.Name, content)
	}
	return holder
}

// path is the unit's directory, or "" if none of it lies in the repository's own files. An App that
// fetches the whole repository goes by the first directory that it templates.
func (a *app) path() string {
	if len(a.fetched.local) == 0 {
		return ""
	}
	first := a.fetched.local[0]
	if first.Dir == "." && a.fetched.tree == first.Tree {
		return cmp.Or(a.fetched.firstUsed, ".")
	}
	return first.Dir
}

// covers returns the files of the directories that are the App's own. The whole repository is not,
// nor is a directory that also declares Apps: to pass over those would leave other units unchecked.
func (f fetched) covers() []string {
	var covered []string
	for _, location := range f.local {
		if location.Dir == "." {
			continue
		}
		names := source.Walk(location.Tree, location.Dir, nil)
		if !slices.ContainsFunc(names, func(name string) bool { return declaresApps(location.Tree, name) }) {
			covered = append(covered, names...)
		}
	}
	return covered
}

func declaresApps(tree source.Tree, name string) bool {
	if !source.IsData(name) {
		return false
	}
	file, err := tree.Open(name)
	return err == nil && (strings.Contains(file.Text(), "kappctrl.k14s.io/") || strings.Contains(file.Text(), "packaging.carvel.dev/"))
}
