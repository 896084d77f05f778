//go:build unix

package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// remoteKustomizations has one kustomization for each place that takes a URL.
var remoteKustomizations = []string{
	"resources: [URL/a.yaml]",
	"resources: ['URL/acme/repo.git//base?ref=v1']",
	"ReSources: [URL/a.yaml]",
	"bases: [URL/acme/repo]",
	"components: [URL/acme/repo]",
	"crds: [URL/a.json]",
	"configurations: [URL/a.yaml]",
	"openapi: {path: URL/a.json}",
	"patches: [{path: URL/a.yaml}]",
	"patchesStrategicMerge: [URL/a.yaml]",
	"patchesJson6902: [{path: URL/a.yaml, target: {kind: A, name: a}}]",
	"replacements: [{path: URL/a.yaml}]",
	"configMapGenerator: [{name: a, files: [a=URL/a]}]",
	"secretGenerator: [{name: a, envs: [URL/a.env]}]",
	"generators: [URL/a.yaml]",
	"transformers: [URL/a.yaml]",
	"validators: [URL/a.yaml]",
	"transformers:\n- |\n  {apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: 'URL/a.yaml'}",
	"helmCharts: [{name: a, repo: URL, valuesFile: URL/values.yaml}]",
	"helmGlobals: {chartHome: ../charts}\nhelmCharts: [{name: web, valuesFile: URL/values.yaml}]",
	"generators:\n- |\n  apiVersion: example.com/v1\n  kind: Run\n  metadata:\n    name: a\n    annotations:\n" +
		"      config.kubernetes.io/function: 'exec: {path: TOOLS/git}'",
}

const remoteCharts = `
-- charts/web/Chart.yaml --
apiVersion: v2
name: web
version: 0.1.0
dependencies: [{name: db, version: 1.0.0, repository: URL}]
-- charts/web/values.schema.json --
{"$ref": "URL/schema.json"}
-- charts/api/Chart.yaml --
apiVersion: v2
name: api
version: 0.1.0
-- charts/api/values.schema.json --
{"$schema": "URL/meta.json", "properties": {"a": {"$ref": "URL/schema.json"}}}
-- charts/api/templates/a.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
`

func TestNothingConnectsAndNothingRuns(t *testing.T) {
	t.Parallel()
	listener := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was fetched", r.URL) }))
	defer listener.Close()
	tools := t.TempDir()
	for _, tool := range []string{"git", "helm", "kustomize", "ytt", "docker"} {
		if err := os.WriteFile(filepath.Join(tools, tool), []byte("#!/bin/sh\n: >"+filepath.Join(tools, "ran")), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	fill := strings.NewReplacer("URL", listener.URL, "TOOLS", tools).Replace
	dir := repository(t, fill(remoteCharts))
	for i, kustomization := range remoteKustomizations {
		write(t, dir, fmt.Sprintf("unit%d/kustomization.yaml", i), fill(kustomization))
	}
	lint := func() outcome {
		command := command(t, dir, "--format", "json", "--fail-on", "error")
		command.Env = append(command.Env, "PATH="+tools)
		return finish(t, command)
	}

	got := lint()
	for i := range remoteKustomizations {
		got.expect(t, 0, fmt.Sprintf(`"file": "unit%d/kustomization.yaml"`, i))
	}
	write(t, dir, ".kprov-lint.yaml", "policies: [policy.rego]")
	for builtin, call := range map[string]string{
		"http.send":         `http.send({"method": "GET", "url": "URL"})`,
		"json.match_schema": `json.match_schema({}, {"$ref": "URL/schema.json"})`,
	} {
		write(t, dir, "policy.rego", fill("package kprov.rules.custom.fetch\n\nreport contains x if x := "+call))
		lint().expect(t, exitFailure, builtin)
	}
	if _, err := os.Stat(filepath.Join(tools, "ran")); err == nil {
		t.Error("a program was run")
	}
}

const endless = `
-- config/spin.yaml --
#@ def spin():
#@   while True:
#@     turns = 1
#@   end
#@ end
---
apiVersion: #@ spin()
`

func TestInterruptLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	scratch := t.TempDir()
	lint := command(t, repository(t, endless))
	lint.Env = append(lint.Env, "TMPDIR="+scratch)
	lint.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := lint.Start(); err != nil {
		t.Fatal(err)
	}
	// Whenever the signal lands, the same must hold. By now the worker is usually spinning.
	time.Sleep(time.Second)
	group := -lint.Process.Pid
	if err := syscall.Kill(group, syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	if err := lint.Wait(); err == nil || lint.ProcessState.Exited() && lint.ProcessState.ExitCode() != exitInterrupted {
		t.Errorf("the run ended with %v", err)
	}
	if err := syscall.Kill(group, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("a worker is still there: %v", err)
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestManifestTextCannotForgeOutput(t *testing.T) {
	t.Parallel()
	dir := repository(t, `
-- a.yaml --
apiVersion: v1
kind: ConfigMap
metadata:
  name: "a\n::error::forged\e[31m"
  uid: "1"
`)
	for _, args := range []string{"lint", "lint --format github", "inventory", "trace ConfigMap/a"} {
		got := kprovLint(t, dir, strings.Fields(args)...)
		got.expectNot(t, "\n::error::forged", "\x1b")
		if !strings.Contains(got.stdout+got.stderr, "forged") {
			t.Errorf("%s does not show the name at all: %s", args, got.stdout)
		}
	}
}
