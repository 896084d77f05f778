// Package render defines how files become objects. Its subpackages drive kustomize, ytt and Helm.
package render

import (
	"context"
	"errors"
	"fmt"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
	"github.com/kprov-lint/kprov-lint/engine/internal/worker"
)

// Recipe is a render that has been planned and not yet done. Planning is cheap, so a narrowed run
// plans everything and renders only what it must.
type Recipe interface {
	// Inputs returns every file that the render may read, or that it stands for.
	Inputs() []*source.File
	// Render never fails as a whole: what goes wrong is among the output's problems.
	Render(ctx context.Context, env *Env) Output
}

// Output is the result of a render. Each call of Render returns objects of its own.
type Output struct {
	Parts    []model.Part
	Problems []model.Problem
}

// Objects returns the objects of all parts.
func (o Output) Objects() []*model.Object { return (&model.Unit{Parts: o.Parts}).Objects() }

// Add appends the parts and problems of another output.
func (o *Output) Add(other Output) {
	o.Parts = append(o.Parts, other.Parts...)
	o.Problems = append(o.Problems, other.Problems...)
}

// Env is what every render of a run shares.
type Env struct {
	Pool   *worker.Pool
	Limits model.Limits

	manifests manifestCache
}

// TemplateDeadline is the time limit of one ytt or Helm job.
func (e *Env) TemplateDeadline() worker.Deadline {
	return worker.Deadline{After: e.Limits.TemplateTime, Key: "template-time"}
}

// CrashProblem returns the render/failed for a job that crashed or passed a limit, and false for
// any other error. tool is the renderer's name.
func CrashProblem(tool string, err error) (model.Problem, bool) {
	var crash *worker.Crash
	if !errors.As(err, &crash) {
		return model.Problem{}, false
	}
	problem := model.Problem{Failed: true, Message: tool + " " + crash.Reason}
	if crash.Limit != "" {
		problem.Help = fmt.Sprintf("if it really needs more, raise limits.%s in the config", crash.Limit)
	}
	return problem, true
}

// Together is a recipe that renders several into one unit.
type Together []Recipe

// Inputs implements Recipe.
func (t Together) Inputs() []*source.File {
	var files []*source.File
	for _, recipe := range t {
		files = append(files, recipe.Inputs()...)
	}
	return files
}

// Render implements Recipe.
func (t Together) Render(ctx context.Context, env *Env) Output {
	var output Output
	for _, recipe := range t {
		output.Add(recipe.Render(ctx, env))
	}
	return output
}

// Then is a recipe that passes the output of another through a further step.
type Then struct {
	Recipe
	Step func(ctx context.Context, env *Env, output Output) Output
}

// Render implements Recipe.
func (t Then) Render(ctx context.Context, env *Env) Output {
	return t.Step(ctx, env, t.Recipe.Render(ctx, env))
}

// Unrenderable is a recipe that planning has already found wanting.
type Unrenderable struct {
	Problem model.Problem
	// Files are those that it stands for, if any.
	Files []*source.File
}

// Inputs implements Recipe.
func (u Unrenderable) Inputs() []*source.File { return u.Files }

// Render implements Recipe.
func (u Unrenderable) Render(context.Context, *Env) Output {
	return Output{Problems: []model.Problem{u.Problem}}
}
