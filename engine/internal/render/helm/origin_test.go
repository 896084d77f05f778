package helm

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
	"github.com/kprov-lint/kprov-lint/engine/internal/render"
)

// tracedChart also does everything that a mark in the wrong place would change.
const tracedChart = `
-- web/values.yaml --
resources: {limits: {cpu: 1}}
extra: 'made: {{ include "name" . | trunc 3 }}'
-- web/templates/_helpers.tpl --
{{- define "name" -}}
shopfront
{{- end }}
{{- define "labels" }}
team: a
app: {{ include "name" . }}
{{ end }}
{{- define "note" }}note: hello{{ end }}
-- web/templates/map.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ include "name" . | trunc 4 }}, labels: { {{- if true }}é: a, flow: b{{ end }}}}
data:
  script: |
    {{- if eq (include "name" .) "shopfront" }}
    first
    {{- end }}
      second
-- web/templates/web.yaml --
{{- /*
  A comment.
*/ -}}
{{- $_ := set .Values "count" (add1 (.Values.count | default 0)) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web-{{ randAlpha 5 }}-{{ .Values.count }}
  labels:
    {{- include "labels" . | trim | nindent 4 }}
    team: b
  annotations:
    sum: {{ include (print .Template.BasePath "/map.yaml") . | sha256sum }}
    {{ template "note" . }}
    {{- tpl .Values.extra . | nindent 4 }}
    parsed: {{ (include "labels" . | fromYaml).team }}
spec:
  {{- if false }}
  replicas: 1
  {{- else if true }}
  replicas: 2
  {{- end }}
  selector: {{- nindent 4 (include "labels" .) }}
  ports:
  {{- range list 80 443 }}
    - port: {{ . }}
  {{- end }}
  {{- with .Values.resources }}
  resources:
    {{- toYaml . | nindent 4 }}
  {{- end }}
-- web/crds/crd.yaml --
# A comment.
---
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
`

func TestFieldsLeadToTheirLines(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n"} {
		release := chartOf("")
		for _, file := range txtar.Parse([]byte(tracedChart)).Files {
			addFile(release.Tree, file.Name, bytes.ReplaceAll(file.Data, []byte("\n"), []byte(lineEnd)))
		}
		byKind := map[string]*model.Object{}
		for _, object := range mustRender(t, release) {
			byKind[object.Manifest.Kind()] = object
		}
		for _, test := range []struct{ kind, field, want string }{
			{"Deployment", "apiVersion", "templates/web.yaml:5:1 true"},
			{"Deployment", "spec.replicas", "templates/web.yaml:21:3 true"},
			{"Deployment", "spec.paused", "templates/web.yaml:17:1 false"},
			{"Deployment", "metadata.labels.app", "templates/_helpers.tpl:6:1 true"},
			{"Deployment", "metadata.labels.team", "templates/web.yaml:11:5 true"},
			{"Deployment", "metadata.annotations.note", "templates/_helpers.tpl:8:21 true"},
			{"Deployment", "metadata.annotations.made", "templates/web.yaml:15:5 false"},
			{"Deployment", "spec.selector.team", "templates/_helpers.tpl:5:1 true"},
			{"Deployment", "spec.ports[1].port", "templates/web.yaml:26:7 true"},
			{"Deployment", "spec.resources.limits.cpu", "templates/web.yaml:30:5 false"},
			{"ConfigMap", "metadata.labels.flow", "templates/map.yaml:3:82 true"},
			{"CustomResourceDefinition", "kind", "crds/crd.yaml:7:5 true"},
		} {
			field, _ := model.ParsePath(test.field)
			step := byKind[test.kind].Field(field...).Step()
			if got := fmt.Sprint(step.Position, " ", step.Exact); got != "web/"+test.want {
				t.Errorf("%q: %s %s is at %s, want %s", lineEnd, test.kind, test.field, got, test.want)
			}
		}
		if got := byKind["ConfigMap"].Field("data", "script").Locate(2, 1).String(); got != "web/templates/map.yaml:9:7" {
			t.Errorf("the script's second line is at %s", got)
		}
	}
}

func TestWithoutATraceTheTemplateTakesTheBlame(t *testing.T) {
	env := &render.Env{Pool: sharedEnv.Pool, Limits: sharedEnv.Limits}
	objects := chartOf("-- web/templates/untraced.yaml --\n"+configMap("map{{ range 500000 }}{{ end }}")).Render(t.Context(), env).Objects()
	env.Limits.TemplateTime = time.Nanosecond
	if step := objects[0].Field("metadata", "name").Step(); step.String() != "web/templates/untraced.yaml:1:1" || step.Exact {
		t.Errorf("the name is at %+v", step)
	}
}
