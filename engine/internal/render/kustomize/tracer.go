package kustomize

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/kprov-lint/kprov-lint/engine/internal/blame"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// Marks are top-level keys, which survive a patch that replaces all annotations. Generators can
// set only annotations, and keep only those of an object that they merge with.
const (
	markPrefix = "kprov-lint."
	sourceMark = markPrefix + "source"
	layersMark = markPrefix + "layers"
)

// layerMarker is a transformer that leaves a mark on every object that passes its layer.
const layerMarker = `apiVersion: builtin
kind: AnnotationsTransformer
metadata: {name: %[1]s}
annotations: {%[1]s: x}
fieldSpecs:
- {path: ` + layersMark + `, create: true}
- {kind: ConfigMap, path: metadata/annotations, create: true}
- {kind: Secret, path: metadata/annotations, create: true}
`

// tracer runs a build a second time, with each source document, patch, generator and layer changed
// to leave a mark on the objects that it reaches. Only the marks of that build are used, so
// tracing cannot change what is linted. A nil tracer changes nothing.
type tracer struct {
	*draft
	count   int
	sources map[string]*source.File
	// layerMarks, generators and writers are by layer, the last two in the order in which they run.
	layerMarks map[*layer]string
	generators map[*layer][]generator
	writers    map[*layer][]writer
	patchMarks map[*patch][]writer
	// pluginLayers build plugin configs, not objects.
	pluginLayers map[*layer]bool
}

// origins returns a function that finds the origin of each built manifest, once.
func (d *draft) origins(ctx context.Context, manifests []model.Manifest) func() []model.Origin {
	return sync.OnceValue(func() []model.Origin {
		marks := d.newTracer()
		marked, err := d.run(ctx, marks)
		origins := make([]model.Origin, len(manifests))
		for i, manifest := range manifests {
			if err == nil && len(marked) == len(manifests) && marked[i].Kind() == manifest.Kind() {
				origins[i] = marks.history(manifest, marked[i])
			} else {
				origins[i] = marks.byName(manifest)
			}
		}
		return origins
	})
}

func (d *draft) newTracer() *tracer {
	marks := &tracer{
		draft:        d,
		sources:      map[string]*source.File{},
		layerMarks:   map[*layer]string{},
		generators:   map[*layer][]generator{},
		writers:      map[*layer][]writer{},
		patchMarks:   map[*patch][]writer{},
		pluginLayers: map[*layer]bool{},
	}
	for _, holder := range d.layers {
		for _, entry := range holder.entries {
			if entry.dir != "" && (entry.role == pluginRole || marks.pluginLayers[holder]) {
				marks.pluginLayers[d.below(holder, entry)] = true
			}
		}
	}
	return marks
}

func (t *tracer) newMark() string {
	t.count++
	return markPrefix + strconv.Itoa(t.count)
}

// resource returns a file's content, with each object marked by the file's name and its place in it.
func (t *tracer) resource(holder *layer, from entry) []byte {
	if t == nil || from.role != resourceRole || t.pluginLayers[holder] {
		return from.file.Data
	}
	t.sources[from.name] = from.file
	key := source.Named{Name: from.name, File: from.file}
	marked, known := t.planner.marked.Load(key)
	if !known {
		marked, _ = t.planner.marked.LoadOrStore(key, markSources(key))
	}
	data, _ := marked.([]byte)
	return data
}

func markSources(file source.Named) []byte {
	var marked []any
	for i, document := range sourceDocuments(file.File) {
		mark := fmt.Sprintf("%d %s", i, file.Name)
		manifest := document.Manifest().With(model.Path{sourceMark}, mark)
		if kind := manifest.Kind(); kind == "ConfigMap" || kind == "Secret" {
			manifest = manifest.With(model.Path{"metadata", "annotations", sourceMark}, mark)
		}
		marked = append(marked, manifest)
	}
	return asStream(marked)
}

func sourceDocuments(file *source.File) []*source.Document {
	documents, _ := file.Documents()
	var items []*source.Document
	for _, document := range documents {
		items = append(items, document.Items()...)
	}
	return slices.DeleteFunc(items, func(item *source.Document) bool { return len(item.Manifest()) == 0 })
}

// patch returns one document of a patch.
func (t *tracer) patch(holder *layer, entry *patch, document *source.Document) any {
	if t == nil || t.pluginLayers[holder] {
		return document.Value
	}
	mark := t.newMark()
	t.patchMarks[entry] = append(t.patchMarks[entry], ifMarked(mark, patchWriter(entry, document)))
	return withMark(document.Value, mark)
}

// layer marks a kustomization, after its patches, and lists its writers in the order in which
// kustomize runs them.
func (t *tracer) layer(current *layer, changed edits) {
	if t == nil || t.pluginLayers[current] {
		return
	}
	config := current.config
	t.markGenerators(current, changed)
	writers := slices.Concat(
		t.patchesIn(current, config, "patchesStrategicMerge", "patches"),
		metadataWriters(config),
		t.patchesIn(current, config, "patchesJson6902"),
		replicaWriters(config, "replicas.*"),
		imageWriters(config, "images.*"),
		t.markReplacements(current, config, changed),
	)
	for _, plugin := range current.plugins {
		for _, transformer := range plugin.configs {
			writers = slices.Concat(writers, t.patchesIn(current, transformer), transformerWriters(transformer),
				t.markReplacements(current, transformer, changed))
		}
	}
	t.writers[current] = writers

	t.layerMarks[current] = t.newMark()
	changed[config] = appendTo(changed.of(config), "transformers", fmt.Sprintf(layerMarker, t.layerMarks[current]))
	if key, found := spelling(config.Manifest, "buildMetadata"); found && !t.mayOverwriteOrigin() {
		// Any option makes kustomize several times slower.
		changed[config] = changed[config].Without(key)
	}
}

// patchesIn returns the writers of a config's patches: of those in the given lists, or of all.
func (t *tracer) patchesIn(current *layer, holder *model.Object, lists ...string) []writer {
	var writers []writer
	for _, patch := range current.patches {
		inList := func(list string) bool { return strings.EqualFold(list, patch.item.list) }
		if patch.holder == holder && (len(lists) == 0 || slices.ContainsFunc(lists, inList)) {
			writers = append(writers, t.patchMarks[patch]...)
		}
	}
	return writers
}

// marksOn runs in the worker, and returns an object's kind and marks.
func marksOn(object *resource.Resource) map[string]string {
	marks := map[string]string{"kind": object.GetKind()}
	for key, value := range object.GetAnnotations() {
		if strings.HasPrefix(key, markPrefix) {
			marks[key] = value
		}
	}
	content := object.YNode().Content
	for i := 0; i+1 < len(content); i += 2 {
		key, value := content[i].Value, content[i+1]
		switch {
		case key == layersMark:
			for j := 0; j < len(value.Content); j += 2 {
				marks[value.Content[j].Value] = ""
			}
		case key == sourceMark:
			marks[key] = value.Value
		case strings.HasPrefix(key, markPrefix):
			marks[key] = ""
		}
	}
	return marks
}

// history gathers, from an object's marks, its source and all that wrote to it afterwards.
func (t *tracer) history(manifest, marks model.Manifest) model.Origin {
	story := &history{rendered: manifest, marks: marks}
	if index, name, found := strings.Cut(marks.Text(sourceMark), " "); found && t.sources[name] != nil {
		documents := sourceDocuments(t.sources[name])
		if i, err := strconv.Atoi(index); err == nil && i < len(documents) {
			story.source = documents[i].Object()
		}
	}
	t.collect(story, t.root)
	if story.source == nil {
		named := t.byName(manifest)
		story.source = &model.Object{Manifest: manifest, Origin: named}
	}
	return story
}

func (t *tracer) collect(story *history, current *layer) {
	if !story.marks.Has(t.layerMarks[current]) {
		return
	}
	descend := func(role role) {
		for _, entry := range current.entries {
			if entry.role == role && entry.dir != "" {
				t.collect(story, t.below(current, entry))
			}
		}
	}
	descend(resourceRole)
	for _, generator := range t.generators[current] {
		if story.marks.Has(generator.mark) {
			story.addGenerator(generator)
		}
	}
	descend(componentRole)
	story.writers = append(story.writers, t.writers[current]...)
}

// byName is the last resort, where marks are lost or break the build: the source document of the
// same kind whose name is most like the object's, else the root kustomization.
func (t *tracer) byName(manifest model.Manifest) model.Origin {
	var best *source.Document
	for _, name := range sortedKeys(t.sources) {
		for _, document := range sourceDocuments(t.sources[name]) {
			written := document.Manifest()
			if written.Kind() == manifest.Kind() && strings.Contains(manifest.Name(), written.Name()) &&
				(best == nil || len(written.Name()) > len(best.Manifest().Name())) {
				best = document
			}
		}
	}
	if best == nil {
		return blame.Fixed(t.root.config.Field())
	}
	return &history{rendered: manifest, source: best.Object()}
}

func sortedKeys[V any](mapping map[string]V) []string { return slices.Sorted(maps.Keys(mapping)) }
