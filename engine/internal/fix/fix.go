// Package fix edits YAML and JSON files in place, so that only the bytes concerned change.
package fix

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/render/ytt"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// The reasons for which an edit is refused.
var (
	errTemplate  = errors.New("it is part of a template")
	errNotYAML   = errors.New("the file is not plain YAML")
	errEncrypted = errors.New("an edit would break the file's SOPS checksum")
	errEncoding  = errors.New("the file's encoding is damaged")
	errIndirect  = errors.New("a string, a JSON patch or a transformer sets the field")
	errShared    = errors.New("an alias shares the value with another place")
	errShape     = errors.New("the field does not hold the kind of value that the fix expects")
	errLayout    = errors.New("the edit would change how the lines round it are read")
)

// Refusals say why each edit that was not made could not be made safely.
type Refusals map[*model.Edit]error

// Apply returns the content of the file after those of the located edits that can be made safely.
func Apply(file *source.File, edits []*model.Edit, limits model.Limits) ([]byte, Refusals) {
	e := editor{limits: limits, refused: Refusals{}}
	original, err := editable(file)
	if err != nil {
		for _, edit := range edits {
			e.refused[edit] = err
		}
		return file.Data, e.refused
	}
	var changes []change
	places := placesOf(original.documents)
	for _, edit := range edits {
		if found, err := places.resolve(edit); err != nil {
			e.refused[edit] = err
		} else {
			changes = append(changes, found)
		}
	}
	// Respelling an entry comes first, since it may leave nothing to append.
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(b.edit.Op, a.edit.Op) })
	return encodeLike(file.Data, e.apply(original, changes).text), e.refused
}

func editable(file *source.File) (*draft, error) {
	if ytt.IsTemplate(file) {
		return nil, errTemplate
	}
	if !slices.Equal(encodeLike(file.Data, file.Text()), file.Data) {
		return nil, errEncoding
	}
	parsed, err := newDraft(file)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(parsed.documents, func(d *source.Document) bool { return d.Manifest().Has("sops", "mac") }) {
		return nil, errEncrypted
	}
	return parsed, nil
}

type editor struct {
	limits  model.Limits
	refused Refusals
}

// splice replaces a range of the text, to make one change.
type splice struct {
	start, end int
	text       string
}

// planned is a change with the splice that should make it.
type planned struct {
	change
	splice
}

// apply makes the changes in rounds, so that a file with thousands of them is parsed a few times only.
func (e editor) apply(current *draft, changes []change) *draft {
	for len(changes) > 0 {
		var round []planned
		round, changes = e.plan(current, changes)
		current = e.settle(current, round)
	}
	return current
}

// plan returns the splices that cannot disturb each other, in the text's order, and the changes that must wait.
func (e editor) plan(current *draft, changes []change) (round []planned, waiting []change) {
	var candidates []planned
	busy := map[collection]bool{}
	for _, c := range changes {
		if busy[c.collection()] {
			waiting = append(waiting, c)
			continue
		}
		if cut, err := current.spliceFor(c); err != nil {
			e.refused[c.edit] = err
		} else if cut != (splice{}) {
			busy[c.collection()] = true
			candidates = append(candidates, planned{c, cut})
		}
	}
	slices.SortStableFunc(candidates, func(a, b planned) int { return cmp.Compare(a.start, b.start) })
	for _, candidate := range candidates {
		if len(round) > 0 && candidate.start <= round[len(round)-1].end {
			waiting = append(waiting, candidate.change)
		} else {
			round = append(round, candidate)
		}
	}
	return round, waiting
}

// settle makes the splices if the new text means what it should, and otherwise seeks the ones at fault.
func (e editor) settle(current *draft, round []planned) *draft {
	if len(round) == 0 {
		return current
	}
	var text strings.Builder
	expected, copied := current.values(), 0
	changes := make([]change, len(round))
	for i, p := range round {
		text.WriteString(current.text[copied:p.start])
		text.WriteString(p.text)
		copied, changes[i] = p.end, p.change
		expected[p.document] = p.applyTo(expected[p.document])
	}
	text.WriteString(current.text[copied:])

	next, err := newDraft(source.NewFile("", []byte(text.String()), e.limits))
	if err == nil && reflect.DeepEqual(next.values(), expected) {
		return next
	}
	if len(changes) == 1 {
		e.refused[changes[0].edit] = errLayout
		return current
	}
	half := len(changes) / 2
	return e.apply(e.apply(current, changes[:half]), changes[half:])
}
