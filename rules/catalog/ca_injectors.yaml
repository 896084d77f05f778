# What fills in a caBundle, for fight/ca-bundle.
#
# controller_fields.yaml describes source, marks and kinds, each of which gives its field.
# This catalogue adds:
#
#   name  the injector, as messages call it

- name: cert-manager
  source: https://github.com/cert-manager/cert-manager/tree/master/pkg/controller/cainjector
  marks:
    - {annotation: cert-manager.io/inject-ca-from, is_not: ["", null]}
    - {annotation: cert-manager.io/inject-ca-from-secret, is_not: ["", null]}
    - {annotation: cert-manager.io/inject-apiserver-ca, is_not: ["", null, "false"]}
  kinds: &holders
    - group: admissionregistration.k8s.io
      kind: MutatingWebhookConfiguration
      field: [webhooks, "*", clientConfig, caBundle]
    - group: admissionregistration.k8s.io
      kind: ValidatingWebhookConfiguration
      field: [webhooks, "*", clientConfig, caBundle]
    - group: apiextensions.k8s.io
      kind: CustomResourceDefinition
      field: [spec, conversion, webhook, clientConfig, caBundle]
    - group: apiregistration.k8s.io
      kind: APIService
      field: [spec, caBundle]

- name: OpenShift
  source: https://github.com/openshift/service-ca-operator/tree/main/pkg/controller/cabundleinjector
  marks:
    - {annotation: service.beta.openshift.io/inject-cabundle, matches: "(?i)^true$"}
    - {annotation: service.alpha.openshift.io/inject-cabundle, matches: "(?i)^true$"}
  kinds: *holders
