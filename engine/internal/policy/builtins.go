package policy

import (
	"context"
	"fmt"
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

// deletes reports whether del(expression) removes the field. The field is swapped for a marker
// only after the expression has chosen its paths, so that it sees the true values, and a list item
// that moves up into the field's place is not mistaken for it.
func deletes(ctx context.Context, expression string, manifest model.Manifest, field model.Path) bool {
	const program = `[path(%s
		)] as $chosen | setpath($field; $marker) | delpaths($chosen) | any(..; . == $marker) | not`
	query, err := gojq.Parse(fmt.Sprintf(program, expression))
	if err != nil {
		return false
	}
	code, err := gojq.Compile(query, gojq.WithVariables([]string{"$field", "$marker"}))
	if err != nil {
		return false
	}
	if !manifest.Has(field...) {
		// A controller's field is on the live object even where Git omits it.
		manifest = manifest.With(field, nil)
	}
	ctx, cancel := context.WithTimeout(ctx, jqTime)
	defer cancel()
	deleted, _ := code.RunWithContext(ctx, map[string]any(manifest), []any(field), "\x00marker").Next()
	return deleted == true
}
