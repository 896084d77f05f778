package expand

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kprov-lint/kprov-lint/engine/internal/deploy"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/parallel"
	"github.com/kprov-lint/kprov-lint/engine/internal/render"
)

// maxRepeats is how often one path may occur on the way down before that counts as a runaway loop.
const maxRepeats = 4

// pass is one walk down a tree, a level of deployers at a time.
type pass struct {
	*tree
	// earlier are the clusters of the pass before, by key.
	earlier map[string]*Cluster
	byKey   map[string]*Cluster
	seen    map[application]*Node
}

// application identifies one deployer object's applying of one path.
type application struct {
	declaring       *Cluster
	kind            model.GroupKind
	namespace, name string
	path            string
	// within is the declaring unit's path if the namespace is unknown, as that matches no other unit's.
	within string
}

// declaration is a deployer object, waiting to be planned.
type declaration struct {
	object *model.Object
	// holder is nil for the deployer object that stands in for a top unit.
	holder  *Node
	cluster *Cluster
	root    int
}

// pass throws away what the tree has grown, and grows it again from its roots.
func (t *tree) pass(ctx context.Context) {
	walk := &pass{tree: t, earlier: map[string]*Cluster{}, byKey: map[string]*Cluster{}, seen: map[application]*Node{}}
	for _, cluster := range t.clusters {
		cluster.earlier = nil
		walk.earlier[cluster.key] = cluster
	}
	t.clusters, t.nodes, t.claims, t.looped = nil, nil, map[string]bool{}, false

	home := walk.cluster("", nil, "")
	var level []*Node
	var declarations []declaration
	for i, root := range t.roots {
		if root.self != nil {
			declarations = append(declarations, declaration{object: root.self, cluster: home, root: i})
			continue
		}
		unit := &model.Unit{Name: root.Name, Deployer: cmp.Or(root.Unit.Deployer, model.UnknownDeployer), Namespace: root.Unit.Namespace}
		level = append(level, walk.add(&Node{Unit: unit, recipe: root.Recipe, cluster: home, root: i, configured: root.Unit.Name != ""}))
	}
	for len(level)+len(declarations) > 0 {
		level, declarations = walk.follow(append(declarations, walk.declarationsIn(ctx, level)...)), nil
	}
}

func (p *pass) cluster(key string, declaring *Cluster, destination string) *Cluster {
	if p.byKey[key] == nil {
		p.byKey[key] = &Cluster{
			Expander: p.Expander, top: p.name, key: key, declaring: declaring, destination: destination,
			earlier: p.earlier[key], objects: map[model.GroupKind][]*model.Object{}, named: map[objectName][]*model.Object{},
		}
		p.clusters = append(p.clusters, p.byKey[key])
	}
	return p.byKey[key]
}

func (p *pass) add(node *Node) *Node {
	own := p.roots[node.root].Unit.Versions
	node.Unit.Versions = model.Versions{
		Kapp:           cmp.Or(own.Kapp, p.Versions.Kapp),
		KappController: cmp.Or(own.KappController, p.Versions.KappController),
		Kubernetes:     cmp.Or(own.Kubernetes, p.Versions.Kubernetes),
	}
	node.inputs = node.recipe.Inputs()
	node.mention = p.mentionIn(node.inputs)
	node.cluster.Nodes = append(node.cluster.Nodes, node)
	p.nodes = append(p.nodes, node)
	return node
}

// declarationsIn renders those of the nodes that may hold deployer objects, and returns these.
func (p *pass) declarationsIn(ctx context.Context, level []*Node) []declaration {
	var telling []*Node
	for _, node := range level {
		// A deployer's values can make a chart render anything.
		if node.mention&(mentionsApplier|mentionsInstaller|mentionsArgoConfig) != 0 || node.mention&isChart != 0 && node.declared != nil {
			telling = append(telling, node)
		}
	}
	p.render(ctx, telling)
	var declarations []declaration
	for _, node := range telling {
		for _, object := range node.Unit.Objects() {
			if p.Planners[object.Manifest.GroupKind()] != nil && !node.Unit.IsFallback() && !isPlaceholder(object) {
				declarations = append(declarations, declaration{object, node, node.cluster, node.root})
			}
		}
	}
	return declarations
}

// isPlaceholder reports whether the object only stands for one that something else creates.
func isPlaceholder(object *model.Object) bool {
	annotations := object.Manifest.Map("metadata", "annotations")
	return annotations.Has("kapp.k14s.io/exists") || annotations.Has("kapp.k14s.io/noop")
}

// follow plans deployer objects, and returns the nodes that are new.
func (p *pass) follow(declarations []declaration) []*Node {
	type plan struct {
		targets []deploy.Target
		lookups *lookups
	}
	plans := parallel.Map(declarations, func(from declaration) plan {
		asked := &lookups{cluster: from.cluster}
		scope := &deploy.Scope{
			Cluster: asked, Sources: p.Sources, Entry: &p.entry, Kustomize: p.Kustomize, Limits: p.Env.Limits, Versions: p.Versions,
		}
		if from.holder != nil {
			scope.Versions = from.holder.Unit.Versions
		}
		planner, planned := p.Planners[from.object.Manifest.GroupKind()], plan{lookups: asked}
		if err := parallel.Recovering(func() { planned.targets = planner(scope, from.object) }); err != nil {
			planned.targets = []deploy.Target{{Deployer: model.UnknownDeployer, Recipe: internalError(err)}}
		}
		return planned
	})
	var level []*Node
	for i, from := range declarations {
		from.cluster.doubts = append(from.cluster.doubts, plans[i].lookups.doubts...)
		for _, target := range plans[i].targets {
			if node := p.apply(from, target); node != nil {
				node.depends = plans[i].lookups.found
				level = append(level, node)
			}
		}
	}
	return level
}

// apply adds the node of a target, unless the tree has it already.
func (p *pass) apply(from declaration, target deploy.Target) *Node {
	deployer := from.object
	if target.Generated != nil {
		deployer = target.Generated
		deployer.Unit = from.object.Unit
		deployer.Namespace = cmp.Or(deployer.Manifest.Text("metadata", "namespace"), from.object.Namespace)
	}
	id := application{from.cluster, deployer.Manifest.GroupKind(), deployer.Namespace, deployer.Manifest.Name(), target.Path, ""}
	if deployer.Namespace == "" && from.holder != nil {
		id.within = from.holder.Path()
	}
	if known := cmp.Or(p.seen[id], from.holder.ancestorWith(id)); known != nil {
		p.looped = p.looped || from.holder.ancestorWith(id) != nil
		if known.holder == nil && known.declared != nil && from.holder != nil {
			// The top unit's deployer object was taken from a render that has been thrown away.
			known.declared, known.Unit.DeclaredBy, known.declaredIn = from.object, deployer, from.holder
		}
		return nil
	}

	node := &Node{
		Unit:   &model.Unit{Deployer: target.Deployer, Namespace: target.Namespace, DeclaredBy: deployer},
		recipe: target.Recipe, id: id, declared: from.object, holder: from.holder, declaredIn: from.holder,
		cluster: from.cluster, root: from.root,
	}
	if refused, passesLimit := p.pastLimit(node); passesLimit {
		node.recipe = refused
	}
	// A top unit's own destination is its home, wherever that is.
	if key := from.cluster.key + "\x00" + target.Destination; target.Destination != "" && from.holder != nil {
		if target.Destination == deploy.UnknownDestination {
			key += deployer.String() + target.Path
		}
		node.cluster = p.cluster(key, from.cluster, target.Destination)
	}
	p.seen[id] = p.add(node)
	for _, file := range node.inputs {
		p.claims[file.Path] = true
	}
	for _, file := range target.Covers {
		p.claims[file] = true
	}
	delete(p.claims, "")
	return node
}

func (p *pass) pastLimit(node *Node) (render.Recipe, bool) {
	limits := p.Env.Limits
	if depth, repeats := node.lineage(); depth > limits.DeployerDepth || repeats > maxRepeats {
		return deploy.Failed(model.Ref{},
			fmt.Sprintf("deployers apply each other without end, or deeper than the deployer-depth limit of %d", limits.DeployerDepth),
			"break the loop, or raise limits.deployer-depth in the config"), true
	}
	if len(p.nodes) >= limits.DeployedUnits {
		return deploy.Failed(model.Ref{},
			fmt.Sprintf("%s leads to more units than the deployed-units limit of %d", p.name, limits.DeployedUnits),
			"if it really has more, raise limits.deployed-units in the config"), true
	}
	return nil, false
}

// render renders nodes on all cores, and then adds their objects to their clusters in a fixed order.
func (e *Expander) render(ctx context.Context, nodes []*Node) {
	parallel.Each(nodes, func(node *Node) { node.render(ctx, e) })
	for _, node := range nodes {
		for _, object := range node.Unit.Objects() {
			cluster, id := node.cluster, objectName{object.Manifest.GroupKind(), object.Manifest.Name()}
			cluster.objects[id.kind], cluster.named[id] = append(cluster.objects[id.kind], object), append(cluster.named[id], object)
		}
	}
}
