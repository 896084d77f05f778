# Fields that a controller writes, for fight/controller-field.
#
# autoscalers.yaml, ca_injectors.yaml and generated_objects.yaml say who writes what with the same keys:
#
#   source    where upstream shows the behaviour
#   kinds     the objects that switch the controller on (the writer): [{group, kind}]; the core group is ""
#   marks     annotations or labels, as conditions; the writer must carry one of them
#   when      conditions that must all hold
#   unless    conditions of which none may hold
#   targets   the objects that are written, in the writer's namespace; without it, the writer itself
#   field     the path that is written; "*" is every list item. A kind or a target may give its own.
#             A Secret's data is also its stringData.
#   at        the writer's line to show; by default its mark, its reference or its first `when`
#
# A condition names a value by `path`, `annotation` or `label`, which must be present or have a
# `default`. It may test it with `is: [values]`, `is_not: [values]` or `matches: REGEX`. It reads the
# writer, or with `of` the `target`, the target's `namespace`, or the `item` at the field's first "*".
#
# A target is found in one of two ways:
#
#   ref       the path of a reference {apiVersion, kind, name}; `group` and `kind` are its defaults.
#             `items` is a key in the reference that lists, by name, the only items written.
#   name      the path of its name, with `group` and `kind`; `else_name` is tried if that is empty.
#             The default is the writer's own name.
#
# A target may add `suffixes` for its name; `namespace_selector`, the path of a label selector for
# the namespaces to look in; or `inside: true`, for every object of its kind in a Namespace writer.
#
# This catalogue adds:
#
#   harm            ends the sentence "Argo CD ..."
#   does            ends the sentence "Rollout shop/web ..."
#   removal         advice that works by leaving the field out; not given where the object is replaced whole
#   help            advice that always works
#   adds            the key that the controller adds to `field`, a mapping that only a server-side apply
#                   or a replace overwrites whole
#   managers        the field managers that own the field: `all` of the time, or `part` of it
#   known_deployer  true if it is a fight only where some deployer is known to apply the object again

- source: https://github.com/argoproj/argo-rollouts/blob/master/rollout/service.go
  kinds: &rollout [{group: argoproj.io, kind: Rollout}]
  targets:
    - {group: "", kind: Service, name: [spec, strategy, blueGreen, activeService]}
    - {group: "", kind: Service, name: [spec, strategy, blueGreen, previewService]}
    - {group: "", kind: Service, name: [spec, strategy, canary, stableService]}
    - {group: "", kind: Service, name: [spec, strategy, canary, canaryService]}
  field: [spec, selector]
  adds: rollouts-pod-template-hash
  harm: will overwrite the hash that Argo Rollouts adds to this selector, so traffic reaches the wrong revision
  does: adds rollouts-pod-template-hash to the selector
  help: leave the hash out, and apply the Service client-side or only once

- source: https://github.com/argoproj/argo-rollouts/blob/master/docs/features/traffic-management/istio.md
  kinds: *rollout
  targets:
    - ref: [spec, strategy, canary, trafficRouting, istio, virtualService]
      group: networking.istio.io
      kind: VirtualService
      items: routes
  field: [spec, http, "*", route, "*", weight]
  harm: will reset the weights that Argo Rollouts sets during a rollout
  does: shifts the weights step by step
  help: do not apply the VirtualService while a rollout is under way

- source: https://github.com/argoproj/argo-rollouts/blob/master/rollout/scale_utils.go
  kinds: *rollout
  when:
    - {path: [spec, workloadRef, scaleDown], is: [onsuccess, progressively]}
  unless:
    - {of: target, path: [spec, replicas], is: [0]}
  targets:
    - {ref: [spec, workloadRef], group: apps, kind: Deployment}
  field: [spec, replicas]
  harm: will bring back the Pods that Argo Rollouts scales down
  does: takes over the Pods and scales the Deployment to 0
  help: set spec.replicas to 0 once the Rollout is healthy

- source: https://github.com/keel-hq/keel
  kinds:
    - {group: apps, kind: Deployment}
    - {group: apps, kind: StatefulSet}
    - {group: apps, kind: DaemonSet}
    - {group: batch, kind: CronJob, field: [spec, jobTemplate, spec, template, spec, containers, "*", image]}
  marks:
    - {annotation: keel.sh/policy, is_not: ["", null, never]}
    - {label: keel.sh/policy, is_not: ["", null, never]}
  field: [spec, template, spec, containers, "*", image]
  harm: will roll back the image that Keel updates
  does: has Keel update the image in the cluster
  help: drop keel.sh/policy and update the image in Git (Pods restart if Keel had moved them on)

- &downscaler
  source: https://codeberg.org/hjacobs/kube-downscaler
  kinds: [{group: apps, kind: Deployment}]
  marks:
    - {annotation: downscaler/uptime}
    - {annotation: downscaler/downtime}
    - {annotation: downscaler/downscale-period}
    - {annotation: downscaler/upscale-period}
  unless:
    - {of: target, annotation: downscaler/exclude, is: ["true"]}
    - {of: namespace, annotation: downscaler/exclude, is: ["true"]}
  field: [spec, replicas]
  harm: will bring back the Pods that kube-downscaler scales down
  does: has kube-downscaler set the replicas on a schedule
  removal: remove spec.replicas (the next apply may drop it to 1 once)

- <<: *downscaler
  kinds: [{group: "", kind: Namespace}]
  targets:
    - {group: apps, kind: Deployment, inside: true}

- source: https://github.com/topolvm/pvc-autoresizer
  kinds: &claim [{group: "", kind: PersistentVolumeClaim}]
  marks:
    - {annotation: resize.topolvm.io/storage_limit, matches: "[1-9]"}
  field: [spec, resources, requests, storage]
  harm: will be rejected once pvc-autoresizer has grown the claim, which cannot shrink
  does: has pvc-autoresizer grow the request
  help: raise the request in Git after each resize

- source: https://github.com/istio/istio/issues/52785
  kinds: [{group: admissionregistration.k8s.io, kind: ValidatingWebhookConfiguration}]
  marks:
    - {label: istio.io/rev}
  when:
    - {of: item, path: [name], matches: 'validation\.istio\.io$'}
    - {of: item, path: [failurePolicy], is: [Ignore]}
  field: [webhooks, "*", failurePolicy]
  harm: will reset the failurePolicy that istiod switches to Fail
  does: has istiod set failurePolicy to Fail
  help: "set it to Fail, with the chart value base.validationFailurePolicy (Istio resources are refused while istiod is down)"

- source: https://github.com/kubernetes-sigs/cluster-api/issues/7293
  kinds: [{group: cluster.x-k8s.io, kind: Cluster}]
  when:
    - {of: item, annotation: cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size}
    - {of: item, annotation: cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size}
  field: [spec, topology, workers, machineDeployments, "*", replicas]
  harm: will hold the node count that the Cluster API autoscaler sets
  does: has the Cluster API autoscaler set the node count
  help: remove replicas from the entry, so that the topology controller stops enforcing it

- source: https://github.com/ray-project/kuberay/issues/1120
  kinds: [{group: ray.io, kind: RayCluster}]
  when:
    - {path: [spec, enableInTreeAutoscaling], is: [true]}
  field: [spec, workerGroupSpecs, "*", replicas]
  harm: will reset the workers that the Ray autoscaler sets
  does: has the Ray autoscaler set the worker count
  removal: remove replicas from the worker group (its workers may be scaled down once)

- source: https://github.com/openshift/service-ca-operator/blob/main/pkg/controller/cabundleinjector/configmap.go
  kinds: [{group: "", kind: ConfigMap}]
  marks:
    - {annotation: service.beta.openshift.io/inject-cabundle, matches: "(?i)^true$"}
    - {annotation: service.alpha.openshift.io/inject-cabundle, matches: "(?i)^true$"}
  field: [data]
  harm: will put back the data that OpenShift's service CA replaces with its bundle
  does: has OpenShift replace all of the data with service-ca.crt
  removal: remove data, and keep any other key in a ConfigMap of its own

- source: https://github.com/emberstack/kubernetes-reflector
  kinds: [{group: "", kind: ConfigMap}, {group: "", kind: Secret}]
  marks:
    - {annotation: reflector.v1.k8s.emberstack.com/reflects, is_not: ["", null]}
  field: [data]
  harm: will overwrite the data that Reflector copied, which then stays wrong until the source changes
  does: has Reflector copy the data from its source
  removal: remove the data from the mirror

- source: https://github.com/carvel-dev/secretgen-controller
  kinds: &secret [{group: "", kind: Secret}]
  marks:
    - {annotation: secretgen.carvel.dev/image-pull-secret}
  field: [data, .dockerconfigjson]
  known_deployer: true
  harm: will put the placeholder back over the credentials that secretgen-controller fills in
  does: has secretgen-controller fill in the registry credentials
  help: apply the placeholder only once

- source: https://github.com/kubernetes/kubernetes/blob/master/pkg/controller/serviceaccount/tokens_controller.go
  kinds: *secret
  when:
    - {path: [type], is: [kubernetes.io/service-account-token]}
  field: [data, token]
  managers: {kube-controller-manager: all}
  harm: will overwrite the token that Kubernetes issues
  does: has Kubernetes fill in the token
  removal: remove the token (Kubernetes issues a new one, which its clients must fetch)

- source: https://github.com/kubernetes/kubernetes/tree/master/pkg/controller/volume/persistentvolume
  kinds: *claim
  when:
    - {path: [spec, volumeName], is: [""]}
  field: [spec, volumeName]
  managers: {kube-controller-manager: all}
  harm: will be rejected for clearing volumeName once the claim is bound
  does: gets its volumeName when it is bound
  removal: remove the empty volumeName

- source: https://github.com/kubernetes/kubernetes/tree/master/pkg/controller/endpoint
  kinds: [{group: "", kind: Service}]
  when:
    - {path: [spec, selector], is_not: [null, {}]}
  targets:
    - {group: "", kind: Endpoints}
  at: [spec, selector]
  field: [subsets]
  managers: {kube-controller-manager: all}
  harm: will overwrite the addresses that Kubernetes derives from the Service's selector
  does: has Kubernetes list the Pods that it selects
  help: remove the Service's selector to keep these addresses; or remove the Endpoints from Git to follow the Pods
