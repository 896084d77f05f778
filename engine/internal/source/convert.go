package source

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// converter turns nodes into manifest values. It exists because the library's own decoding gives
// no position for a runaway alias, and does not read scalars as Kubernetes does.
type converter struct {
	limits model.Limits
	// aliases are those being expanded, outermost first.
	aliases []*yaml.Node
	// expanded counts the nodes that aliases have added to the file.
	expanded int
}

func faultAt(node *yaml.Node, help, format string, args ...any) *SyntaxError {
	return &SyntaxError{Line: node.Line, Column: node.Column, Message: fmt.Sprintf(format, args...), Help: help}
}

func (c *converter) convert(node *yaml.Node, depth int) (any, *SyntaxError) {
	if depth > c.limits.Nesting {
		return nil, faultAt(node, "raise limits.nesting in the config if this is meant",
			"the document nests deeper than the nesting limit of %d", c.limits.Nesting)
	}
	if len(c.aliases) > 0 {
		if c.expanded++; c.expanded > c.limits.AliasNodes {
			return nil, faultAt(c.aliases[0], "raise limits.alias-nodes in the config if this is meant",
				"aliases expand past the alias-nodes limit of %d", c.limits.AliasNodes)
		}
	}
	switch node.Kind {
	case yaml.AliasNode:
		return c.alias(node, depth)
	case yaml.MappingNode:
		return c.mapping(node, depth)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			var err *SyntaxError
			if items[i], err = c.convert(item, depth+1); err != nil {
				return nil, err
			}
		}
		return items, nil
	default:
		return scalar(node), nil
	}
}

func (c *converter) alias(node *yaml.Node, depth int) (any, *SyntaxError) {
	if slices.Contains(c.aliases, node) {
		return nil, faultAt(node, "", "the alias *%s lies inside its own anchor, so it never ends", node.Value)
	}
	c.aliases = append(c.aliases, node)
	defer func() { c.aliases = c.aliases[:len(c.aliases)-1] }()
	return c.convert(node.Alias, depth)
}

func (c *converter) mapping(node *yaml.Node, depth int) (any, *SyntaxError) {
	mapping := make(map[string]any, len(node.Content)/2)
	var merged []any
	for i := 0; i < len(node.Content); i += 2 {
		key := target(node.Content[i])
		if key.Kind != yaml.ScalarNode {
			return nil, faultAt(key, "", "not a valid manifest: a key is a mapping or a list")
		}
		value, err := c.convert(node.Content[i+1], depth+1)
		if err != nil {
			return nil, err
		}
		if isMerge(key) {
			merged = append(merged, asList(value)...)
			continue
		}
		if _, repeated := mapping[key.Value]; repeated {
			return nil, faultAt(node.Content[i], "keep one of the two", "not valid YAML: duplicate key %q", key.Value)
		}
		mapping[key.Value] = value
	}
	for _, defaults := range merged {
		fields, isMapping := defaults.(map[string]any)
		if !isMapping {
			return nil, faultAt(node, "", "not valid YAML: << merges something that is not a mapping")
		}
		for key, value := range fields {
			if _, overridden := mapping[key]; !overridden {
				mapping[key] = value
			}
		}
	}
	return mapping, nil
}

func asList(value any) []any {
	if list, isList := value.([]any); isList {
		return list
	}
	return []any{value}
}

func isMerge(key *yaml.Node) bool { return key.Value == "<<" && key.ShortTag() == "!!merge" }

func target(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// scalar reads a value as kubectl does: with YAML 1.1's booleans, and with dates left as text.
func scalar(node *yaml.Node) any {
	switch node.ShortTag() {
	case "!!null":
		return nil
	case "!!int":
		var number int64
		if node.Decode(&number) == nil {
			return number
		}
	case "!!float":
		var number float64
		if node.Decode(&number) == nil && !math.IsInf(number, 0) && !math.IsNaN(number) {
			return number
		}
	case "!!bool":
		return strings.EqualFold(node.Value, "true")
	}
	if node.Style == 0 {
		switch node.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
			return true
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
			return false
		}
	}
	return node.Value
}
