package ytt

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/kprov-lint/kprov-lint/engine/internal/source"
)

// An annotation is code (#@ x) or has a namespace (#@overlay/match), unlike an editor's #@formatter:off.
const annotationPattern = `#@(?:[ \t\r]|$|[a-z]+/[a-z])`

var (
	annotation = lazyPattern(annotationPattern)
	unindented = lazyPattern(`^` + annotationPattern)
	// firstComment leaves out an annotation that is itself commented out.
	firstComment = lazyPattern(`^[^#\n]*` + annotationPattern)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)` + pattern) })
}

// IsTemplate reports whether a file is YAML with ytt annotations. Those inside strings do not count.
func IsTemplate(file *source.File) bool {
	return (file.Path == "" || source.IsYAML(file.Path)) && isAnnotated(file.Text())
}

func isAnnotated(text string) bool {
	if !strings.Contains(text, "#@") {
		return false
	}
	// No string of a manifest reaches the first column, which settles most templates without a parse.
	if unindented().MatchString(text) {
		return true
	}
	if !firstComment().MatchString(text) {
		return false
	}
	quoted, parses := annotationsInStrings(text)
	return parses && len(annotation().FindAllStringIndex(text, -1)) > quoted
}

// annotationsInStrings parses for itself: source refuses the repeated keys of an if and its else.
func annotationsInStrings(text string) (count int, parses bool) {
	var visit func(*yaml.Node)
	visit = func(node *yaml.Node) {
		count += len(annotation().FindAllStringIndex(node.Value, -1))
		for _, child := range node.Content {
			visit(child)
		}
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			return count, errors.Is(err, io.EOF)
		}
		visit(&document)
	}
}
