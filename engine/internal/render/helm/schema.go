package helm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// checkValues returns why Helm would refuse the values before it renders anything.
func (in *installation) checkValues() error {
	scope, err := in.scope()
	if err != nil || in.SkipSchema || len(in.missing()) > 0 || model.IsUnknown(fmt.Sprint(in.values)) {
		return err
	}
	values, err := scope.Table("Values")
	if err != nil {
		return err
	}
	if violations := violationsIn(in.chart, values.AsMap(), ""); len(violations) > 0 {
		return fmt.Errorf("the values do not meet values.schema.json: %s", slices.Min(violations))
	}
	return nil
}

// violationsIn names the field and the keyword of each violation. The library's own messages quote
// the value, which may be a secret.
func violationsIn(owner *chart.Chart, values map[string]any, prefix string) []string {
	var violations []string
	var invalid *jsonschema.ValidationError
	if schema := compileOffline(owner.Schema); schema != nil && errors.As(schema.Validate(values), &invalid) {
		violations = describe(invalid, prefix)
	}
	for _, dependency := range owner.Dependencies() {
		if own, isMapping := values[dependency.Name()].(map[string]any); isMapping {
			violations = append(violations, violationsIn(dependency, own, prefix+"."+dependency.Name())...)
		}
	}
	return violations
}

func describe(invalid *jsonschema.ValidationError, prefix string) []string {
	if len(invalid.Causes) == 0 {
		field := strings.Join(append([]string{".Values" + prefix}, invalid.InstanceLocation...), ".")
		return []string{field + " " + complaint(invalid.ErrorKind)}
	}
	var violations []string
	for _, cause := range invalid.Causes {
		violations = append(violations, describe(cause, prefix)...)
	}
	return violations
}

func complaint(violation jsonschema.ErrorKind) string {
	switch violation := violation.(type) {
	case *kind.Required:
		return "lacks " + strings.Join(violation.Missing, ", ")
	case *kind.AdditionalProperties:
		return "may not have " + strings.Join(slices.Sorted(slices.Values(violation.Properties)), ", ")
	case *kind.Type:
		return fmt.Sprintf("is of type %s, not %s", violation.Got, strings.Join(violation.Want, " or "))
	default:
		return fmt.Sprintf("breaks the rule %q", strings.Join(violation.KeywordPath(), "/"))
	}
}

// compileOffline returns nil for no schema, and for one that needs another document.
func compileOffline(text []byte) *jsonschema.Schema {
	const address = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err != nil || compiler.AddResource(address, document) != nil {
		return nil
	}
	schema, _ := compiler.Compile(address)
	return schema
}
