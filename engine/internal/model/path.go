package model

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Path leads to a field of a manifest. Each segment is a string key or an int index.
type Path []any

// Join returns the path extended by more segments, without touching p.
func (p Path) Join(more ...any) Path { return slices.Concat(p, more) }

// HasPrefix reports whether p is prefix or lies below it.
func (p Path) HasPrefix(prefix ...any) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], Path(prefix))
}

// Is reports whether p has exactly these segments.
func (p Path) Is(segments ...any) bool { return slices.Equal(p, Path(segments)) }

// String spells the path as findings do: spec.containers[0].image, metadata.labels["a.b/c"].
func (p Path) String() string {
	var spelled strings.Builder
	for i, segment := range p {
		key, isKey := segment.(string)
		switch {
		case !isKey:
			fmt.Fprintf(&spelled, "[%v]", segment)
		case key == "" || strings.ContainsAny(key, `.[]" `):
			fmt.Fprintf(&spelled, "[%q]", key)
		case i > 0:
			spelled.WriteString("." + key)
		default:
			spelled.WriteString(key)
		}
	}
	return spelled.String()
}

// ParsePath is the inverse of String.
func ParsePath(spelled string) (Path, error) {
	var path Path
	for rest := spelled; rest != ""; rest = strings.TrimPrefix(rest, ".") {
		segment, after, ok := cutSegment(rest)
		if !ok {
			return nil, fmt.Errorf(`%q is not a field; write it like spec.containers[0].image or metadata.labels["a.b/c"]`, spelled)
		}
		path, rest = append(path, segment), after
	}
	return path, nil
}

func cutSegment(spelled string) (segment any, rest string, ok bool) {
	inner, bracketed := strings.CutPrefix(spelled, "[")
	if !bracketed {
		end := strings.IndexAny(spelled+".", ".[")
		return spelled[:end], spelled[end:], end > 0
	}
	if quoted, err := strconv.QuotedPrefix(inner); err == nil {
		key, _ := strconv.Unquote(quoted)
		rest, ok = strings.CutPrefix(inner[len(quoted):], "]")
		return key, rest, ok
	}
	inner, rest, ok = strings.Cut(inner, "]")
	if index, err := strconv.Atoi(inner); err == nil {
		return index, rest, ok && index >= 0
	}
	// A shell has eaten the quotes.
	return inner, rest, ok && inner != ""
}
