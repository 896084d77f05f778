package policy

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"go.yaml.in/yaml/v3"
)

// loadCatalogues returns a store that has each catalogue under data.kprov.catalog, users' entries last.
func loadCatalogues(builtin, user []Source) (storage.Store, error) {
	catalogues := map[string][]*yaml.Node{}
	for _, file := range builtin {
		entries, err := readEntries(file)
		if err != nil {
			return nil, err
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(file.Name, builtinPrefix+"catalog/"), "/")
		catalogues[stem(name)] = append(catalogues[stem(name)], entries...)
	}
	for _, file := range user {
		if err := extend(catalogues, file); err != nil {
			return nil, err
		}
	}
	data := map[string]any{}
	for name, entries := range catalogues {
		var decoded []any
		if err := (&yaml.Node{Kind: yaml.SequenceNode, Content: entries}).Decode(&decoded); err != nil {
			return nil, fmt.Errorf("catalogue %s: %w", name, err)
		}
		data[name] = toTerm(decoded).Value
	}
	return inmem.NewFromASTObject(objectOf(map[string]any{"kprov": map[string]any{"catalog": data}})), nil
}

func readEntries(file Source) ([]*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(file.Data, &document); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name, err)
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	if list := document.Content[0]; list.Kind != yaml.SequenceNode {
		return nil, fmt.Errorf("%s:%d: a catalogue file is a list of entries", file.Name, list.Line)
	}
	return document.Content[0].Content, nil
}

// extend adds a user's file, NAME.yaml or NAME/*.yaml, to the catalogue of that name.
func extend(catalogues map[string][]*yaml.Node, file Source) error {
	name := stem(path.Base(file.Name))
	if folder := path.Base(path.Dir(file.Name)); catalogues[name] == nil && catalogues[folder] != nil {
		name = folder
	}
	if catalogues[name] == nil {
		return fmt.Errorf("%s:1: there is no catalogue %q; did you mean %q?", file.Name, name, nearest(name, catalogues))
	}
	entries, err := readEntries(file)
	if err != nil {
		return err
	}
	known := shapeOf(catalogues[name])
	var failures []error
	for _, entry := range entries {
		if line, err := known.check(entry); err != nil {
			failures = append(failures, fmt.Errorf("%s:%d: %w", file.Name, line, err))
		}
	}
	catalogues[name] = append(catalogues[name], entries...)
	return errors.Join(failures...)
}

// shape is what a catalogue's entries look like: for each key, its type in every entry that has it.
type shape map[string][]string

func shapeOf(entries []*yaml.Node) shape {
	known := shape{}
	for _, entry := range entries {
		for pair := range slices.Chunk(entry.Content, 2) {
			known[pair[0].Value] = append(known[pair[0].Value], pair[1].ShortTag())
		}
	}
	return known
}

func (s shape) check(entry *yaml.Node) (line int, err error) {
	if entry.Kind != yaml.MappingNode {
		return entry.Line, errors.New("a catalogue entry is a mapping")
	}
	for pair := range slices.Chunk(entry.Content, 2) {
		key, tags := pair[0], s[pair[0].Value]
		if tags == nil {
			return key.Line, fmt.Errorf("unknown key %q; did you mean %q?", key.Value, nearest(key.Value, s))
		}
		if !slices.Contains(tags, pair[1].ShortTag()) {
			return key.Line, fmt.Errorf("%s must be of type %s", key.Value, strings.TrimPrefix(tags[0], "!!"))
		}
	}
	return 0, nil
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

func nearest[V any](name string, known map[string]V) string {
	return slices.MinFunc(slices.Sorted(maps.Keys(known)), func(a, b string) int {
		return levenshtein.ComputeDistance(name, a) - levenshtein.ComputeDistance(name, b)
	})
}
