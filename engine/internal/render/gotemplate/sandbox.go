package gotemplate

import (
	"errors"
	"fmt"
	"strings"
	"text/template"
	"text/template/parse"
	"time"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// A Sandbox shares the process with everything else, so it gets a part of the memory limit for
// all that it makes, and a much smaller part for any one value.
const (
	totalShare = 8
	valueShare = 2048
)

// ErrUnsupported marks a valid template that cannot be run within bounds.
var ErrUnsupported = errors.New("is not run offline")

// LimitError says that templates passed a limit.
type LimitError struct {
	// Key is the one under limits: in the config.
	Key string
}

func (e *LimitError) Error() string { return "passes the " + e.Key + " limit" }

// Sandbox runs templates with sprig's functions outside a worker. They see no environment, change
// no data, and share one allowance of time and memory. It is not safe for concurrent use.
type Sandbox struct {
	deadline            time.Time
	allowance, maxValue int64
	extra               template.FuncMap

	base   *template.Template
	parsed map[string]*template.Template
}

// NewSandbox starts the clock. Templates may also call the extra functions.
func NewSandbox(limits model.Limits, extra template.FuncMap) *Sandbox {
	return &Sandbox{
		deadline:  time.Now().Add(limits.TemplateTime),
		allowance: limits.Memory / totalShare,
		maxValue:  limits.Memory / valueShare,
		extra:     extra,
		parsed:    map[string]*template.Template{},
	}
}

// Spend accounts for a value of some size that is made for or by a template. Its error is a *LimitError.
func (s *Sandbox) Spend(bytes int64) error {
	s.allowance -= bytes
	switch {
	case bytes > s.maxValue || s.allowance < 0:
		return &LimitError{"memory"}
	case time.Now().After(s.deadline):
		return &LimitError{"template-time"}
	}
	return nil
}

// Execute runs a template. If strict, a key that data lacks is an error.
func (s *Sandbox) Execute(text string, data map[string]any, strict bool) (string, error) {
	parsed, err := s.parse(text)
	if err != nil {
		return "", err
	}
	parsed.Option("missingkey=default")
	if strict {
		parsed.Option("missingkey=error")
	}
	output := &meteredText{sandbox: s}
	err = parsed.Execute(output, data)
	return output.text.String(), err
}

func (s *Sandbox) parse(text string) (*template.Template, error) {
	if parsed := s.parsed[text]; parsed != nil {
		return parsed, nil
	}
	if err := s.Spend(int64(len(text))); err != nil {
		return nil, err
	}
	if s.base == nil {
		s.base = template.New("").Funcs(s.functions())
	}
	parsed, err := s.base.New("text").Parse(text)
	if err != nil {
		return nil, err
	}
	EachList(parsed.Root, func(list *parse.ListNode) {
		for _, node := range list.Nodes {
			switch node := node.(type) {
			case *parse.TemplateNode:
				// Recursion can overflow the stack, which nothing recovers from.
				err = fmt.Errorf("the template action %w", ErrUnsupported)
			case *parse.RangeNode:
				// Writing no text lets the output check the limits on each turn of a silent loop.
				node.List.Nodes = append([]parse.Node{&parse.TextNode{}}, node.List.Nodes...)
			}
		}
	})
	if err == nil {
		s.parsed[text] = parsed
	}
	return parsed, err
}

type meteredText struct {
	sandbox *Sandbox
	text    strings.Builder
}

func (m *meteredText) Write(more []byte) (int, error) {
	if err := m.sandbox.Spend(int64(len(more))); err != nil {
		return 0, err
	}
	return m.text.Write(more)
}
