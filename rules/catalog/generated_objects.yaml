# Objects that a controller makes, for fight/generated-object.
#
# controller_fields.yaml describes source, kinds, when, unless, at and targets. A target's field is
# what a remedy must cover, by default [data]. This catalogue adds:
#
#   name    the controller, as messages call it
#   does    ends the sentence "ExternalSecret shop/db ..."
#   help    another way out than removing the object; with `merges`, it replaces the advice to remove the keys
#   merges  given if it writes some keys and keeps the others: `keys` lists them, `named_at` lists
#           paths that hold their names, and `keys_of` paths of mappings that have them

- name: External Secrets
  source: &external-secrets https://github.com/external-secrets/external-secrets/blob/main/docs/guides/ownership-deletion-policy.md
  kinds: &external-secret [{group: external-secrets.io, kind: ExternalSecret}]
  unless:
    - {path: [spec, target, creationPolicy], is: [Merge, CreateOrMerge, None]}
  targets: &external-target
    - {group: "", kind: Secret, name: [spec, target, name], else_name: [metadata, name]}
  does: writes it, and clears every other key
  help: "set the ExternalSecret's spec.target.creationPolicy to Merge and share no key with it"

- name: External Secrets
  source: *external-secrets
  kinds: *external-secret
  when:
    - {path: [spec, target, creationPolicy], is: [Merge, CreateOrMerge]}
  targets: *external-target
  merges:
    named_at: [[spec, data, "*", secretKey]]
    keys_of: [[spec, target, template, data]]
  does: merges its keys into it

- name: Sealed Secrets
  source: &sealed-secrets https://github.com/bitnami-labs/sealed-secrets
  kinds: &sealed-secret [{group: bitnami.com, kind: SealedSecret}]
  unless:
    - &patched {of: target, annotation: sealedsecrets.bitnami.com/patch, is: ["true"]}
  targets: [{group: "", kind: Secret}]
  does: replaces it if it is marked as managed, and otherwise refuses to unseal
  help: 'annotate it sealedsecrets.bitnami.com/patch: "true" and share no key with the SealedSecret'

- name: Sealed Secrets
  source: *sealed-secrets
  kinds: *sealed-secret
  when: [*patched]
  targets: [{group: "", kind: Secret}]
  merges:
    keys_of: [[spec, encryptedData]]
  does: merges its keys into it

- name: cert-manager
  source: https://github.com/cert-manager/cert-manager/blob/master/pkg/controller/certificates/issuing/internal/secret.go
  kinds: [{group: cert-manager.io, kind: Certificate}]
  targets:
    - {group: "", kind: Secret, name: [spec, secretName]}
  merges:
    keys: [tls.crt, tls.key, ca.crt]
  does: stores the issued certificate in it
  help: >-
    remove the Secret from Git and put its labels in the Certificate's spec.secretTemplate
    (if it is pruned, the certificate is issued again)

- &bundle
  name: trust-manager
  source: https://github.com/cert-manager/trust-manager
  kinds: [{group: trust.cert-manager.io, kind: Bundle}]
  targets:
    - {group: "", kind: ConfigMap, namespace_selector: [spec, target, namespaceSelector]}
  when:
    - {path: [spec, target, configMap, key]}
  merges:
    named_at: [[spec, target, configMap, key]]
  at: [spec, target]
  does: writes the trust bundle into it

- <<: *bundle
  targets:
    - {group: "", kind: Secret, namespace_selector: [spec, target, namespaceSelector]}
  when:
    - {path: [spec, target, secret, key]}
  merges:
    named_at: [[spec, target, secret, key]]

- &canary
  name: Flagger
  source: https://github.com/fluxcd/flagger/blob/main/docs/gitbook/usage/how-it-works.md
  kinds: [{group: flagger.app, kind: Canary}]
  unless:
    - {path: [spec, targetRef, kind], is: [Service]}
  targets:
    - group: ""
      kind: Service
      name: [spec, service, name]
      else_name: [spec, targetRef, name]
      suffixes: ["", -primary, -canary]
      field: [spec, selector]
    - {ref: [spec, targetRef], group: apps, kind: Deployment, suffixes: [-primary], field: [spec, template]}
    - {ref: [spec, autoscalerRef], group: autoscaling, suffixes: [-primary], field: [spec]}
  does: generates it and keeps it up to date

- <<: *canary
  unless: []
  when:
    - {path: [spec, provider], default: istio, is: [istio]}
  targets:
    - group: networking.istio.io
      kind: VirtualService
      name: [spec, service, name]
      else_name: [spec, targetRef, name]
      field: [spec, http]
