package argocd

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/render/gotemplate"
)

// filler substitutes one set of parameters into every string of a value, keys included.
type filler struct {
	set   *applicationSet
	given parameters
	// err is the first failure, and errAt the field that it happened in.
	err   error
	errAt model.Path
	// at is the field that is being filled.
	at model.Path
}

// fill returns a copy of an object with parameters substituted.
func (s *applicationSet) fill(template *model.Object, given parameters) (*model.Object, *model.Problem) {
	f := &filler{set: s, given: given}
	filled := f.mapping(template.Manifest)
	if f.err != nil {
		return nil, templateProblem(template.Field(f.errAt...), f.err, given)
	}
	return &model.Object{Manifest: filled, Origin: template.Origin}, nil
}

func (f *filler) mapping(fields map[string]any) map[string]any {
	filled := make(map[string]any, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		filled[f.text(key)] = f.field(key, fields[key])
	}
	return filled
}

// hasTags finds the parts of a template that differ between Applications. They share the rest.
func hasTags(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if strings.Contains(key, "{{") || hasTags(field) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, hasTags)
	case string:
		return strings.Contains(value, "{{")
	}
	return false
}

func (f *filler) field(segment, value any) any {
	if !hasTags(value) {
		return value
	}
	f.at = append(f.at, segment)
	defer func() { f.at = f.at[:len(f.at)-1] }()
	switch value := value.(type) {
	case map[string]any:
		return f.mapping(value)
	case []any:
		filled := make([]any, len(value))
		for i, item := range value {
			filled[i] = f.field(i, item)
		}
		return filled
	case string:
		return f.text(value)
	default:
		return value
	}
}

func (f *filler) text(template string) string {
	if f.err != nil || !strings.Contains(template, "{{") {
		return template
	}
	text, err := f.set.substitute(template, f.given)
	if _, isLimit := errors.AsType[*gotemplate.LimitError](err); err != nil && f.given.open && !isLimit {
		return unknown("parameter")
	}
	if err != nil {
		f.err, f.errAt = err, slices.Clone(f.at)
	}
	return text
}

func (s *applicationSet) substitute(template string, given parameters) (string, error) {
	if !s.goTemplate {
		return s.replaceTags(template, given)
	}
	text, err := s.sandbox.Execute(template, given.values, s.strict && !given.open)
	if given.open {
		text = strings.ReplaceAll(text, "<no value>", unknown("parameter"))
	}
	return text, err
}

// parameterName tells a parameter from what is meant for another tool, such as a chart's tpl.
var parameterName = regexp.MustCompile(`^[a-zA-Z][\w./\[\]-]*$`)

// replaceTags is the default syntax. A {{tag}} that names no parameter stays as it is.
func (s *applicationSet) replaceTags(template string, given parameters) (string, error) {
	var text strings.Builder
	for {
		before, rest, _ := strings.Cut(template, "{{")
		tag, after, closed := strings.Cut(rest, "}}")
		if !closed {
			return text.String() + template, nil
		}
		name := strings.TrimSpace(tag)
		value, found := given.values[name].(string)
		switch {
		case found:
		case given.open && name != "end" && name != "else" && parameterName.MatchString(name):
			value = unknown(name)
		default:
			value = "{{" + tag + "}}"
		}
		if err := s.sandbox.Spend(int64(len(value))); err != nil {
			return "", err
		}
		text.WriteString(before + value)
		template = after
	}
}

// errorLead is what text/template puts before the cause.
var errorLead = regexp.MustCompile(`^template: text:[\d:]+ (executing "text" at <.*?>: (error calling \w+: )?)?`)

func templateProblem(at model.Ref, err error, given parameters) *model.Problem {
	if limit, isLimit := errors.AsType[*gotemplate.LimitError](err); isLimit {
		return &model.Problem{
			Failed: true, At: at, Message: "expanding the ApplicationSet " + limit.Error(),
			Help: fmt.Sprintf("if it really needs more, raise limits.%s in the config", limit.Key),
		}
	}
	cause := errorLead.ReplaceAllString(err.Error(), "")
	if given.open || errors.Is(err, gotemplate.ErrUnsupported) {
		return &model.Problem{Message: "an Application could not be generated, so it was not checked: " + cause}
	}
	return &model.Problem{Failed: true, At: at, Message: "the template fails: " + cause}
}
