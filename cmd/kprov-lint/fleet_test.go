package main

// fleet is a Flux repository with one finding: prod's patch sets the replicas of an autoscaled Deployment.
const fleet = `
-- .kprov-lint.yaml --
rules:
  origin/*: off
-- clusters/prod/apps.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./shop/prod
  targetNamespace: shop
-- shop/base/kustomization.yaml --
resources: [web.yaml]
secretGenerator:
  - name: database
    literals: [password=sample-password]
-- shop/base/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - {name: web, image: registry.example/web:1.0}
-- shop/dev/kustomization.yaml --
namespace: dev
resources: [../base]
-- shop/prod/kustomization.yaml --
resources: [../base, hpa.yaml]
patches:
  - path: scale.yaml
-- shop/prod/scale.yaml --
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 4
-- shop/prod/hpa.yaml --
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 3
  maxReplicas: 10
`
