package policy

import (
	"encoding/json"
	"errors"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
)

// overJSON makes a builtin of a function between JSON-tagged types. Its argument holds parts of
// manifests, so a field of the wrong type is left empty and the rest is still read.
func overJSON[In, Out any](function func(In) Out) rego.BuiltinDyn {
	return func(_ rego.BuiltinContext, operands []*ast.Term) (*ast.Term, error) {
		data, err := ast.JSON(operands[0].Value)
		if err != nil {
			return nil, err
		}
		encoded, err := json.Marshal(data)
		if err != nil {
			return nil, err
		}
		var argument In
		var wrongType *json.UnmarshalTypeError
		if err := json.Unmarshal(encoded, &argument); err != nil && !errors.As(err, &wrongType) {
			return nil, err
		}
		result, err := ast.InterfaceToValue(function(argument))
		return ast.NewTerm(result), err
	}
}
