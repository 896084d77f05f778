package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/kprov-lint/kprov-lint/engine/internal/parallel"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

func (p *Policy) parse(sources []Source) ([]*ast.Module, error) {
	type parsed struct {
		module *ast.Module
		err    error
	}
	var modules []*ast.Module
	var failures []error
	for _, result := range parallel.Map(sources, func(file Source) parsed {
		module, err := p.parseModule(file)
		return parsed{module, err}
	}) {
		modules, failures = append(modules, result.module), append(failures, result.err)
	}
	return modules, errors.Join(failures...)
}

func (p *Policy) parseModule(file Source) (*ast.Module, error) {
	module, err := ast.ParseModuleWithOpts(file.Name, source.Decode(file.Data), ast.ParserOptions{
		Capabilities:      p.capabilities,
		ProcessAnnotation: !strings.HasPrefix(file.Name, builtinPrefix+"lib/"),
	})
	if err != nil {
		return nil, regoError(err)
	}
	if isBuiltin(module) {
		return module, nil
	}
	return module, checkPackage(module)
}

func isBuiltin(module *ast.Module) bool { return strings.HasPrefix(fileOf(module), builtinPrefix) }

func fileOf(module *ast.Module) string { return module.Package.Location.File }

// packageOf returns the segments of the module's package name.
func packageOf(module *ast.Module) []string {
	var segments []string
	for _, term := range module.Package.Path[1:] {
		segment, _ := term.Value.(ast.String)
		segments = append(segments, string(segment))
	}
	return segments
}

// checkPackage refuses a user's module that would add to a built-in package, or whose verdicts nothing would read.
func checkPackage(module *ast.Module) error {
	const advice = `a rule of your own is "report contains {...}" in package kprov.rules.custom["NAME"]`
	segments := packageOf(module)
	if len(segments) == 4 && slices.Equal(segments[:3], []string{"kprov", "rules", customFamily}) {
		return nil
	}
	if segments[0] == "kprov" {
		return errorAt(module.Package.Location, "%s is reserved; %s, and shared code goes in a package outside kprov", module.Package, advice)
	}
	verdicts := []string{"report"}
	if segments[0] == "main" {
		verdicts = append(verdicts, "deny", "violation", "warn") // conftest's names
	}
	for _, name := range verdicts {
		if at := definition(module, name); at != nil {
			return errorAt(at, "%s in %s would never run; %s", name, module.Package, advice)
		}
	}
	return nil
}

// definition returns where the module first defines the name, or nil.
func definition(module *ast.Module, name string) *ast.Location {
	for _, defined := range module.Rules {
		if defined.Head.Ref()[0].Value == ast.Var(name) {
			return defined.Location
		}
	}
	return nil
}

func errorAt(at *ast.Location, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", at.File, max(at.Row, 1), fmt.Errorf(format, args...))
}

// regoError rewrites OPA's parse and compile errors as one "file:line: message" each.
func regoError(err error) error {
	var list ast.Errors
	if !errors.As(err, &list) {
		return err
	}
	var rewritten []error
	for _, one := range list {
		if one.Location == nil {
			continue
		}
		message := one.Message
		if name, ok := strings.CutPrefix(message, "undefined function "); ok && ast.BuiltinMap[name] != nil {
			message = name + " is not available: policies run without the network, the clock, randomness or the environment"
		}
		rewritten = append(rewritten, errorAt(one.Location, "%s", message))
	}
	return cmp.Or(errors.Join(rewritten...), err)
}
