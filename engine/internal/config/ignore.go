package config

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// Ignore silences the occurrences that match all of its globs. One that is "" matches anything.
type Ignore struct {
	Rule, Path string
	// Object is Kind/name or Kind/namespace/name.
	Object string
	Reason string
	At     model.Position

	ruleAt model.Position
}

func (i *Ignore) keys() keys {
	return keys{
		"rule": func(f field) (err error) {
			i.ruleAt = f.valueAt()
			i.Rule, err = text(f)
			return err
		},
		"path":   into(&i.Path, pathGlob),
		"object": into(&i.Object, objectGlob),
		"reason": into(&i.Reason, text),
	}
}

func ignoreEntry(f field) (Ignore, error) {
	entry := Ignore{At: f.at}
	if err := f.read(entry.keys()); err != nil {
		return entry, err
	}
	if entry.Rule+entry.Path+entry.Object == "" {
		return entry, f.errorf("this entry would ignore everything: give it a rule, a path or an object")
	}
	return entry, nil
}

func objectGlob(f field) (string, error) {
	segments := strings.Split(f.Node.Value, "/")
	if len(segments) < 2 || len(segments) > 3 || slices.Contains(segments, "") || !doublestar.ValidatePattern(f.Node.Value) {
		return "", f.mustBe("Kind/name or Kind/namespace/name")
	}
	return f.Node.Value, nil
}

// Covers reports whether the entry matches a rule's finding in a file, for an object that goes by
// any of these names.
func (i *Ignore) Covers(rule, file string, objectNames []string) bool {
	return (i.Rule == "" || MatchesRule(i.Rule, rule)) &&
		(i.Path == "" || coversPath(i.Path, file)) &&
		(i.Object == "" || slices.ContainsFunc(objectNames, func(name string) bool {
			return doublestar.MatchUnvalidated(i.Object, name)
		}))
}

// MatchesRule reports whether a rule has this name, or matches this glob. A lone * matches all.
func MatchesRule(pattern, rule string) bool {
	matched, _ := path.Match(pattern, rule)
	return matched || pattern == "*"
}

// coversPath reports whether a glob matches a path or a directory above it.
func coversPath(pattern, name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if doublestar.MatchUnvalidated(pattern, name) {
			return true
		}
	}
	return pattern == "."
}
