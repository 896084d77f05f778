// Package baseline reads and writes the file of findings that a team has accepted.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

const version = 1

// Entry is an accepted finding. Only Fingerprint and Severity are matched; the rest is for the
// people who review the file. It has no line or message, so that it changes only with the finding.
type Entry struct {
	File        string         `json:"file"`
	Rule        string         `json:"rule"`
	Field       string         `json:"field,omitempty"`
	Severity    model.Severity `json:"severity"`
	Fingerprint string         `json:"fingerprint"`
}

func (e Entry) String() string {
	if e.Field == "" {
		return e.Rule + " in " + e.File
	}
	return e.Rule + " at " + e.Field + " in " + e.File
}

// Baseline is a parsed file.
type Baseline struct{ entries []Entry }

// Write returns the file that accepts these findings, whose files must be root-relative. It is JSON
// with one sorted entry on each line, so that diffs and merges go by finding.
func Write(findings []model.Finding) []byte {
	entries := make([]Entry, len(findings))
	for i, finding := range findings {
		entries[i] = Entry{finding.File, finding.Rule, finding.Field, finding.Severity, finding.Fingerprint}
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Field, b.Field),
			cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
	lines := make([][]byte, len(entries))
	for i, entry := range entries {
		// Nothing in an entry can fail to encode.
		encoded, _ := json.Marshal(entry)
		lines[i] = append([]byte("\n    "), encoded...)
	}
	return fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"findings\": [%s\n  ]\n}\n", version, bytes.Join(lines, []byte(",")))
}

// Parse reads a baseline. name is for its errors.
func Parse(name string, data []byte) (*Baseline, error) {
	text := source.Decode(data)
	// The version is read alone, since a newer file may give the rest another shape.
	var header struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal([]byte(text), &header); err != nil {
		return nil, invalid(name, text, err)
	}
	if header.Version > version {
		return nil, fmt.Errorf("%s: this is a version %d baseline, and this kprov-lint reads up to version %d: upgrade it",
			name, header.Version, version)
	}
	var body struct {
		Findings []Entry `json:"findings"`
	}
	if err := json.Unmarshal([]byte(text), &body); err != nil {
		return nil, invalid(name, text, err)
	}
	if header.Version < 1 || body.Findings == nil {
		return nil, invalid(name, text, errors.New("it needs a version and a list of findings"))
	}
	for i, entry := range body.Findings {
		if entry.Fingerprint == "" || entry.Severity == 0 {
			return nil, invalid(name, text, fmt.Errorf("finding %d needs a fingerprint and a severity", i+1))
		}
	}
	return &Baseline{body.Findings}, nil
}

func invalid(name, text string, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		name = fmt.Sprintf("%s:%d", name, 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"))
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		name = fmt.Sprintf("%s:%d", name, 1+strings.Count(text[:mismatch.Offset], "\n"))
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mismatch.Field, "the file"), mismatch.Value)
	}
	return fmt.Errorf("%s: not a valid baseline: %w; --write-baseline writes a new one", name, err)
}

// Filter returns the findings that are not accepted, how many are, and the entries that match
// nothing, which only a full run can call stale. A finding that has become more severe than its
// entry is kept, and its message says so.
func (b *Baseline) Filter(findings []model.Finding) (kept []model.Finding, hidden int, stale []Entry) {
	accepted := make(map[string]model.Severity, len(b.entries))
	for _, entry := range b.entries {
		accepted[entry.Fingerprint] = max(accepted[entry.Fingerprint], entry.Severity)
	}
	kept = []model.Finding{}
	found := make(map[string]bool, len(findings))
	for _, finding := range findings {
		found[finding.Fingerprint] = true
		severity, listed := accepted[finding.Fingerprint]
		if finding.Severity <= severity {
			hidden++
			continue
		}
		if listed {
			finding.Message += fmt.Sprintf(" (the baseline accepts this only as a %s)", severity)
		}
		kept = append(kept, finding)
	}
	for _, entry := range b.entries {
		if !found[entry.Fingerprint] {
			stale = append(stale, entry)
		}
	}
	return kept, hidden, stale
}
