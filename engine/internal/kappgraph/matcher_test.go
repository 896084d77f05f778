package kappgraph

import (
	"encoding/json"
	"testing"
)

func TestMatches(t *testing.T) {
	const resource = `{"group": "example.com", "kind": "Widget", "name": "first", "namespace": "shop", "space": "shop",
		"manifest": {"apiVersion": "example.com/v1", "metadata": {"annotations": {"a": "", "b": "x"}},
			"spec": {"size": 0, "tags": [], "parts": [{"name": null}, {"name": "lid"}]}}}`
	for matchers, want := range map[string]bool{
		``:                   false,
		`{}`:                 false,
		`{"allMatcher": {}}`: true,
		`{"apiGroupKindMatcher": {"kind": "Widget"}}`:                                            false,
		`{"apiGroupKindMatcher": {"apiGroup": "example.com", "kind": "Widget"}}`:                 true,
		`{"apiVersionKindMatcher": {"apiVersion": "example.com/v2", "kind": "Widget"}}`:          false,
		`{"apiVersionKindMatcher": {"apiVersion": "example.com/v1", "kind": "Widget"}}`:          true,
		`{"kindNamespaceNameMatcher": {"kind": "Widget", "name": "first"}}`:                      false,
		`{"kindNamespaceNameMatcher": {"kind": "Widget", "namespace": "shop", "name": "first"}}`: true,
		`{"hasAnnotationMatcher": {"keys": ["a", "b"]}}`:                                         true,
		`{"hasAnnotationMatcher": {"keys": ["a", "c"]}}`:                                         false,
		`{"hasNamespaceMatcher": {}}`:                                                            true,
		`{"hasNamespaceMatcher": {"names": ["db"]}}`:                                             false,
		`{"hasNamespaceMatcher": {"names": ["db"]}}, {"customResourceMatcher": {}}`:              true,
		`{"emptyFieldMatcher": {"path": ["spec", "size"]}}`:                                      false,
		`{"emptyFieldMatcher": {"path": ["spec", "tags"]}}`:                                      true,
		`{"emptyFieldMatcher": {"path": ["status", "ready"]}}`:                                   true,
		`{"emptyFieldMatcher": {"path": ["spec", "parts", {"index": 0}, "name"]}}`:               true,
		`{"emptyFieldMatcher": {"path": ["spec", "parts", {"index": 2}]}}`:                       true,
		`{"emptyFieldMatcher": {"path": ["spec", "parts", {"allIndexes": true}, "name"]}}`:       false,
		`{"andMatcher": {"matchers": [{"allMatcher": {}}, {"notMatcher": {"matcher":
			{"anyMatcher": {"matchers": [{"notMatcher": {"matcher": {"allMatcher": {}}}}]}}}}]}}`: true,
	} {
		var selection Selection
		if err := json.Unmarshal([]byte(`{"matchers": [`+matchers+`], "resource": `+resource+`}`), &selection); err != nil {
			t.Fatal(err)
		}
		if got := Matches(selection); got != want {
			t.Errorf("[%s] matches: %v, want %v", matchers, got, want)
		}
	}
}
