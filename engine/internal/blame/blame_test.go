package blame

import (
	"reflect"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

func objectsOf(t *testing.T, file *source.File) []*model.Object {
	t.Helper()
	documents, err := file.Documents()
	if err != nil {
		t.Fatal(err)
	}
	var objects []*model.Object
	for _, document := range documents {
		objects = append(objects, document.Object())
	}
	return objects
}

func parse(t *testing.T, name, text string) []*model.Object {
	t.Helper()
	return objectsOf(t, source.NewFile(name, []byte(text), model.DefaultLimits()))
}

func TestAStreamLeadsBackToItsSources(t *testing.T) {
	written := parse(t, "a.yaml", `z: {on: "yes", count: "1"}
a: 1
---
items:
  - {name: one, port: 1}
script: |
  first
  second
`)
	stream, err := Stream(written, model.DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	read := objectsOf(t, stream)
	for i := range written {
		if !reflect.DeepEqual(read[i].Manifest, written[i].Manifest) {
			t.Errorf("%v became %v", written[i].Manifest, read[i].Manifest)
		}
	}
	for want, got := range map[string]model.Position{
		"a.yaml:1:16": read[0].Field("z", "count").Position(),
		"a.yaml:2:1":  read[0].Field("a").Position(),
		"a.yaml:5:17": read[1].Field("items", 0, "port").Position(),
		"a.yaml:8:4":  read[1].Field("script").Locate(2, 2),
	} {
		if got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSetBlamesOnlyWhatItSets(t *testing.T) {
	object := parse(t, "a.yaml", "labels:\n  app: web\n")[0]
	deployer := parse(t, "b.yaml", "spec:\n  team: shop\n")[0]
	changed := Set(object, model.Path{"labels", "team"}, "shop", deployer.Field("spec", "team"), "set")
	team, app := changed.Field("labels", "team").Position(), changed.Field("labels", "app").Position()
	if team.String() != "b.yaml:2:3" || app.String() != "a.yaml:2:3" || object.Manifest.Has("labels", "team") {
		t.Errorf("team at %s, app at %s, original %v", team, app, object.Manifest)
	}
}

func TestAlignFollowsMergeKeys(t *testing.T) {
	documents := parse(t, "a.yaml", "c: [{name: added, image: x}, {name: web, image: z}]\n---\nc: [{name: web, image: v}]")
	rendered, earlier := map[string]any(documents[0].Manifest), map[string]any(documents[1].Manifest)
	if path, has := Align(rendered, earlier, model.Path{"c", 1, "image"}); !has || !path.Is("c", 0, "image") {
		t.Errorf("got %v, %v", path, has)
	}
	if path, has := Align(rendered, earlier, model.Path{"c", 0, "image"}); has {
		t.Errorf("an added item was found at %v", path)
	}
}
