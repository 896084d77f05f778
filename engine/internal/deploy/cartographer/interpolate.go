package cartographer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/util/jsonpath"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

const tagStart, tagEnd = "$(", ")$"

// Each error completes a sentence that starts with the expression.
var (
	errNoResult       = errors.New("matches nothing")
	errSeveralResults = errors.New("matches several values")
	errNull           = errors.New("is null, which cannot be part of a string")
	errTooLarge       = errors.New("makes the object larger than limits.file-size")
)

// evaluate returns the one value that a JSONPath expression, with or without its braces, picks.
func evaluate(expression string, root map[string]any) (any, error) {
	inner := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(expression, "{."), "."), "}")
	query := jsonpath.New("").AllowMissingKeys(true)
	if err := query.Parse("{." + inner + "}"); err != nil {
		return nil, fmt.Errorf("is not JSONPath: %w", err)
	}
	results, err := query.FindResults(root)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot be evaluated: %w", err)
	case len(results) == 0 || len(results[0]) == 0:
		return nil, errNoResult
	case len(results) > 1 || len(results[0]) > 1:
		return nil, errSeveralResults
	}
	return results[0][0].Interface(), nil
}

// interpolator substitutes the tags of a simple template.
type interpolator struct {
	context map[string]any
	// budget is how many more bytes tags may add. Resources that repeat their input grow exponentially.
	budget int64
}

// tagError is a tag that has no value, with the field that holds it.
type tagError struct {
	field model.Path
	err   error
}

func (in *interpolator) value(value any, field model.Path) (any, *tagError) {
	var failed *tagError
	switch typed := value.(type) {
	case map[string]any:
		stamped := make(map[string]any, len(typed))
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			if stamped[key], failed = in.value(typed[key], field.Join(key)); failed != nil {
				return nil, failed
			}
		}
		return stamped, nil
	case []any:
		stamped := make([]any, len(typed))
		for i, item := range typed {
			if stamped[i], failed = in.value(item, field.Join(i)); failed != nil {
				return nil, failed
			}
		}
		return stamped, nil
	case string:
		stamped, err := in.text(typed)
		if err != nil {
			return nil, &tagError{field, err}
		}
		return stamped, nil
	}
	return value, nil
}

// text keeps the type of a tag that is the whole string, and splices any others.
func (in *interpolator) text(text string) (any, error) {
	var spliced strings.Builder
	for rest := text; ; {
		before, opened, _ := strings.Cut(rest, tagStart)
		expression, after, closed := strings.Cut(opened, tagEnd)
		if !closed {
			return spliced.String() + rest, nil
		}
		value, spelled, err := in.tag(expression)
		isWhole := text == tagStart+expression+tagEnd
		if err == nil && value == nil && !isWhole {
			err = errNull
		}
		if err != nil {
			return nil, fmt.Errorf("%s%s%s %w", tagStart, expression, tagEnd, err)
		}
		if isWhole {
			return value, nil
		}
		spliced.WriteString(before + spelled)
		rest = after
	}
}

func (in *interpolator) tag(expression string) (value any, spelled string, err error) {
	value, err = evaluate(expression, in.context)
	if err != nil && in.leadsIntoUnknown(expression) {
		value, err = unknown, nil
	}
	if err != nil {
		return nil, "", err
	}
	spelled, isText := value.(string)
	if !isText {
		// What was decoded from YAML always encodes.
		encoded, _ := json.Marshal(value)
		spelled = string(encoded)
	}
	if in.budget -= int64(len(spelled)); in.budget < 0 {
		return nil, "", errTooLarge
	}
	return value, spelled, nil
}

// leadsIntoUnknown reports whether the expression looks inside a config that is not known.
func (in *interpolator) leadsIntoUnknown(expression string) bool {
	if !strings.HasPrefix(strings.TrimLeft(expression, "{."), "config") {
		return false
	}
	for end, char := range expression {
		if char == '.' || char == '[' {
			if value, _ := evaluate(expression[:end], in.context); value == unknown {
				return true
			}
		}
	}
	return false
}
