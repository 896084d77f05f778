package cartographer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// selector picks owners for a blueprint, or for one option of a resource.
type selector struct {
	MatchLabels      map[string]string
	MatchExpressions []labelTerm
	MatchFields      []fieldTerm
}

type labelTerm = metav1.LabelSelectorRequirement

type fieldTerm struct {
	Key, Operator string
	Values        []string
}

// best returns the indexes of the selectors that match the owner with the most terms.
func best(selectors []selector, owner model.Manifest) ([]int, error) {
	var indexes []int
	highest := 1
	for i, candidate := range selectors {
		score, err := candidate.score(owner)
		switch {
		case err != nil:
			return []int{i}, err
		case score > highest:
			highest, indexes = score, []int{i}
		case score == highest:
			indexes = append(indexes, i)
		}
	}
	return indexes, nil
}

// score counts the terms if all hold, and is 0 otherwise.
func (s selector) score(owner model.Manifest) (int, error) {
	byLabels, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchLabels: s.MatchLabels, MatchExpressions: s.MatchExpressions})
	if err != nil || !byLabels.Matches(labelSet(owner)) {
		return 0, err
	}
	for _, term := range s.MatchFields {
		if holds, err := term.holds(owner); !holds {
			return 0, err
		}
	}
	return len(s.MatchLabels) + len(s.MatchExpressions) + len(s.MatchFields), nil
}

func labelSet(manifest model.Manifest) labels.Set {
	set := labels.Set{}
	for key, value := range manifest.Map("metadata", "labels") {
		set[key] = fmt.Sprint(value)
	}
	return set
}

func (t fieldTerm) holds(owner model.Manifest) (bool, error) {
	value, err := evaluate(t.Key, owner)
	if errors.Is(err, errNoResult) {
		return t.Operator == "DoesNotExist", nil
	} else if err != nil {
		return false, fmt.Errorf("the field %s %w", t.Key, err)
	}
	text, isText := value.(string)
	switch t.Operator {
	case "In":
		return isText && slices.Contains(t.Values, text), nil
	case "NotIn":
		return !isText || !slices.Contains(t.Values, text), nil
	case "Exists":
		return value != nil, nil
	case "DoesNotExist":
		return value == nil, nil
	}
	return false, fmt.Errorf("%q is not an operator", t.Operator)
}

// reads reports whether the selector looks at a label.
func (s selector) reads(key string) bool {
	_, matched := s.MatchLabels[key]
	return matched ||
		slices.ContainsFunc(s.MatchExpressions, func(term labelTerm) bool { return term.Key == key }) ||
		slices.ContainsFunc(s.MatchFields, func(term fieldTerm) bool {
			_, named, isLabel := strings.Cut(term.Key, "metadata.labels")
			return isLabel && strings.Trim(strings.ReplaceAll(named, `\`, ""), ".[']}") == key
		})
}
