// Package deploy defines how a deployer object leads to the units that it applies. Its subpackages
// know one deployer each.
package deploy

import (
	"encoding/base64"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/render"
	"github.com/kprov-lint/kprov-lint/engine/internal/render/kustomize"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// The kinds that deployers read their inputs from.
var (
	ConfigMap = model.GroupKind{Kind: "ConfigMap"}
	Secret    = model.GroupKind{Kind: "Secret"}
)

// Planner plans what a deployer object applies, and renders nothing. It may be called more than
// once for an object, and concurrently. It avoids asking an Origin for a position, which may cost a render.
type Planner func(scope *Scope, object *model.Object) []Target

// Target is one unit that a deployer object applies.
type Target struct {
	// Generated is the deployer object that the declared one stands for, as an ApplicationSet does
	// for each Application. It is nil where the declared object applies the unit itself.
	Generated *model.Object
	// Path is the root-relative directory that is applied. It is "" for inline and remote content,
	// which takes the declaring file's path.
	Path     string
	Deployer model.Deployer
	// Destination is "" for the declaring cluster. Targets of one declaring cluster meet if their
	// destinations are equal, unless that is UnknownDestination.
	Destination string
	// Namespace is the default for objects without one; "" is unknown.
	Namespace string
	// Recipe's problems that have no position are put at the declared object's name.
	Recipe render.Recipe
	// Covers are root-relative files that the deployer passes over. They start no unit of their own.
	Covers []string
}

// UnknownDestination is the destination of a target whose cluster is not in Git.
const UnknownDestination = "(unknown)"

// Cluster is the objects that a deployer object can refer to.
type Cluster interface {
	// Find returns nil if the cluster has no such object. The namespace "" matches any.
	Find(kind model.GroupKind, namespace, name string) *model.Object
	// All returns the objects of a kind, in a fixed order.
	All(kind model.GroupKind) []*model.Object
}

// Scope is what a Planner works with.
type Scope struct {
	// Cluster is the one that declares the object.
	Cluster
	Sources   *Sources
	Entry     *EntryPoint
	Kustomize *kustomize.Planner
	Limits    model.Limits
	Versions  model.Versions
}

// Data returns the entries of a ConfigMap or Secret as files, decoded and sorted by key. It also
// reports whether they are readable: SOPS leaves the keys and hides the values.
func (s *Scope) Data(holder *model.Object) (files []source.Named, readable bool) {
	encodedField, plainField := "binaryData", "data"
	if holder.Manifest.GroupKind() == Secret {
		encodedField, plainField = "data", "stringData"
	}
	byKey := map[string]*source.File{}
	readable = true
	for _, field := range []string{encodedField, plainField} {
		for key, value := range holder.Manifest.Map(field) {
			text := ""
			if value != nil {
				text = fmt.Sprint(value)
			}
			data := []byte(text)
			if strings.HasPrefix(text, "ENC[") {
				readable = false
			} else if field == encodedField {
				var err error
				data, err = base64.StdEncoding.DecodeString(text)
				readable = readable && err == nil
			}
			byKey[key] = source.NewEmbedded(data, s.Limits, holder.Field(field, key).Locate)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		files = append(files, source.Named{Name: key, File: byKey[key]})
	}
	return files, readable
}

// Incomplete returns a recipe for content that cannot be seen offline.
func Incomplete(message, help string) render.Unrenderable {
	return render.Unrenderable{Problem: model.Problem{Message: message, Help: help}}
}

// Failed returns a recipe for a deployer object that a cluster would fail on too.
func Failed(at model.Ref, message, help string) render.Unrenderable {
	return render.Unrenderable{Problem: model.Problem{Failed: true, At: at, Message: message, Help: help}}
}

// Location is a place in a source.
type Location struct {
	Tree source.Tree
	// Top is where the source starts in the tree, and Dir the path that was asked for. Both are
	// names in the tree, which are root-relative unless it is an artifact.
	Top, Dir string
}

// FromTop returns the tree's name for a path that a deployer gives from the top of its source.
func (l Location) FromTop(name string) string { return path.Join(l.Top, path.Join(".", name)) }

// NotDirectory returns the problem of a location that must be a directory and is a file, or nil.
func (l Location) NotDirectory() *model.Problem {
	if entry, err := l.Tree.Stat(l.Dir); err == nil && entry.IsDir {
		return nil
	}
	return &model.Problem{
		Message: fmt.Sprintf("the path %s is a file, where the deployer needs a directory", l.Dir),
		Help:    "name its directory; until then, nothing is deployed from it",
	}
}
