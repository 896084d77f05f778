apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop
buildMetadata: [originAnnotations]
resources:
  - ../base
  - hpa.yaml
  - https://git.example.com/acme/monitoring//base?ref=v2.1.0
labels:
  - pairs:
      cost-center: retail
patches:
  - path: capacity.yaml
