// Package carvel plans what kapp-controller deploys for an App, a PackageInstall or a PackageRepository.
package carvel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/kprov-lint/kprov-lint/engine/internal/deploy"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/render"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

const liveInventory = "on a cluster, the App's status.deploy.kapp.associatedResources leads to what it deployed"

// Planners returns the planners of kapp-controller's kinds.
func Planners() map[model.GroupKind]deploy.Planner {
	return map[model.GroupKind]deploy.Planner{
		{Group: "kappctrl.k14s.io", Kind: "App"}:                   unlessPlaceholder(planApp),
		{Group: "packaging.carvel.dev", Kind: "PackageInstall"}:    unlessPlaceholder(planInstall),
		{Group: "packaging.carvel.dev", Kind: "PackageRepository"}: unlessPlaceholder(planRepository),
	}
}

// unlessPlaceholder passes over the stubs that kapp only waits for, and never applies.
func unlessPlaceholder(plan deploy.Planner) deploy.Planner {
	return func(scope *deploy.Scope, object *model.Object) []deploy.Target {
		annotations := object.Manifest.Map("metadata", "annotations")
		if annotations.Has("kapp.k14s.io/exists") || annotations.Has("kapp.k14s.io/noop") {
			return nil
		}
		return plan(scope, object)
	}
}

// app is one App while it is being planned.
type app struct {
	scope *deploy.Scope
	// object is the App, whether Git holds it or the controller makes it.
	object *model.Object
	spec   appSpec

	fetched  fetched
	problems []model.Problem
	// secretValues are the values files that came from Secrets, which no message may quote.
	secretValues []*source.File
}

func planApp(scope *deploy.Scope, object *model.Object) []deploy.Target {
	return []deploy.Target{(&app{scope: scope, object: object}).plan()}
}

func (a *app) plan() deploy.Target {
	var steps []step
	if problem := decode(a.object, &a.spec, "spec"); problem != nil {
		a.problems = append(a.problems, *problem)
	} else if a.fetch(); a.fetched.tree != nil {
		steps = a.planSteps()
	}
	placement := a.placement()
	recipe := &pipeline{steps: steps, problems: a.problems, partial: a.fetched.partial, secretValues: a.secretValues}
	return deploy.Target{
		Path:        a.path(),
		Deployer:    model.Kapp,
		Destination: a.destination(),
		Namespace:   placement.defaultNamespace(),
		Covers:      a.fetched.covers(),
		Recipe: render.Then{Recipe: recipe, Step: func(_ context.Context, _ *render.Env, output render.Output) render.Output {
			output = placement.apply(output)
			for i, problem := range output.Problems {
				output.Problems[i] = withLiveInventory(problem)
			}
			return output
		}},
	}
}

func withLiveInventory(problem model.Problem) model.Problem {
	switch {
	case problem.Failed:
	case problem.Help == "":
		problem.Help = liveInventory
	default:
		problem.Help += "; " + liveInventory
	}
	return problem
}

func (a *app) destination() string {
	if a.spec.ServiceAccountName != "" || a.spec.Cluster == nil {
		return ""
	}
	kubeconfig := a.spec.Cluster.KubeconfigSecretRef
	if kubeconfig.Name == "" || model.IsUnknown(kubeconfig.Name) {
		return deploy.UnknownDestination
	}
	if kubeconfig.Key == "value" {
		kubeconfig.Key = "" // The default.
	}
	// This is how a Flux object with the same Secret spells it, so that the two meet.
	return path.Join("kubeconfig", a.object.Namespace, kubeconfig.Name, kubeconfig.Key)
}

func (a *app) fail(at model.Ref, help, format string, args ...any) {
	a.problems = append(a.problems, deploy.Failed(at, fmt.Sprintf(format, args...), help).Problem)
}

func (a *app) skip(help, format string, args ...any) {
	problem := deploy.Incomplete(fmt.Sprintf(format, args...), help).Problem
	if !slices.ContainsFunc(a.problems, func(known model.Problem) bool { return known.Message == problem.Message }) {
		a.problems = append(a.problems, problem)
	}
}

// decode fills a struct from a field of an object, or says what is of the wrong type.
func decode(object *model.Object, into any, field ...any) *model.Problem {
	err := object.Manifest.Decode(into, field...)
	if err == nil {
		return nil
	}
	problem := &model.Problem{Failed: true, At: object.Field(field...), Message: err.Error()}
	if mismatch := (*json.UnmarshalTypeError)(nil); errors.As(err, &mismatch) {
		problem.Message = fmt.Sprintf("the cluster will refuse this %s: %s cannot be a YAML %s",
			object.Manifest.Kind(), cmp.Or(mismatch.Field, model.Path(field).String()), mismatch.Value)
	}
	return problem
}
