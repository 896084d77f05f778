# Labels that describe the object they are on, so no child is expected to have them. Keys are globs.
- keys: [helm.sh/chart, chart, version, heritage, release, "app.kubernetes.io/{version,managed-by,instance}"]
  source: https://helm.sh/docs/chart_best_practices/labels/
- keys: [argocd.argoproj.io/instance]
  source: https://github.com/argoproj/argo-cd/issues/5792
- keys: [kustomize.toolkit.fluxcd.io/*, helm.toolkit.fluxcd.io/*]
  source: https://github.com/fluxcd/kustomize-controller/issues/315
- keys: [applyset.kubernetes.io/*]
  source: https://kubernetes.io/docs/reference/labels-annotations-taints/
- keys: [carto.run/*]
  source: https://github.com/vmware-tanzu/cartographer/issues/439
- keys: [kapp.k14s.io/*]
  source: https://carvel.dev/kapp/docs/latest/config/
- keys:
    - pod-template-hash
    - controller-revision-hash
    - pod-template-generation
    - statefulset.kubernetes.io/pod-name
    - apps.kubernetes.io/pod-index
    - job-name
    - controller-uid
    - batch.kubernetes.io/job-name
    - batch.kubernetes.io/controller-uid
  added_by_controller: true
  source: https://kubernetes.io/docs/reference/labels-annotations-taints/
