package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// need is something that a cluster must hold for a rule to be worth running.
type need struct{ metBy func(*facts) bool }

// UnmarshalText reads an entry of needs in a rule's metadata.
func (n *need) UnmarshalText(text []byte) error {
	prefix, key, prefixed := strings.Cut(string(text), ":")
	group, kind, isKind := strings.Cut(string(text), "/")
	switch {
	case prefix == "annotation" && prefixed:
		n.metBy = func(f *facts) bool { return f.index.annotation[key] != nil }
	case prefix == "label" && prefixed:
		n.metBy = func(f *facts) bool { return f.index.label[key] != nil }
	case prefix == "metadata" && prefixed:
		n.metBy = func(f *facts) bool { return f.index.metadata[key] != nil }
	case prefix == "deployer" && prefixed:
		n.metBy = func(f *facts) bool {
			return slices.ContainsFunc(f.cluster.Units, func(unit *model.Unit) bool { return string(unit.Deployer) == key })
		}
	case string(text) == "stamps":
		n.metBy = func(f *facts) bool { return len(f.cluster.Stamps) > 0 }
	case isKind && !prefixed && !strings.Contains(kind, "/"):
		n.metBy = func(f *facts) bool { return f.index.kind[group][kind] != nil }
	default:
		return fmt.Errorf("%q is not a need: write GROUP/Kind (/Kind in the core group), annotation:KEY or label:KEY", text)
	}
	return nil
}

func (r *rule) appliesTo(f *facts) bool {
	return len(r.needs) == 0 || slices.ContainsFunc(r.needs, func(n need) bool { return n.metBy(f) })
}
