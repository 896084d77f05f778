package argocd

import (
	"errors"
	"regexp"
	"strings"
	"text/template"

	"sigs.k8s.io/yaml"
)

// templateFunctions are those that Argo CD adds to sprig's.
func templateFunctions() template.FuncMap {
	return template.FuncMap{
		"normalize":     normalize,
		"slugify":       slugify,
		"fromYaml":      fromYAML[map[string]any],
		"fromYamlArray": fromYAML[[]any],
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return strings.TrimSuffix(string(text), "\n"), err
		},
	}
}

func fromYAML[T any](text string) (T, error) {
	var value T
	err := yaml.Unmarshal([]byte(text), &value)
	return value, err
}

var (
	notInDNSName = regexp.MustCompile(`[^a-z0-9.-]`)
	separators   = regexp.MustCompile(`[.-]+`)
)

// normalize makes a DNS name.
func normalize(name string) string {
	const maxLength = 253
	name = notInDNSName.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), maxLength)], "-.")
}

// slugify takes [LENGTH [WHOLE_WORDS]] NAME.
func slugify(arguments ...any) (string, error) {
	length, wholeWords, name := 50, true, ""
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case int:
			length = argument
		case bool:
			wholeWords = argument
		case string:
			name = argument
		default:
			return "", errors.New("slugify takes a length, a boolean and a name")
		}
	}
	slug := separators.ReplaceAllString(normalize(name), "-")
	if length <= 0 || len(slug) <= length {
		return slug, nil
	}
	if end := strings.LastIndex(slug[:length+1], "-"); wholeWords && end > 0 {
		length = end
	}
	return slug[:length], nil
}
