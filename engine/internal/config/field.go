package config

import (
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
	"github.com/kprov-lint/kprov-lint/engine/internal/suggest"
)

// field is a value of the config, with aliases and merge keys resolved.
type field struct {
	// key is the field's own, and title what errors call it.
	key, title string
	// at is the key or the list item.
	at model.Position
	*source.Document
}

// keys gives each key of a mapping its reader.
type keys map[string]func(field) error

func documentField(document *source.Document) field {
	return field{title: "the config", at: document.File.Locate(document.Node.Line, document.Node.Column), Document: document}
}

func errorAt(at model.Position, format string, args ...any) error {
	return fmt.Errorf("%s: %s", at, fmt.Sprintf(format, args...))
}

func (f field) errorf(format string, args ...any) error { return errorAt(f.at, format, args...) }

// mustBe says what the value should have been, at the value.
func (f field) mustBe(expected string) error {
	if f.Node.Kind == yaml.ScalarNode && f.Value != nil {
		expected += fmt.Sprintf(", not %q", f.Node.Value)
	}
	return errorAt(f.valueAt(), "%s must be %s", f.title, expected)
}

func (f field) valueAt() model.Position { return f.File.Locate(f.Node.Line, f.Node.Column) }

func unknown(at model.Position, what, word string, valid []string) error {
	return errorAt(at, "unknown %s %q; did you mean %q?", what, word, suggest.Nearest(word, valid))
}

func (f field) child(segment, value any) field {
	key, node, _ := f.Find(model.Path{segment})
	return field{at: f.File.Locate(key.Line, key.Column), Document: &source.Document{File: f.File, Node: node, Value: value}}
}

// entries returns a mapping's fields in the file's order. A key with nothing under it has none.
func (f field) entries() ([]field, error) {
	mapping, isMapping := f.Value.(map[string]any)
	if !isMapping && f.Value != nil {
		return nil, f.mustBe("a mapping")
	}
	var entries []field
	for key, value := range mapping {
		entry := f.child(key, value)
		entry.key, entry.title = key, key
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b field) int { return a.at.Compare(b.at) })
	return entries, nil
}

func (f field) read(readers keys) error {
	entries, err := f.entries()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		read, known := readers[entry.key]
		if !known {
			return unknown(entry.at, "key", entry.key, slices.Collect(maps.Keys(readers)))
		}
		if err := read(entry); err != nil {
			return err
		}
	}
	return nil
}

func into[T any](target *T, parse func(field) (T, error)) func(field) error {
	return func(f field) (err error) {
		*target, err = parse(f)
		return err
	}
}

func listOf[T any](parse func(field) (T, error)) func(field) ([]T, error) {
	return func(f field) ([]T, error) {
		values, isList := f.Value.([]any)
		if !isList && f.Value != nil {
			return nil, f.mustBe("a list")
		}
		var list []T
		for i, value := range values {
			item := f.child(i, value)
			item.title = "an item of " + f.title
			parsed, err := parse(item)
			if err != nil {
				return nil, err
			}
			list = append(list, parsed)
		}
		return list, nil
	}
}
