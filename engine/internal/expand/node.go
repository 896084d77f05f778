package expand

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/kprov-lint/kprov-lint/engine/internal/deploy"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/parallel"
	"github.com/kprov-lint/kprov-lint/engine/internal/render"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// Node is a unit in its place in a tree. Its Unit is whole only once its cluster has been resolved.
type Node struct {
	Unit *model.Unit

	recipe   render.Recipe
	inputs   []*source.File
	mention  mention
	rendered bool
	cluster  *Cluster
	// root is the index of the tree's root that it descends from.
	root       int
	configured bool

	id application
	// declared is the deployer object as Git has it, so an ApplicationSet and not its Application.
	declared *model.Object
	// holder is the node above. declaredIn is the same, except in a top unit that a loop applies.
	holder, declaredIn *Node
	// depends are the objects that its deployer looked up.
	depends []*model.Object
}

// Declared returns the object in Git that leads to the unit, or nil for a top unit without one.
func (n *Node) Declared() *model.Object { return n.declared }

// Holder returns the node of the unit above, or nil for a top unit.
func (n *Node) Holder() *Node { return n.holder }

// Path returns the directory that the unit is rendered from, or "" if there is none.
func (n *Node) Path() string {
	if n.declared == nil {
		return n.Unit.Name
	}
	return n.id.path
}

// IsConfigured reports whether the unit is one of the config's.
func (n *Node) IsConfigured() bool { return n.configured }

// Destination is where the unit's deployer sends it, or "" for the cluster that declares it.
func (n *Node) Destination() string {
	if n.holder == nil || n.holder.cluster == n.cluster {
		return ""
	}
	return n.cluster.destination
}

// IsBuilt reports whether the unit's directory is a kustomization or a chart.
func (n *Node) IsBuilt() bool {
	return slices.ContainsFunc(n.inputs, func(file *source.File) bool {
		dir, base := path.Dir(file.Path), path.Base(file.Path)
		return dir == n.Path() && (base == "Chart.yaml" || slices.Contains(konfig.RecognizedKustomizationFileNames(), base))
	})
}

// Inputs returns the root-relative files that the unit reads.
func (n *Node) Inputs() []string {
	var names []string
	for _, file := range n.inputs {
		if file.Path != "" {
			names = append(names, file.Path)
		}
	}
	return names
}

func (n *Node) reads(name string) bool {
	return slices.ContainsFunc(n.inputs, func(file *source.File) bool { return file.Path == name })
}

// ancestorWith returns the node at or above this one that has the id, wherever that was declared.
func (n *Node) ancestorWith(id application) *Node {
	for ; n != nil; n = n.holder {
		if id.declaring, id.within = n.id.declaring, n.id.within; n.id == id {
			return n
		}
	}
	return nil
}

// lineage returns how many deployers lead to the node, and how many of them apply its path.
func (n *Node) lineage() (depth, repeats int) {
	for above := n; above != nil && above.declared != nil; above = above.holder {
		depth++
		if above.id.path == n.id.path && n.id.path != "" {
			repeats++
		}
	}
	return depth, repeats
}

func (n *Node) render(ctx context.Context, expander *Expander) {
	var output render.Output
	if err := parallel.Recovering(func() { output = n.recipe.Render(ctx, expander.Env) }); err != nil {
		output = internalError(err).Render(ctx, expander.Env)
	}
	expander.Rendered.Add(1)
	unit := n.Unit
	unit.Name = n.name()
	n.rendered, unit.Parts, unit.Problems = true, output.Parts, slices.Clone(output.Problems)
	for _, object := range unit.Objects() {
		object.Unit = unit
		object.Namespace = cmp.Or(object.Manifest.Text("metadata", "namespace"), unit.Namespace)
		if object.Manifest.GroupKind().IsBuiltinClusterScoped() {
			object.Namespace, object.ClusterScoped = "", true
		}
		if unit.Deployer == model.UnknownDeployer && speaksToKapp(object.Manifest) {
			unit.Deployer = model.Kapp
		}
	}
}

// internalError makes a fault of ours cost one unit and no more.
func internalError(err error) render.Recipe {
	return deploy.Failed(model.Ref{}, "kprov-lint itself failed on this: "+err.Error(), "please report it, with the files of this unit")
}

func speaksToKapp(manifest model.Manifest) bool {
	for key := range manifest.Map("metadata", "annotations") {
		if strings.HasPrefix(key, "kapp.k14s.io/") {
			return true
		}
	}
	return manifest.Group() == "kapp.k14s.io" || manifest.Has("metadata", "labels", "kapp.k14s.io/config")
}

// name gives a deployer's unit its name. That may need the declaring file, and so a trace.
func (n *Node) name() string {
	if n.declared == nil {
		return n.Unit.Name
	}
	place := n.id.path
	if place == "" {
		place = sourceFile(n.declared)
	}
	return place + "@" + n.Unit.DeclaredBy.String()
}

// Reports returns the unit's problems as reports of the two render rules.
func (n *Node) Reports() []model.Report {
	var reports []model.Report
	for _, problem := range n.Unit.Problems {
		report := ProblemReport(problem, n.Unit, nil)
		switch {
		case !problem.At.IsZero():
		case n.declared != nil:
			report.At, report.Object = n.declared.Field("metadata", "name"), n.declared
		case len(n.inputs) > 0:
			report.At = n.inputs[0].Start()
		default:
			report.At = model.At(model.Position{File: n.Unit.Name, Line: 1, Column: 1})
		}
		reports = append(reports, report)
	}
	return reports
}

// ProblemReport returns a problem as a report. The object may be nil.
func ProblemReport(problem model.Problem, unit *model.Unit, object *model.Object) model.Report {
	report := model.Report{
		Rule: model.RenderIncomplete, Severity: model.Note, Unit: unit, Object: object,
		At: problem.At, Message: problem.Message, Help: problem.Help, Related: problem.Related,
	}
	if problem.Failed {
		report.Rule, report.Severity = model.RenderFailed, model.Error
	}
	return report
}
