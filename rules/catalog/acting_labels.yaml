# Labels that switch something on, and only on one kind of object.
# istio.io/rev is left out: istio-cni rightly has it on a parent.
- key: sidecar.istio.io/inject
  acts_on: Pod
  annotation: true
  reader: Istio's injector
  source: &istio https://istio.io/latest/docs/reference/config/labels/
- key: istio.io/dataplane-mode
  acts_on: Pod
  reader: Istio
  source: *istio
- key: azure.workload.identity/use
  acts_on: Pod
  reader: Azure's workload identity webhook
  source: https://github.com/projectsveltos/helm-charts/issues/218
- key: argocd.argoproj.io/secret-type
  acts_on: Secret
  reader: Argo CD
  source: https://github.com/external-secrets/external-secrets/issues/2790
- key: cnpg.io/reload
  acts_on: Secret
  reader: CloudNativePG
  source: https://github.com/cloudnative-pg/cloudnative-pg/blob/main/docs/src/labels_annotations.md
- key: reconcile.fluxcd.io/watch
  acts_on: Secret
  reader: Flux
  source: https://fluxcd.io/flux/components/kustomize/kustomizations/
