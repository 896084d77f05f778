package deploy

import (
	"cmp"
	"strings"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

func TestSpellingsOfOneURL(t *testing.T) {
	for _, url := range []string{
		"https://git.example.com/Acme/fleet", "https://ci:token@git.example.com/acme/fleet.git/",
		"git@git.example.com:acme/fleet.git", "ssh://git@git.example.com:2222/acme/fleet",
	} {
		if got := canonical(url); got != "git.example.com/acme/fleet" {
			t.Errorf("%s is %s", url, got)
		}
	}
}

func TestWhereASourceLies(t *testing.T) {
	const here, there = "https://git.example.com/acme/fleet", "https://git.example.com/vendor/shop"
	repo := source.NewVirtual()
	for _, name := range []string{"apps/a.yaml", "k8s/infra/a.yaml", "vendored/apps/a.yaml"} {
		repo.Add(name, source.NewFile(name, nil, model.Limits{}))
	}
	declared := &model.Object{Origin: model.Position{File: "k8s/clusters/prod.yaml", Line: 1, Column: 1}}
	for name, test := range map[string]struct {
		from               Source
		path, named, below string
		want               string
	}{
		"a remote":             {from: Source{URL: here + ".git", Ref: "main"}, path: "./apps/", want: "apps"},
		"a tag":                {from: Source{URL: here, Ref: "v1"}, path: "apps", want: "is read at v1"},
		"an absent path":       {from: Source{URL: here}, path: "gone", want: "does not exist"},
		"a way out":            {from: Source{URL: here}, path: "../other", want: "outside the repository"},
		"the config":           {from: Source{Object: "OCIRepository/shop", URL: there}, path: "apps", want: "vendored/apps"},
		"declared nowhere":     {from: Source{Object: "GitRepository/x"}, path: "infra", want: "k8s/infra"},
		"a fork":               {from: Source{URL: there, IsGit: true}, path: "apps", want: "apps"},
		"a fork's root":        {from: Source{URL: there, IsGit: true}, path: "./", want: "is not this repository"},
		"another repository":   {from: Source{URL: there, IsGit: true}, path: "apps", named: here, want: "is not this repository"},
		"a root below Git's":   {from: Source{URL: here}, path: "deploy/apps", below: "deploy", want: "apps"},
		"a path beside a root": {from: Source{URL: here}, path: "apps", below: "deploy", want: "lies outside"},
	} {
		declaring := func() []*source.File {
			return []*source.File{source.NewFile("", []byte("url: "+test.named), model.Limits{})}
		}
		configured := map[string]string{"OCIRepository/shop": "vendored"}
		scope := &Scope{Sources: NewSources(repo, configured, []string{here}, cmp.Or(test.below, "."), declaring), Entry: &EntryPoint{}}
		location, problem := scope.Locate(declared, test.from, test.path)
		if problem == nil && location.Dir != test.want || problem != nil && (!strings.Contains(test.want, " ") || !strings.Contains(problem.Message, test.want)) {
			t.Errorf("%s: got %q and %+v, want %q", name, location.Dir, problem, test.want)
		}
	}
}
