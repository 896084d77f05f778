package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxEmbedding bounds the work on strings within strings. What lies deeper is masked whole.
const maxEmbedding = 8

// secretSpan is a stretch of one line that must not be shown.
type secretSpan struct {
	span
	// name is the KEY= of a generator's literal.
	name string
	// isComment marks what is hidden in case it repeats a value, but is none itself.
	isComment bool
}

var secretWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bSecret(List)?\b`) })

// mayHoldSecret spares nearly every text the outline.
func mayHoldSecret(text string) bool {
	if len(text) < len("stringData:x") {
		return false
	}
	has := func(word string) bool { return strings.Contains(text, word) }
	return has("stringData") || has("data") && (has("Secret") || has("/data") && has("value")) ||
		(has("iterals") || has("ITERALS")) && strings.Contains(strings.ToLower(text), "secretgenerator")
}

// findSecrets lists the secret stretches of a text. isSecret says that it patches a Secret,
// whatever kind it claims.
func findSecrets(text string, isSecret bool, embedding int) []secretSpan {
	if !isSecret && !mayHoldSecret(text) {
		return nil
	}
	f := finder{text: text, embedding: embedding, scopes: map[*node]scope{}, aliased: map[string]bool{}}
	if embedding > maxEmbedding {
		f.mask(piece{span: span{0, len(text)}}, "")
		return f.spans
	}
	f.isSecret, f.mentionsSecret = isSecret, secretWord().MatchString(text)
	nodes := outline(text)
	for _, n := range nodes {
		f.visit(n)
	}
	// An anchor comes before the alias that makes its value secret.
	if len(f.aliased) > 0 {
		f.spans = nil
		for _, n := range nodes {
			f.visit(n)
		}
	}
	return f.spans
}

// scope is what a node's ancestors and entries say about its children.
type scope struct {
	// masked holds within a secret value, literal within a generator's literals.
	masked, literal bool
	// inSecret holds if the nearest kind is Secret, or there is none and the text speaks of one.
	inSecret bool
	// inConfigMap holds within a ConfigMap's generator.
	inConfigMap bool
	// The rest hold for the node's own entries only.
	isSecret, patchesData, targetsSecret bool
}

type finder struct {
	text                     string
	embedding                int
	isSecret, mentionsSecret bool
	scopes                   map[*node]scope
	aliased                  map[string]bool
	spans                    []secretSpan
}

func (f *finder) visit(n *node) {
	outer := scope{inSecret: f.mentionsSecret}
	if n.parent != nil {
		outer = f.scopes[n.parent]
	}
	own := f.scopeOf(n, outer)
	if len(n.children) > 0 {
		f.scopes[n] = own
	}
	switch {
	case own.literal:
		f.maskLiteral(n, outer.literal)
	case own.masked:
		for _, value := range n.pieces {
			f.mask(value, "")
		}
	default:
		for _, value := range n.pieces {
			f.searchEmbedded(value, n.key == "patch" && outer.targetsSecret)
		}
	}
}

// The fields of a Secret that hold no value. Any other is a misspelt or misindented one that does.
var publicFields = []string{"apiVersion", "kind", "metadata", "type", "immutable", "spec", "status", "sops", "$patch"}

func (f *finder) scopeOf(n *node, outer scope) scope {
	own := scope{
		literal:     outer.literal || strings.EqualFold(n.key, "literals") && !outer.inConfigMap,
		inSecret:    outer.inSecret,
		inConfigMap: outer.inConfigMap || strings.EqualFold(n.key, "configMapGenerator"),
		masked: outer.masked || n.key == "stringData" || f.aliased[n.anchor] ||
			n.key == "data" && outer.inSecret && len(n.children) > 0 ||
			n.key == "value" && outer.patchesData ||
			outer.isSecret && !slices.Contains(publicFields, n.key),
	}
	kinds := f.valuesOf(n, "kind")
	if len(kinds) > 0 {
		own.inSecret = slices.ContainsFunc(kinds, f.mayBeSecret)
		own.inConfigMap = own.inConfigMap || slices.Equal(kinds, []string{"ConfigMapGenerator"})
	}
	own.inSecret = own.inSecret || f.isSecret
	own.isSecret = slices.Equal(kinds, []string{"Secret"}) && slices.ContainsFunc(n.children, func(child *node) bool {
		return child.key == "metadata" || child.key == "data" || child.key == "stringData"
	})
	own.patchesData = slices.ContainsFunc(f.valuesOf(n, "path"), isDataPointer)
	own.targetsSecret = slices.ContainsFunc(n.children, func(child *node) bool {
		return child.key == "target" && slices.Contains(f.valuesOf(child, "kind"), "Secret")
	})
	return own
}

// mayBeSecret also holds for a kind that a template or an alias supplies, or that is broken.
func (f *finder) mayBeSecret(kind string) bool {
	isName := kind != "" && !strings.ContainsAny(kind, "{$*: ")
	return kind == "Secret" || kind == "SecretList" || !isName && f.mentionsSecret
}

// valuesOf returns the value of each entry with this key. A missing --- gives several.
func (f *finder) valuesOf(n *node, key string) []string {
	var values []string
	for _, child := range n.children {
		if child.key != key {
			continue
		}
		value := ""
		if i := slices.IndexFunc(child.pieces, func(p piece) bool { return p.style != comment }); i >= 0 {
			value = strings.TrimSpace(f.text[child.pieces[i].start:child.pieces[i].end])
		}
		values = append(values, value)
	}
	return values
}

// maskLiteral keeps only the KEY= of a literal. One with ": " in it has been outlined as an entry.
func (f *finder) maskLiteral(n *node, isBelowList bool) {
	pieces := n.pieces
	if isBelowList && n.key != "" {
		pieces = append([]piece{{span: n.keySpan}}, pieces...)
	}
	named := false
	for _, value := range pieces {
		name := ""
		if !named && value.style != comment {
			named = true
			before, _, found := strings.Cut(f.text[value.start:value.end], "=")
			if isKey := value.span == n.keySpan; found && (isKey || n.key == "" || !isBelowList) {
				name = strings.TrimSpace(before) + "="
				value.start += len(before) + 1
			}
		}
		f.mask(value, name)
	}
}

func (f *finder) mask(value piece, name string) {
	if value.style == alias {
		if anchor := f.text[value.start+1 : value.end]; anchor != "" {
			f.aliased[anchor] = true
		}
	}
	start := value.start
	for line := range strings.Lines(f.text[value.start:value.end]) {
		if content := strings.TrimSpace(line); content != "" {
			first := start + strings.Index(line, content)
			f.spans = append(f.spans, secretSpan{span{first, first + len(content)}, name, value.style == comment})
			name = ""
		}
		start += len(line)
	}
}

func (f *finder) searchEmbedded(value piece, isSecret bool) {
	text := f.text[value.start:value.end]
	if value.style == plain || value.style == comment || value.style == alias || !isSecret && !mayHoldSecret(text) {
		return
	}
	offset := func(inner int) int { return value.start + inner }
	if value.style == doubleQuoted {
		var offsets []int
		text, offsets = unescape(text)
		offset = func(inner int) int { return value.start + offsets[inner] }
	}
	for _, found := range findSecrets(text, isSecret, f.embedding+1) {
		found.span = span{offset(found.start), offset(found.end)}
		f.spans = append(f.spans, found)
	}
}
