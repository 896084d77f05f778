package policy

import (
	"context"
	"slices"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/itchyny/gojq"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/open-policy-agent/opa/v1/topdown/builtins"
	"github.com/open-policy-agent/opa/v1/types"
	"github.com/open-policy-agent/opa/v1/util"

	"github.com/kprov-lint/kprov-lint/engine/internal/kappgraph"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// jqTime is how long Argo CD lets an ignore rule's expression run.
const jqTime = time.Second

// builtins returns the functions that Go adds to Rego.
func (p *Policy) builtins() []*tester.Builtin {
	return []*tester.Builtin{
		builtin("kprov.distance", types.NewFunction(types.Args(types.S, types.S), types.N), distance),
		builtin("kprov.group", types.NewFunction(types.Args(types.A), types.A), group),
		builtin("kprov.input", types.NewFunction(types.Args(types.A), types.A), p.testInput),
		builtin("kprov.jq_covers", types.NewFunction(types.Args(types.A, types.A, types.A), types.B), jqCovers),
		builtin("kprov.kapp_matches", types.NewFunction(types.Args(types.A), types.B), overJSON(kappgraph.Matches)),
		builtin("kprov.kapp_order", types.NewFunction(types.Args(types.A), types.A), overJSON(kappgraph.Order)),
	}
}

func builtin(name string, signature *types.Function, implementation rego.BuiltinDyn) *tester.Builtin {
	return &tester.Builtin{
		Decl: &ast.Builtin{Name: name, Decl: signature},
		Func: rego.FunctionDyn(&rego.Function{Name: name, Decl: signature}, implementation),
	}
}

// sandbox leaves out every builtin that can reach the network, the clock, randomness or the environment.
func sandbox(added []*tester.Builtin) *ast.Capabilities {
	capabilities := ast.CapabilitiesForThisVersion()
	capabilities.AllowNet = []string{}
	capabilities.Builtins = slices.DeleteFunc(capabilities.Builtins, func(b *ast.Builtin) bool { return b.Nondeterministic })
	for _, b := range added {
		capabilities.Builtins = append(capabilities.Builtins, b.Decl)
	}
	return capabilities
}

func distance(_ rego.BuiltinContext, operands []*ast.Term) (*ast.Term, error) {
	var words [2]string
	for i := range words {
		word, err := builtins.StringOperand(operands[i].Value, i+1)
		if err != nil {
			return nil, err
		}
		words[i] = string(word)
	}
	return ast.InternedTerm(levenshtein.ComputeDistance(words[0], words[1])), nil
}

// group turns [key, value] pairs into an object of lists in linear time, which Rego has no sure way to do.
func group(_ rego.BuiltinContext, operands []*ast.Term) (*ast.Term, error) {
	pairs, err := builtins.ArrayOperand(operands[0].Value, 1)
	if err != nil {
		return nil, err
	}
	groups := util.NewHasherMap[*ast.Term, []*ast.Term]((*ast.Term).Equal)
	for i := range pairs.Len() {
		pair, isList := pairs.Elem(i).Value.(*ast.Array)
		if !isList || pair.Len() != 2 {
			return nil, builtins.NewOperandErr(1, "must be a list of [key, value] pairs")
		}
		members, _ := groups.Get(pair.Elem(0))
		groups.Put(pair.Elem(0), append(members, pair.Elem(1)))
	}
	grouped := ast.NewObject()
	groups.Iter(func(key *ast.Term, members []*ast.Term) bool {
		grouped.Insert(key, ast.ArrayTerm(members...))
		return false
	})
	return ast.NewTerm(grouped), nil
}

func jqCovers(call rego.BuiltinContext, operands []*ast.Term) (*ast.Term, error) {
	expression, _ := operands[0].Value.(ast.String)
	var manifest map[string]any
	var field fieldPath
	if err := ast.As(operands[1].Value, &manifest); err != nil {
		return nil, err
	}
	if err := ast.As(operands[2].Value, &field); err != nil {
		return nil, err
	}
	return ast.InternedTerm(deletes(call.Context, string(expression), manifest, model.Path(field))), nil
}

// deletes reports whether the expression selects the field or one of its ancestors. Asking for
// paths, rather than deleting and looking again, is not misled by list items that move up.
func deletes(ctx context.Context, expression string, manifest model.Manifest, field model.Path) bool {
	query, err := gojq.Parse("[path(" + expression + ")]")
	if err != nil {
		return false
	}
	if !manifest.Has(field...) {
		// A controller's field is on the live object even where Git omits it.
		manifest = manifest.With(field, nil)
	}
	ctx, cancel := context.WithTimeout(ctx, jqTime)
	defer cancel()
	result, _ := query.RunWithContext(ctx, map[string]any(manifest)).Next()
	selected, _ := result.([]any)
	return slices.ContainsFunc(selected, func(found any) bool {
		segments, _ := found.([]any)
		return selects(segments, manifest, field)
	})
}

// selects compares one of jq's paths, in which an index may be negative or a slice, with the field's.
func selects(segments []any, manifest model.Manifest, field model.Path) bool {
	if len(segments) > len(field) {
		return false
	}
	for i, segment := range segments {
		index, isIndex := field[i].(int)
		if !isIndex {
			if segment != field[i] {
				return false
			}
			continue
		}
		length := len(manifest.List(field[:i]...))
		from := jqIndex(segment, length, length)
		to := from + 1
		if slice, isSlice := segment.(map[string]any); isSlice {
			from, to = jqIndex(slice["start"], length, 0), jqIndex(slice["end"], length, length)
		}
		if index < from || index >= to {
			return false
		}
	}
	return true
}

func jqIndex(segment any, length, otherwise int) int {
	index, isIndex := segment.(int)
	switch {
	case !isIndex:
		return otherwise
	case index < 0:
		return index + length
	}
	return index
}
