package ytt

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"carvel.dev/ytt/pkg/filepos"
	"carvel.dev/ytt/pkg/yamlmeta"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// document is one rendered object on its way out of the worker.
type document struct {
	JSON    []byte
	Outline outline
}

// outline says where a document, map entry or list item was written, and likewise for all below it.
type outline struct {
	Key string
	// File is an index into the request's files. Line is 0 for what Starlark code built.
	File, Line int
	Children   []outline
}

func (index fileIndex) documents(set *yamlmeta.DocumentSet, keepAll bool) ([]document, error) {
	var documents []document
	var add func(value any, at outline) error
	add = func(value any, at outline) error {
		fields, isMapping := value.(map[string]any)
		manifest := model.Manifest(fields)
		if strings.HasSuffix(manifest.Kind(), "List") && manifest.Has("items") {
			for i, item := range manifest.List("items") {
				if err := add(item, at.child("items").Children[i]); err != nil {
					return err
				}
			}
			return nil
		}
		if !manifest.IsKubernetes() && (!keepAll || !isMapping) {
			return nil
		}
		encoded, err := json.Marshal(fields)
		documents = append(documents, document{encoded, at})
		return err
	}
	for _, rendered := range set.Items {
		if err := add(index.convert(yamlmeta.NewASTFromInterface(rendered.Value), rendered.Position)); err != nil {
			return nil, err
		}
	}
	return documents, nil
}

func (index fileIndex) convert(value any, position *filepos.Position) (any, outline) {
	var at outline
	if position.IsKnown() {
		if file, known := index[position.GetFile()]; known {
			at.File, at.Line = file, position.LineNum()
		}
	}
	switch typed := value.(type) {
	case *yamlmeta.Map:
		fields := make(map[string]any, len(typed.Items))
		for _, item := range typed.Items {
			converted, child := index.convert(item.Value, item.Position)
			child.Key = fmt.Sprint(item.Key)
			fields[child.Key], at.Children = converted, append(at.Children, child)
		}
		return fields, at
	case *yamlmeta.Array:
		items := make([]any, len(typed.Items))
		at.Children = make([]outline, len(typed.Items))
		for i, item := range typed.Items {
			items[i], at.Children[i] = index.convert(item.Value, item.Position)
		}
		return items, at
	case float64:
		if math.IsInf(typed, 0) || math.IsNaN(typed) {
			return fmt.Sprint(typed), at
		}
	}
	return value, at
}

// child returns the entry of a key or index, or nil.
func (o *outline) child(segment any) *outline {
	if index, isIndex := segment.(int); isIndex {
		if index < 0 || index >= len(o.Children) {
			return nil
		}
		return &o.Children[index]
	}
	for i := range o.Children {
		if o.Children[i].Key == segment {
			return &o.Children[i]
		}
	}
	return nil
}
