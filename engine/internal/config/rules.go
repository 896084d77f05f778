package config

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

const customFamily = "custom/"

// ruleEntry is one key under rules: a rule's name or a glob.
type ruleEntry struct {
	pattern  string
	at       model.Position
	severity model.Severity
	options  []field
}

// ruleEntries returns the entries in the order in which they apply: the most specific last.
func ruleEntries(f field) ([]ruleEntry, error) {
	fields, err := f.entries()
	if err != nil {
		return nil, err
	}
	entries := make([]ruleEntry, len(fields))
	for i, rule := range fields {
		if entries[i], err = readRuleEntry(rule); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(entries, func(a, b ruleEntry) int { return cmp.Compare(a.specificity(), b.specificity()) })
	return entries, nil
}

func readRuleEntry(f field) (entry ruleEntry, err error) {
	entry = ruleEntry{pattern: f.key, at: f.at}
	if f.Manifest() == nil {
		entry.severity, err = severity(f)
		return entry, err
	}
	settings, err := f.entries()
	for _, setting := range settings {
		if setting.key != "severity" {
			entry.options = append(entry.options, setting)
		} else if entry.severity, err = severity(setting); err != nil {
			break
		}
	}
	return entry, err
}

func (e ruleEntry) specificity() int {
	if wildcard := strings.IndexAny(e.pattern, "*?["); wildcard >= 0 {
		return wildcard
	}
	return math.MaxInt
}

// Settings checks rules: and ignore: against the rules that exist. It returns a setting for each
// of them, which holds only what the config gives.
func (c *Config) Settings(rules []model.Rule) (map[string]model.Setting, error) {
	settings := make(map[string]model.Setting, len(rules))
	for _, rule := range rules {
		settings[rule.Name] = model.Setting{}
	}
	for _, entry := range c.rules {
		matched, err := matching(entry.pattern, entry.at, rules)
		if err != nil {
			return nil, err
		}
		if err := entry.apply(matched, settings); err != nil {
			return nil, err
		}
	}
	for _, entry := range c.Ignore {
		if _, err := matching(cmp.Or(entry.Rule, "*"), entry.ruleAt, rules); err != nil {
			return nil, err
		}
	}
	return settings, nil
}

func matching(pattern string, at model.Position, rules []model.Rule) ([]model.Rule, error) {
	var matched []model.Rule
	var valid []string
	for _, rule := range rules {
		if MatchesRule(pattern, rule.Name) {
			matched = append(matched, rule)
		}
		family, _, _ := strings.Cut(rule.Name, "/")
		valid = append(valid, rule.Name, family+"/*")
	}
	if len(matched) == 0 && pattern != "*" && pattern != customFamily+"*" {
		return nil, unknown(at, "rule", pattern, valid)
	}
	return matched, nil
}

func (e ruleEntry) apply(rules []model.Rule, settings map[string]model.Setting) error {
	for _, rule := range rules {
		setting := settings[rule.Name]
		setting.Severity = cmp.Or(e.severity, setting.Severity)
		settings[rule.Name] = setting
	}
	for _, option := range e.options {
		if err := e.applyOption(option, rules, settings); err != nil {
			return err
		}
	}
	return nil
}

// applyOption sets an option on each of the rules that takes it.
func (e ruleEntry) applyOption(option field, rules []model.Rule, settings map[string]model.Setting) error {
	valid, taken := []string{"severity"}, len(rules) == 0
	for _, rule := range rules {
		valid = slices.AppendSeq(valid, maps.Keys(rule.Options))
		if !strings.HasPrefix(rule.Name, customFamily) {
			standard, declared := rule.Options[option.key]
			if !declared {
				continue
			}
			if err := checkType(option, standard); err != nil {
				return err
			}
		}
		setting := settings[rule.Name]
		if setting.Options == nil {
			setting.Options = map[string]any{}
		}
		setting.Options[option.key] = option.Value
		settings[rule.Name], taken = setting, true
	}
	if !taken {
		return unknown(option.at, "option", option.key, valid)
	}
	return nil
}

// checkType compares an option with its default. The lists of built-in rules hold globs.
func checkType(option field, standard any) error {
	if want := typeName(standard); standard != nil && typeName(option.Value) != want {
		return option.mustBe(want)
	}
	if typeName(standard) != typeName([]any{}) {
		return nil
	}
	_, err := listOf(func(item field) (any, error) { return nil, checkGlob(item) })(option)
	return err
}

// checkGlob refuses a malformed pattern, which would match no key without a word.
func checkGlob(item field) error {
	if pattern, isText := item.Value.(string); isText && !doublestar.ValidatePattern(pattern) {
		return item.mustBe("a valid glob")
	}
	return checkType(item, "")
}

func typeName(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case bool:
		return "true or false"
	case string:
		return "a string"
	case []any, []string:
		return "a list"
	case map[string]any:
		return "a mapping"
	default:
		return "a number"
	}
}
