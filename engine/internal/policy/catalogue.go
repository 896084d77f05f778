package policy

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
	"github.com/kprov-lint/kprov-lint/engine/internal/suggest"
)

// entry is one item of a catalogue.
type entry struct {
	fields model.Manifest
	at     model.Ref
}

// loadCatalogues returns a store that has each catalogue under data.kprov.catalog, users' entries last.
func loadCatalogues(builtin, user []Source, limits model.Limits) (storage.Store, error) {
	catalogues := map[string][]entry{}
	for _, file := range builtin {
		entries, err := readEntries(file, model.DefaultLimits())
		if err != nil {
			return nil, err
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(file.Name, builtinPrefix+"catalog/"), "/")
		catalogues[stem(name)] = append(catalogues[stem(name)], entries...)
	}
	for _, file := range user {
		if err := extend(catalogues, file, limits); err != nil {
			return nil, err
		}
	}
	data := mapTerm(catalogues, func(entries []entry) *ast.Term {
		return listTerm(entries, func(e entry) *ast.Term { return mapTerm(e.fields, toTerm) })
	})
	return inmem.NewFromASTObject(objectOf(fields{"kprov": fields{"catalog": data}})), nil
}

func readEntries(file Source, limits model.Limits) ([]entry, error) {
	documents, invalid := source.NewFile(file.Name, file.Data, limits).Documents()
	if invalid != nil {
		return nil, fmt.Errorf("%s:%d: %s", file.Name, invalid.Line, invalid.Message)
	}
	var entries []entry
	for _, document := range documents {
		list, isList := document.Value.([]any)
		if !isList {
			return nil, errorIn(model.Ref{Origin: document}, "a catalogue file is a list of entries")
		}
		for i, item := range list {
			mapping, isMapping := item.(map[string]any)
			e := entry{mapping, model.Ref{Origin: document, Path: model.Path{i}}}
			if !isMapping {
				return nil, errorIn(e.at, "a catalogue entry is a mapping")
			}
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// extend adds a user's file, NAME.yaml or NAME/*.yaml, to the catalogue of that name.
func extend(catalogues map[string][]entry, file Source, limits model.Limits) error {
	name := stem(path.Base(file.Name))
	if folder := path.Base(path.Dir(file.Name)); catalogues[name] == nil && catalogues[folder] != nil {
		name = folder
	}
	if catalogues[name] == nil {
		nearest := suggest.Nearest(name, slices.Collect(maps.Keys(catalogues)))
		return fmt.Errorf("%s:1: there is no catalogue %q; did you mean %q?", file.Name, name, nearest)
	}
	entries, err := readEntries(file, limits)
	if err != nil {
		return err
	}
	known := shapeOf(catalogues[name])
	var failures []error
	for _, e := range entries {
		failures = append(failures, known.check(e))
	}
	catalogues[name] = append(catalogues[name], entries...)
	return errors.Join(failures...)
}

// shape is what a catalogue's entries look like. It is learnt from them, so that no schema can go stale.
type shape struct {
	// types holds, for each key, its type in every entry that has it.
	types   map[string][]string
	entries int
}

func shapeOf(entries []entry) shape {
	known := shape{map[string][]string{}, len(entries)}
	for _, e := range entries {
		for key, value := range e.fields {
			known.types[key] = append(known.types[key], ast.ValueName(toTerm(value).Value))
		}
	}
	return known
}

func (s shape) check(e entry) error {
	keys := slices.Sorted(maps.Keys(s.types))
	for _, key := range slices.Sorted(maps.Keys(e.fields)) {
		if s.types[key] == nil {
			return errorIn(e.at.Field(key), "unknown key %q; did you mean %q?", key, suggest.Nearest(key, keys))
		}
		if !slices.Contains(s.types[key], ast.ValueName(toTerm(e.fields[key]).Value)) {
			return errorIn(e.at.Field(key), "%s must be of type %s", key, s.types[key][0])
		}
	}
	for _, key := range keys {
		// A team's own operator has no public source to cite.
		if len(s.types[key]) == s.entries && key != "source" && !e.fields.Has(key) {
			return errorIn(e.at, "the entry lacks %q", key)
		}
	}
	return nil
}

func errorIn(at model.Ref, format string, args ...any) error {
	position := at.Position()
	return errorAt(&ast.Location{File: position.File, Row: position.Line}, format, args...)
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
