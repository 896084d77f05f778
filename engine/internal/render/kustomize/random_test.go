package kustomize

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/kprov-lint/kprov-lint/engine/internal/model"
)

// stack is a random pile of overlays and Components over one base. Every value that it writes is
// unique, so the rendered value shows which line had the last word.
type stack struct {
	random *rand.Rand
	files  map[string]string
	top    string
	serial int
}

// tracedFields are those that the layers fight over. The container is found by its name.
var tracedFields = []model.Path{
	{"spec", "replicas"},
	{"metadata", "labels", "team"},
	{"metadata", "annotations", "contact"},
	{"metadata", "namespace"},
	{"spec", "template", "metadata", "labels", "team"},
	{"spec", "template", "spec", "containers", -1, "image"},
}

func (s *stack) unique() int {
	s.serial++
	return 7000 + s.serial
}

func newStack(seed uint64) *stack {
	s := &stack{random: rand.New(rand.NewPCG(seed, 1)), files: map[string]string{}, top: "base"}
	s.files["base/kustomization.yaml"] = "resources: [all.yaml]\nconfigMapGenerator:\n- {name: settings, literals: [level=info]}\n"
	s.files["base/all.yaml"] = s.deployment("api") + "---\n" + s.deployment("web")
	for level := range 1 + s.random.IntN(3) {
		dir := fmt.Sprint("overlay", level)
		head := "resources: [../" + s.top + "]\n"
		if s.random.IntN(2) == 0 {
			head += "components: [../" + dir + "-part]\n"
			s.addLayer(dir+"-part", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n")
		}
		s.addLayer(dir, head)
		s.top = dir
	}
	return s
}

func (s *stack) deployment(name string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata:
  name: %s
  namespace: n%d
  labels:
    team: t%d
  annotations:
    contact: c%d
    script: >-
      if ready
        then go
spec:
  replicas: %d
  selector: {matchLabels: {app: shop}}
  template:
    metadata:
      labels:
        app: shop
        team: t%d
    spec:
      containers:
        - name: main
          image: shop:v%d
          envFrom: [{configMapRef: {name: settings}}]
`, name, s.unique(), s.unique(), s.unique(), s.unique(), s.unique(), s.unique())
}

func (s *stack) addLayer(dir, kustomization string) {
	name := func() string { return []string{"api", "web"}[s.random.IntN(2)] }
	for _, field := range []string{
		fmt.Sprintf("namespace: n%d", s.unique()),
		fmt.Sprintf("namePrefix: p%d-", s.unique()),
		fmt.Sprintf("replicas:\n- name: %s\n  count: %d", name(), s.unique()),
		fmt.Sprintf("images:\n- name: shop\n  newTag: v%d", s.unique()),
		fmt.Sprintf("commonAnnotations:\n  contact: c%d", s.unique()),
		fmt.Sprintf("labels:\n- includeTemplates: %t\n  pairs:\n    team: t%d", s.random.IntN(2) == 0, s.unique()),
	} {
		if s.random.IntN(3) == 0 {
			kustomization += field + "\n"
		}
	}
	kustomization += "patches:\n"
	for i := range 1 + s.random.IntN(3) {
		kustomization += "- target: {kind: Deployment, name: " + name() + "}\n"
		if patch := s.patch(); s.random.IntN(2) == 0 {
			kustomization += "  patch: |\n    " + strings.ReplaceAll(patch, "\n", "\n    ") + "\n"
		} else {
			kustomization += fmt.Sprintf("  path: patch%d.yaml\n", i)
			s.files[fmt.Sprintf("%s/patch%d.yaml", dir, i)] = patch
		}
	}
	s.files[dir+"/kustomization.yaml"] = kustomization
}

func (s *stack) patch() string {
	const merge = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: any\n"
	patches := []string{
		merge + "spec:\n  replicas: %d",
		merge + "  labels:\n    team: t%d",
		merge + "spec:\n  template:\n    spec:\n      containers:\n      - name: main\n        image: shop:v%d",
		merge + "spec:\n  template:\n    spec:\n      containers:\n      - {name: side%d, image: proxy}",
		"- {op: replace, path: /spec/replicas, value: %d}",
		"- {op: add, path: /metadata/labels, value: {team: t%d}}",
		"- {op: add, path: /spec/template/spec/containers/0, value: {name: side%d, image: proxy}}",
	}
	return fmt.Sprintf(patches[s.random.IntN(len(patches))], s.unique())
}
