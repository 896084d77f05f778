package expand

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/kprov-lint/kprov-lint/engine/internal/deploy"
	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/parallel"
)

// Cluster is the units of one tree that have one destination.
type Cluster struct {
	*Expander
	Nodes []*Node

	// top names the tree, and key the cluster within it.
	top, key    string
	declaring   *Cluster
	destination string
	// objects holds those of the nodes that are rendered so far.
	objects map[model.GroupKind][]*model.Object
	named   map[objectName][]*model.Object
	// earlier is this cluster in the pass before, which knew what this pass has yet to render.
	earlier *Cluster
	// doubts say whether a look-up would now have another answer.
	doubts []func() bool

	once     sync.Once
	resolved *model.Cluster
}

type objectName struct {
	kind model.GroupKind
	name string
}

// Name says which top unit leads to the cluster, and through which destinations.
func (c *Cluster) Name() string {
	if c.declaring == nil {
		return c.top
	}
	return c.declaring.Name() + " > " + c.destination
}

// UsesCartographer reports whether the cluster may hold an owner, a blueprint or a template.
func (c *Cluster) UsesCartographer() bool {
	return slices.ContainsFunc(c.Nodes, func(node *Node) bool { return node.mention&mentionsCartographer != 0 })
}

func (c *Cluster) renderAll(ctx context.Context) {
	c.render(ctx, slices.DeleteFunc(slices.Clone(c.Nodes), func(node *Node) bool { return node.rendered }))
}

// Resolve renders what is left of the cluster and completes its units. It is safe for concurrent use.
func (c *Cluster) Resolve(ctx context.Context) *model.Cluster {
	c.once.Do(func() {
		parallel.Each(c.Nodes, func(node *Node) {
			if !node.rendered {
				node.render(ctx, c.Expander)
			}
		})
		c.resolved = &model.Cluster{Name: c.Name()}
		taken := map[string]int{}
		for _, node := range c.Nodes {
			if node.IsEmpty() {
				continue
			}
			if taken[node.Unit.Name]++; taken[node.Unit.Name] > 1 {
				node.Unit.Name += fmt.Sprintf("#%d", taken[node.Unit.Name])
			}
			c.resolved.Units = append(c.resolved.Units, node.Unit)
		}
		applyCustomScopes(c.resolved)
	})
	return c.resolved
}

// IsEmpty reports whether a rendered node turned out to be no unit at all.
func (n *Node) IsEmpty() bool {
	return n.declared == nil && n.Unit.Complete() && len(n.Unit.Objects()) == 0 &&
		!slices.ContainsFunc(n.Unit.Parts, func(part model.Part) bool { return part.Kustomization != nil })
}

// lookups answers one deployer object's questions about its cluster, and remembers them.
type lookups struct {
	cluster *Cluster
	found   []*model.Object
	doubts  []func() bool
}

// Find implements deploy.Cluster.
func (l *lookups) Find(kind model.GroupKind, namespace, name string) *model.Object {
	object := l.cluster.find(kind, namespace, name)
	if object == nil && l.cluster.earlier != nil {
		object = l.cluster.earlier.find(kind, namespace, name)
	}
	if object == nil {
		l.doubts = append(l.doubts, func() bool { return l.cluster.find(kind, namespace, name) != nil })
		return nil
	}
	if kind == deploy.Secret {
		l.cluster.Secrets.AddManifest(object.Manifest)
	}
	l.found = append(l.found, object)
	return object
}

// All implements deploy.Cluster.
func (l *lookups) All(kind model.GroupKind) []*model.Object {
	objects := l.cluster.objects[kind]
	if earlier := l.cluster.earlier; earlier != nil && len(earlier.objects[kind]) > len(objects) {
		objects = earlier.objects[kind]
	}
	l.doubts = append(l.doubts, func() bool { return len(l.cluster.objects[kind]) > len(objects) })
	l.found = append(l.found, objects...)
	return objects
}

// find prefers an object in the namespace to one whose namespace is not known.
func (c *Cluster) find(kind model.GroupKind, namespace, name string) *model.Object {
	var homeless *model.Object
	for _, object := range c.named[objectName{kind, name}] {
		switch {
		case isPlaceholder(object):
		case namespace == "" || object.Namespace == namespace:
			return object
		case object.Namespace == "" && homeless == nil:
			homeless = object
		}
	}
	return homeless
}

// linkArgoConfig gives each Argo CD unit the argocd-cm of the cluster that declares it.
func (c *Cluster) linkArgoConfig(found map[*Cluster]*model.Object) {
	for _, node := range c.Nodes {
		if node.Unit.Deployer != model.ArgoCD {
			continue
		}
		declaring := c
		if node.declaredIn != nil {
			declaring = node.declaredIn.cluster
		}
		if _, known := found[declaring]; !known {
			found[declaring] = declaring.find(deploy.ConfigMap, "", argoConfigName)
		}
		if node.Unit.ArgoConfig = found[declaring]; node.Unit.ArgoConfig != nil {
			node.depends = append(slices.Clip(node.depends), node.Unit.ArgoConfig)
		}
	}
}
