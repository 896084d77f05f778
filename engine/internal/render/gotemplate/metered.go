package gotemplate

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// itemSize is what a value costs besides its text.
const itemSize = 64

// multiplying are the functions whose result can be as large as the product of two arguments.
var multiplying = strings.Fields(`repeat indent nindent replace join wrapWith printf until untilStep seq
	regexReplaceAll mustRegexReplaceAll regexReplaceAllLiteral mustRegexReplaceAllLiteral
	randAlphaNum randAlpha randAscii randNumeric randBytes`)

var wideVerb = regexp.MustCompile(`%[^a-zA-Z%]*(\d{3}|\*)`)

func (s *Sandbox) functions() template.FuncMap {
	functions := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(functions, name)
	}
	maps.Copy(functions, Repeatable(""))
	maps.Copy(functions, s.extra)
	// The builtins that make text have to be metered too.
	maps.Copy(functions, template.FuncMap{
		"print": fmt.Sprint, "println": fmt.Sprintln, "printf": narrowPrintf,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	})
	withoutMutation(functions)
	for name, function := range functions {
		functions[name] = s.metered(reflect.ValueOf(function), slices.Contains(multiplying, name))
	}
	return functions
}

func narrowPrintf(format string, operands ...any) (string, error) {
	if wideVerb.MatchString(format) {
		return "", fmt.Errorf("printf with so wide a field %w", ErrUnsupported)
	}
	return fmt.Sprintf(format, operands...), nil
}

// withoutMutation keeps a value from growing, or coming to hold itself, after it was measured.
func withoutMutation(functions template.FuncMap) {
	for _, name := range []string{"set", "unset"} {
		functions[name] = func(...any) (any, error) { return nil, fmt.Errorf("%s %w", name, ErrUnsupported) }
	}
	deepCopy, _ := functions["deepCopy"].(func(any) any)
	for name, alias := range map[string]string{"mustMerge": "merge", "mustMergeOverwrite": "mergeOverwrite"} {
		merge, _ := functions[name].(func(map[string]any, ...map[string]any) (any, error))
		functions[name] = func(into map[string]any, others ...map[string]any) (any, error) {
			copies, _ := deepCopy(append([]map[string]any{into}, others...)).([]map[string]any)
			return merge(copies[0], copies[1:]...)
		}
		functions[alias] = functions[name]
	}
}

// metered wraps a function so that each call is paid for. text/template turns a panic into the call's error.
func (s *Sandbox) metered(function reflect.Value, multiplies bool) any {
	call := function.Call
	if function.Type().IsVariadic() {
		call = function.CallSlice
	}
	spend := func(bytes int64) {
		if err := s.Spend(bytes); err != nil {
			panic(err)
		}
	}
	return reflect.MakeFunc(function.Type(), func(arguments []reflect.Value) []reflect.Value {
		spend(s.cost(arguments, multiplies))
		results := call(arguments)
		spend(s.size(results[0], false))
		return results
	}).Interface()
}

func (s *Sandbox) cost(arguments []reflect.Value, multiplies bool) int64 {
	var sum, largest, second int64 = 0, 1, 1
	for _, argument := range arguments {
		size := min(s.size(argument, multiplies), s.maxValue+1)
		sum += size
		largest, second = max(largest, size), max(second, min(largest, size))
	}
	if multiplies {
		return largest * second
	}
	return sum
}

// size measures a value, and stops once it is too large. Where numbers are counts, they weigh what they count.
func (s *Sandbox) size(value reflect.Value, counts bool) int64 {
	var size int64
	switch value.Kind() {
	case reflect.String:
		return int64(value.Len())
	case reflect.Interface:
		return s.size(value.Elem(), false)
	case reflect.Int:
		if counts {
			// Clamping first keeps the lowest integer from staying negative.
			count := min(max(value.Int(), -s.maxValue-1), s.maxValue+1)
			return max(count, -count)
		}
	case reflect.Slice, reflect.Map:
		for key, item := range value.Seq2() {
			if size += itemSize + s.size(key, false) + s.size(item, counts); size > s.maxValue {
				break
			}
		}
	default:
	}
	return size
}
