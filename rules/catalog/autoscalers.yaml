# What sets spec.replicas, for fight/autoscaled-replicas.
#
# controller_fields.yaml describes source, kinds, marks, when, unless, targets and field. This catalogue adds:
#
#   min, max       the bounds, each named by `path` or `annotation`, with an optional `default`
#   idle           a count below `min` that it may also choose
#   stops_at_zero  true if it leaves a target with no replicas alone
#   does           ends the sentence "Canary shop/web ...", where the bounds are not known
#   managers       the field managers that own the replicas: `all` of the time, or `part` of it

- source: https://kubernetes.io/docs/tasks/run-application/horizontal-pod-autoscale/
  kinds: [{group: autoscaling, kind: HorizontalPodAutoscaler}]
  targets:
    - {ref: [spec, scaleTargetRef]}
  field: [spec, replicas]
  min: {path: [spec, minReplicas], default: 1}
  max: {path: [spec, maxReplicas]}
  stops_at_zero: true
  does: scales it
  managers: {kube-controller-manager: all}

- source: https://keda.sh/docs/latest/reference/scaledobject-spec
  kinds: [{group: keda.sh, kind: ScaledObject}]
  targets:
    - {ref: [spec, scaleTargetRef], group: apps, kind: Deployment}
  field: [spec, replicas]
  min: {path: [spec, minReplicaCount], default: 0}
  max: {path: [spec, maxReplicaCount], default: 100}
  idle: {path: [spec, idleReplicaCount]}
  does: scales it
  # KEDA scales through an HPA, but to and from zero by itself.
  managers: {kube-controller-manager: part}

- source: https://github.com/fluxcd/flagger/issues/1575
  kinds: [{group: flagger.app, kind: Canary}]
  unless:
    - {path: [spec, targetRef, kind], is: [DaemonSet, Service]}
  targets:
    - {ref: [spec, targetRef], group: apps, kind: Deployment}
  field: [spec, replicas]
  does: scales it to 0 between releases, and up during one

- source: https://github.com/kubernetes/autoscaler/blob/master/cluster-autoscaler/cloudprovider/clusterapi/README.md
  kinds:
    - {group: cluster.x-k8s.io, kind: MachineDeployment}
    - {group: cluster.x-k8s.io, kind: MachineSet}
  marks:
    - &least {annotation: cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size}
  when:
    - &most {annotation: cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size}
  field: [spec, replicas]
  min: *least
  max: *most
