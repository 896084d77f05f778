package flux

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/deploy"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

const sourceGroup = "source.toolkit.fluxcd.io"

// sourceRef is a reference to a source, as far as it could be followed.
type sourceRef struct {
	scope    *deploy.Scope
	deployer *model.Object

	kind, namespace, name string
	// object is nil if the source is declared nowhere.
	object *model.Object
}

// resolve follows a reference that holder makes on behalf of a deployer object.
func resolve(scope *deploy.Scope, deployer, holder *model.Object, reference model.Manifest) sourceRef {
	ref := sourceRef{
		scope:     scope,
		deployer:  deployer,
		kind:      reference.Text("kind"),
		namespace: cmp.Or(reference.Text("namespace"), holder.Namespace),
		name:      reference.Text("name"),
	}
	if ref.kind == "ExternalArtifact" {
		return ref
	}
	kind := model.GroupKind{Group: sourceGroup, Kind: ref.kind}
	if ref.object = scope.Find(kind, ref.namespace, ref.name); ref.object == nil {
		ref.object = ref.among(scope.Sources.DeclaredAnywhere(kind))
	}
	return ref
}

// among picks the source from objects as their files have them. One in another namespace will do
// if there is no better, since an overlay may move it.
func (r sourceRef) among(objects []*model.Object) (found *model.Object) {
	for _, object := range objects {
		if object.Manifest.Name() != r.name {
			continue
		}
		if object.Manifest.Text("metadata", "namespace") == r.namespace {
			return object
		}
		found = cmp.Or(found, object)
	}
	return found
}

func (r sourceRef) source() deploy.Source {
	from := deploy.Source{Object: r.kind + "/" + r.name, IsGit: r.kind == "GitRepository"}
	if r.object == nil {
		return from
	}
	spec := r.object.Manifest.Map("spec")
	from.URL = cmp.Or(spec.Text("url"), spec.Text("bucketName"))
	// In Flux's order of precedence.
	from.Ref = cmp.Or(spec.Text("ref", "commit"), strings.TrimPrefix(spec.Text("ref", "name"), "refs/heads/"),
		spec.Text("ref", "semver"), spec.Text("ref", "tag"), spec.Text("ref", "branch"))
	return from
}

func (r sourceRef) isConfigured() bool {
	_, configured := r.scope.Sources.Configured(r.source())
	return configured
}

// locate finds a path of the source.
func (r sourceRef) locate(name string) (deploy.Location, *model.Problem) {
	if r.name == "" {
		return deploy.Location{}, &model.Problem{
			Message: fmt.Sprintf("this %s names no source, so what it applies was not checked", r.deployer.Manifest.Kind()),
			Help:    "give it a sourceRef with a kind and a name",
		}
	}
	if r.kind != "ExternalArtifact" || r.isConfigured() {
		return r.scope.Locate(r.deployer, r.source(), name)
	}
	artifact, problem := r.artifact()
	if problem != nil {
		return deploy.Location{}, problem
	}
	return deploy.In(artifact, ".", name)
}

// elsewhere is the problem of a source that cannot be a directory of this repository by itself.
func (r sourceRef) elsewhere(what string) *model.Problem {
	from := r.source()
	return deploy.Elsewhere(from, fmt.Sprintf("%s comes from %s, so it was not checked", what, cmp.Or(from.URL, from.Object)))
}
