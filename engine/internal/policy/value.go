package policy

import (
	"math"
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"
)

// fields is a Rego object in the making. Its values are anything that toTerm takes.
type fields = map[string]any

// toTerm converts decoded YAML, which may hold Rego values already. Unlike OPA's own conversion it
// copes with .inf and .nan, on which the evaluator would panic.
func toTerm(data any) *ast.Term {
	switch data := data.(type) {
	case *ast.Term:
		return data
	case string:
		return ast.InternedTerm(data)
	case int:
		return ast.InternedTerm(data)
	case float64:
		if math.IsInf(data, 0) || math.IsNaN(data) {
			return ast.StringTerm(strconv.FormatFloat(data, 'g', -1, 64))
		}
	case map[string]any:
		return mapTerm(data, toTerm)
	case []any:
		return listTerm(data, toTerm)
	case []int:
		return idsTerm(data)
	}
	return ast.NewTerm(ast.MustInterfaceToValue(data))
}

func objectOf(data fields) ast.Object {
	object, _ := toTerm(data).Value.(ast.Object)
	return object
}

func mapTerm[V any](mapping map[string]V, convert func(V) *ast.Term) *ast.Term {
	pairs := make([][2]*ast.Term, 0, len(mapping))
	for key, value := range mapping {
		pairs = append(pairs, ast.Item(ast.InternedTerm(key), convert(value)))
	}
	return ast.ObjectTerm(pairs...)
}

func listTerm[V any](list []V, convert func(V) *ast.Term) *ast.Term {
	terms := make([]*ast.Term, len(list))
	for i, item := range list {
		terms[i] = convert(item)
	}
	return ast.ArrayTerm(terms...)
}

func idsTerm(ids []int) *ast.Term { return listTerm(ids, ast.InternedTerm[int]) }
