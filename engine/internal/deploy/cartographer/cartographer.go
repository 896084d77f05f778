// Package cartographer works out offline what Cartographer would stamp for each Workload and Deliverable.
package cartographer

import (
	"context"
	"fmt"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/parallel"
	"github.com/kprov-lint/kprov-lint/engine/internal/render"
)

// Group is the API group of Cartographer's kinds.
const Group = "carto.run"

const runTemplateKind = "ClusterRunTemplate"

// ownerKind is what differs between a Workload and a Deliverable.
type ownerKind struct {
	blueprint string
	// ownerLabel and blueprintLabel start the keys by which the stamper names the two.
	ownerLabel, blueprintLabel string
}

func ownerKindOf(object *model.Object) (ownerKind, bool) {
	switch object.Manifest.GroupKind() {
	case model.GroupKind{Group: Group, Kind: "Workload"}:
		return ownerKind{"ClusterSupplyChain", "workload", "supply-chain"}, true
	case model.GroupKind{Group: Group, Kind: "Deliverable"}:
		return ownerKind{"ClusterDelivery", "deliverable", "delivery"}, true
	}
	return ownerKind{}, false
}

// Stamp fills the Stamps and Problems of each cluster. It takes every cluster that holds an object
// of the Group, because an owner whose cluster has no blueprint uses the repository's.
func Stamp(ctx context.Context, env *render.Env, clusters []*model.Cluster) {
	catalogues, repository := newCatalogues(clusters)
	var simulations []*simulation
	for _, local := range catalogues {
		for _, owner := range local.owners {
			s := &simulation{env: env, local: local, repository: repository, root: owner, embedded: map[identity]bool{}}
			simulations = append(simulations, s)
		}
	}
	parallel.Each(simulations, func(s *simulation) { s.stampOwner(ctx, s.root, nil) })
	for _, s := range simulations {
		cluster := s.local.cluster
		cluster.Stamps = append(cluster.Stamps, s.stamps...)
		if len(s.failures) > 0 {
			cluster.Problems = append(cluster.Problems, s.problem())
		}
	}
}

// simulation is the stamping of all that descends from one owner in Git.
type simulation struct {
	env               *render.Env
	local, repository *catalogue
	root              *model.Object

	stamps   []*model.Stamp
	failures []failure
	// embedded are the manifests that have been found inside strings so far.
	embedded map[identity]bool
}

// failure is why something was not stamped.
type failure struct {
	message, help string
	// at is the line of a blueprint or template that it is about, if any.
	at model.Ref
}

// problem makes one note of all failures, since they share the owner's line.
func (s *simulation) problem() model.OwnerProblem {
	first := s.failures[0]
	problem := model.Problem{At: s.root.Field("kind"), Message: first.message, Help: first.help}
	if more := len(s.failures) - 1; more > 0 {
		problem.Message += fmt.Sprintf(" (and %d more)", more)
	}
	for i, failure := range s.failures {
		if i == 0 {
			failure.message = "stamping stops here"
		}
		if !failure.at.IsZero() {
			problem.Related = append(problem.Related, model.Party{At: failure.at, Message: failure.message})
		}
	}
	return model.OwnerProblem{Owner: s.root, Problem: problem}
}

func (s *simulation) fail(at model.Ref, help, format string, args ...any) {
	s.failures = append(s.failures, failure{fmt.Sprintf(format, args...), help, at})
}

// describe names an object without its namespace, which may differ from overlay to overlay.
func describe(object *model.Object) string {
	return object.Manifest.Kind() + " " + object.Manifest.Name()
}
