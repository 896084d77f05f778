# Labels and annotations that say where an object came from or who applied it. They do not make
# two copies of an object different.
- annotations: [config.kubernetes.io/origin, alpha.config.kubernetes.io/transformations]
  source: https://kubectl.docs.kubernetes.io/references/kustomize/kustomization/buildmetadata/
- annotations: [argocd.argoproj.io/tracking-id, argocd.argoproj.io/installation-id]
  labels: [app.kubernetes.io/instance, argocd.argoproj.io/instance]
  source: https://argo-cd.readthedocs.io/en/stable/user-guide/resource_tracking/
- labels: [kustomize.toolkit.fluxcd.io/name, kustomize.toolkit.fluxcd.io/namespace]
  source: https://github.com/fluxcd/kustomize-controller/blob/main/internal/controller/kustomization_controller.go
- labels: [helm.toolkit.fluxcd.io/name, helm.toolkit.fluxcd.io/namespace]
  source: https://github.com/fluxcd/helm-controller/tree/main/internal/postrender
- annotations: [meta.helm.sh/release-name, meta.helm.sh/release-namespace]
  source: https://github.com/helm/helm/blob/main/pkg/action/validate.go
- annotations: [kapp.k14s.io/identity]
  labels: [kapp.k14s.io/app, kapp.k14s.io/association]
  source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/resources/labeled_resources.go
