package engine

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

func deployment(name, labels, spec string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
  labels: {%[2]s}
spec:
  %[3]s
  selector:
    matchLabels: {app: %[1]s}
  template:
    metadata:
      labels: {app: %[1]s}
    spec:
      containers:
        - {name: main, image: registry.example/%[1]s:1.0}
`, name, labels, spec)
}

func autoscaler(name string) string {
	return fmt.Sprintf(`apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: %[1]s
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}
  minReplicas: 3
  maxReplicas: 10
`, name)
}

func fluxKustomization(name, path, extra string) string {
	return fmt.Sprintf(`apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: %s, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./%s
  targetNamespace: shop
  %s
`, name, path, extra)
}

func argoApplication(name, path, extra string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec:
  source: {repoURL: https://git.example.com/acme/fleet.git, path: %s}
  destination: {server: "https://%s.example.com", namespace: shop}
  %s
`, name, path, path[strings.LastIndex(path, "/")+1:], extra)
}

// randomRepository has bases with two overlays each. An overlay may be applied by Flux, by Argo CD,
// by both or by neither, with or without a remedy, and its autoscaler may lie in another unit.
func randomRepository(seed uint64) fixture {
	random := rand.New(rand.NewPCG(seed, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	files := fixture{}
	for _, app := range []string{"api", "web", "mail"} {
		base := "apps/" + app + "/base/"
		files[base+"kustomization.yaml"] = "resources: [deployment.yaml]\n"
		files[base+"deployment.yaml"] = deployment(app, pick("", "team: shop"), pick("replicas: 2", "replicas: 2", "paused: false"))
		for _, stage := range []string{"dev", "prod"} {
			dir, name := "apps/"+app+"/"+stage, app+"-"+stage
			files[dir+"/kustomization.yaml"] = "resources: [../base, " + pick("hpa.yaml", "hpa.yaml", "https://git.example.com/acme/more", "gone.yaml", "") + "]\n" +
				pick("", "replicas: [{name: "+app+", count: 4}]\n", "labels: [{pairs: {owner: shop}}]\n")
			files[dir+"/hpa.yaml"] = autoscaler(app)
			if random.IntN(2) == 0 {
				files["clusters/"+stage+"/"+app+".yaml"] = fluxKustomization(app, dir, pick("", "ignore: [{paths: [/spec/replicas]}]"))
			}
			if random.IntN(3) == 0 {
				files["argocd/"+name+".yaml"] = argoApplication(name, dir,
					pick("", "ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]"))
			}
			if random.IntN(3) == 0 {
				files["scaling/"+name+"/hpa.yaml"] = autoscaler(app)
				files["clusters/"+stage+"/"+app+"-scaling.yaml"] = fluxKustomization(app+"-scaling", "scaling/"+name, "")
			}
		}
	}
	return files
}
