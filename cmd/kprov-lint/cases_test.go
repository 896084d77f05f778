package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"
)

// TestCases runs every repository under testdata/cases, whose README gives the format.
func TestCases(t *testing.T) {
	t.Parallel()
	names, err := filepath.Glob("../../testdata/cases/*/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, name := range names {
		t.Run(filepath.Base(filepath.Dir(name))+"/"+strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			unpack(t, name).check(t)
		})
	}
}

var (
	headerLine = regexp.MustCompile(`(?m)^(rules|objects|args|exit|says|never-says|remote|stdin|encode|symlink): *(.*)$`)
	marker     = regexp.MustCompile(`[ \t]*# want(-in-file)? (\S+/\S+) (error|warning|note)\b`)
)

// acceptanceCase is an unpacked case.
type acceptanceCase struct {
	dir    string
	header map[string][]string
	want   map[expectation]bool
}

// expectation is a finding. Its line is 0 if any line of the file will do.
type expectation struct {
	Rule, Severity, File string
	Line                 int
}

type jsonReport struct {
	Findings []struct {
		expectation
		Column int
		Field  string
	}
	Summary struct{ Objects int }
}

func unpack(t *testing.T, name string) acceptanceCase {
	t.Helper()
	archive := txtar.Parse([]byte(read(t, name)))
	unpacked := acceptanceCase{dir: repository(t, ""), header: map[string][]string{}, want: map[expectation]bool{}}
	for _, line := range headerLine.FindAllStringSubmatch(string(archive.Comment), -1) {
		unpacked.header[line[1]] = append(unpacked.header[line[1]], strings.TrimSpace(line[2]))
	}
	for _, file := range archive.Files {
		unpacked.readMarkers(file)
		write(t, unpacked.dir, file.Name, unpacked.encode(t, file.Name, marker.ReplaceAllString(string(file.Data), "")))
	}
	for _, link := range unpacked.header["symlink"] {
		from, to, _ := strings.Cut(link, " ")
		write(t, unpacked.dir, path.Join(path.Dir(from), ".keep"), "")
		if err := os.Symlink(to, filepath.Join(unpacked.dir, from)); err != nil {
			t.Fatal(err)
		}
	}
	for _, url := range unpacked.header["remote"] {
		write(t, unpacked.dir, ".git/config", fmt.Sprintf("[remote \"origin\"]\n\turl = %s\n", url))
	}
	return unpacked
}

func (c acceptanceCase) readMarkers(file txtar.File) {
	reported := file.Name
	if slices.Contains(c.header["stdin"], file.Name) {
		reported = "-"
	}
	for i, line := range strings.Split(string(file.Data), "\n") {
		for _, found := range marker.FindAllStringSubmatch(line, -1) {
			wanted := expectation{Rule: found[2], Severity: found[3], File: reported}
			if found[1] == "" {
				wanted.Line = i + 1
			}
			c.want[wanted] = true
		}
	}
}

func (c acceptanceCase) encode(t *testing.T, name, text string) string {
	t.Helper()
	asks := func(how string) bool { return slices.Contains(c.header["encode"], name+" "+how) }
	if asks("crlf") || asks("utf-16") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if asks("bom") {
		return "\ufeff" + text
	}
	if !asks("utf-16") {
		return text
	}
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func (c acceptanceCase) words(key string) []string {
	return strings.Fields(strings.Join(c.header[key], " "))
}

func (c acceptanceCase) number(key string, absent int) int {
	number, err := strconv.Atoi(strings.Join(c.header[key], ""))
	if err != nil {
		return absent
	}
	return number
}

func (c acceptanceCase) check(t *testing.T) {
	t.Helper()
	if len(c.want) == 0 && c.header["objects"] == nil && c.number("exit", 0) != exitFailure {
		t.Fatal("the case asserts nothing: it needs a marker or objects:")
	}
	lint := command(t, c.dir, append([]string{"--format", "json"}, c.words("args")...)...)
	for _, name := range c.header["stdin"] {
		lint.Stdin = strings.NewReader(read(t, filepath.Join(c.dir, name)))
	}
	got := finish(t, lint)
	got.expectNot(t, append(c.header["never-says"], "goroutine 1 [")...)
	if c.number("exit", 0) == exitFailure {
		got.expect(t, exitFailure, c.header["says"]...)
		return
	}

	var report jsonReport
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil {
		t.Fatalf("exit %d without a report: %s", got.exit, got.stderr)
	}
	if least := c.number("objects", 0); report.Summary.Objects < least {
		t.Errorf("%d objects, want at least %d", report.Summary.Objects, least)
	}
	got.expect(t, c.number("exit", c.compare(t, report)), c.header["says"]...)
	if t.Failed() {
		t.Log(got.stdout)
	}
}

// compare checks the findings of the case's rules, and returns the exit code that all findings call for.
func (c acceptanceCase) compare(t *testing.T, report jsonReport) (exit int) {
	t.Helper()
	missing, seen := maps.Clone(c.want), map[string]bool{}
	for _, finding := range report.Findings {
		if finding.Severity != "note" {
			exit = exitFindings
		}
		if !slices.ContainsFunc(append(c.words("rules"), "render/*"), func(glob string) bool {
			matches, _ := path.Match(glob, finding.Rule)
			return matches
		}) {
			continue
		}
		anywhere := expectation{finding.Rule, finding.Severity, finding.File, 0}
		if key := fmt.Sprint(finding); seen[key] || !c.want[finding.expectation] && !c.want[anywhere] {
			t.Errorf("unexpected or repeated: %v", finding)
		} else {
			seen[key] = true
		}
		delete(missing, finding.expectation)
		delete(missing, anywhere)
	}
	for wanted := range missing {
		t.Errorf("missing: %v", wanted)
	}
	return exit
}
