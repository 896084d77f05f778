package config

import (
	"reflect"
	"strings"
	"testing"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

var testRules = []model.Rule{
	{Name: "fight/ca-bundle"},
	{Name: "fight/replicas"},
	{Name: "labels/lost", Options: map[string]any{"keys": []any{}, "all": false}},
	{Name: "labels/inert"},
	{Name: "custom/mine"},
}

func TestSettings(t *testing.T) {
	got, err := mustParse(t, `rules:
  fight/ca-bundle: error
  fight/*: off
  labels/lost: {keys: [team]}
  labels/*: {severity: warning, all: true, keys: [other]}
  custom/mine: {anything: {goes: 1}}
  "*": note
`).Settings(testRules)
	want := map[string]model.Setting{
		"fight/ca-bundle": {Severity: model.Error},
		"fight/replicas":  {Severity: model.Off},
		"labels/lost":     {Severity: model.Warning, Options: map[string]any{"keys": []any{"team"}, "all": true}},
		"labels/inert":    {Severity: model.Warning},
		"custom/mine":     {Severity: model.Note, Options: map[string]any{"anything": map[string]any{"goes": int64(1)}}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}

func TestSettingsListsEveryRule(t *testing.T) {
	builtIn := testRules[:4]
	if got, err := mustParse(t, "rules: {custom/*: off}").Settings(builtIn); err != nil || len(got) != len(builtIn) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSettingsNamesTheMistake(t *testing.T) {
	for text, want := range map[string]string{
		"rules: {fight/cabundle: off}":        `1:9: unknown rule "fight/cabundle"; did you mean "fight/ca-bundle"?`,
		"rules: {fights/*: off}":              `1:9: unknown rule "fights/*"; did you mean "fight/*"?`,
		"ignore: [{rule: replicas}]":          `1:17: unknown rule "replicas"; did you mean "fight/replicas"?`,
		"rules: {labels/lost: {key: [a]}}":    `1:23: unknown option "key"; did you mean "keys"?`,
		"rules: {fight/*: {severty: off}}":    `1:19: unknown option "severty"; did you mean "severity"?`,
		"rules: {labels/lost: {keys: a}}":     `1:29: keys must be a list, not "a"`,
		"rules: {labels/lost: {keys: [1]}}":   `1:30: an item of keys must be a string`,
		"rules: {labels/lost: {keys: ['[']}}": `1:30: an item of keys must be a valid glob`,
		"rules: {labels/lost: {all: always}}": `1:28: all must be true or false`,
	} {
		if _, err := mustParse(t, text).Settings(testRules); err == nil || !strings.HasPrefix(err.Error(), "c.yaml:"+want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
