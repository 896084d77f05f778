package gotemplate

import (
	"errors"
	"maps"
	"regexp"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

func runRepeatably(t *testing.T, seed, text string) string {
	t.Helper()
	functions := sprig.TxtFuncMap()
	maps.Copy(functions, Repeatable(seed))
	var output strings.Builder
	if err := template.Must(template.New("").Funcs(functions).Parse(text)).Execute(&output, nil); err != nil {
		t.Fatal(err)
	}
	return output.String()
}

func TestRepeatableFunctions(t *testing.T) {
	for text, shape := range map[string]string{
		`{{ randAlphaNum 9 }} {{ randAlpha 3 }} {{ randNumeric 2 }} {{ randAscii 4 }}`: `\w{9} [a-zA-Z]{3} \d\d .{4}`,
		`{{ eq (randAlpha 9) (randAlpha 9) }}`:                                         `false`,
		`{{ randBytes 5 | b64dec | len }} {{ randInt 3 5 }} {{ shuffle "ab" }}`:        `5 [34] (ab|ba)`,
		`{{ uuidv4 }}`: `\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}`,
		`{{ $d := dict "c" 3 "a" 1 "b" 2 }}{{ keys $d }}{{ values $d }}`:                    `\[a b c\]\[1 2 3\]`,
		`{{ now | date "2006 MST" }} {{ htmlDate nil }} {{ now | dateModify "-2h" | ago }}`: `2026 UTC 2026-01-01 2h0m0s`,
		`{{ toDate "2006" "2020" | durationRound }}`:                                        `6y`,
		`{{ htpasswd "me" "pw" }}`:                                                          `me:\$2a\$10\$\w{53}`,
		`{{ encryptAES "key" "plain" | decryptAES "key" }}`:                                 `plain`,
		`{{ (genCAWithKey "ca" 1 (genPrivateKey "rsa")).Key }}`:                             `(?s)-----BEGIN PRIVATE KEY.*`,
		`{{ $ca := genCA "ca" 9 }}` + `{{ $own := buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key) }}` +
			`{{ (genSignedCert "a" nil (list "a") 9 $own).Cert }}`: `(?s)-----BEGIN CERTIFICATE.*`,
	} {
		got := runRepeatably(t, "seed", text)
		if again := runRepeatably(t, "seed", text); got != again || !regexp.MustCompile("^"+shape+"$").MatchString(got) {
			t.Errorf("%s gave %q and then %q, want %s", text, got, again, shape)
		}
	}
	if runRepeatably(t, "a", "{{ uuidv4 }}") == runRepeatably(t, "b", "{{ uuidv4 }}") {
		t.Error("two seeds give the same values")
	}
}

func TestSandboxRunsOrdinaryTemplates(t *testing.T) {
	data := map[string]any{"name": "Web", "labels": map[string]any{"a": "1"}}
	const text = `{{ range until 2 }}{{ printf "%s-%02d" (lower $.name) . }} {{ end }}` +
		`{{ merge .labels (dict "b" "2") | toJson }} {{ .absent | default "none" }} {{ dig "labels" "b" "unchanged" . }}`
	sandbox := NewSandbox(model.DefaultLimits(), nil)
	if got, err := sandbox.Execute(text, data, false); got != `web-00 web-01 {"a":"1","b":"2"} none unchanged` {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := sandbox.Execute(text, data, true); err == nil {
		t.Error("a strict run accepted an absent key")
	}
}

func TestSandboxStopsRunawayTemplates(t *testing.T) {
	limits := model.DefaultLimits()
	limits.Memory = 64 << 20
	for text, want := range map[string]string{
		`{{ range 9000000000000 }}{{ end }}`:                                    "template-time limit",
		`{{ range 9000000000000 }}` + strings.Repeat("text", 999) + `{{ end }}`: "memory limit",
		`{{ $s := "ab" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}`:         "memory limit",
		`{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ $l }}`:  "memory limit",
		`{{ repeat 9000000000000 "a" }}`:                                        "memory limit",
		`{{ until -9223372036854775808 }}`:                                      "memory limit",
		`{{ seq 1 9000000000000 }}`:                                             "memory limit",
		`{{ printf "%999999d" 1 }}`:                                             "not run offline",
		`{{ $d := dict }}{{ set $d "self" $d }}`:                                "not run offline",
		`{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`:         "not run offline",
		`{{ env "HOME" }}`:                                                      "not defined",
		`{{ getHostByName "localhost" }}`:                                       "not defined",
	} {
		if limits.TemplateTime = time.Minute; want == "template-time limit" {
			limits.TemplateTime = 20 * time.Millisecond
		}
		_, err := NewSandbox(limits, nil).Execute(text, nil, false)
		_, isLimit := errors.AsType[*LimitError](err)
		if err == nil || !strings.Contains(err.Error(), want) || isLimit != strings.HasSuffix(want, "limit") {
			t.Errorf("%.70s: got %v, want %s", text, err, want)
		}
	}
}
