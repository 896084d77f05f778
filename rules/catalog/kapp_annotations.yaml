# The annotations that kapp knows, without their prefix kapp.k14s.io/.
#   names     the keys
#   suffixed  each may be followed by any ".suffix"
#   values    the only values that kapp accepts
#   since     the first kapp release that accepts a value
#   fails     when kapp stops at any other value
- names: [exists, noop]
  source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/resources/labeled_resources.go
- names: [change-group, change-rule]
  suffixed: true
  source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/diffgraph/change.go
- names: [versioned-explicit-ref]
  suffixed: true
  source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/diff/explicit_versioned_ref.go
- names: [create-strategy]
  values: ["", fallback-on-update, fallback-on-update-or-noop]
  since: {fallback-on-update-or-noop: 0.47.0}
  fails: when it creates the object
  source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/clusterapply/add_or_update_change.go
- names: [update-strategy]
  values: ["", fallback-on-replace, always-replace, skip]
  fails: at the first update
  source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/clusterapply/add_or_update_change.go
- names: [delete-strategy]
  values: ["", orphan]
  fails: when it deletes the object
  source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/clusterapply/delete_change.go
- names: [disable-wait, disable-associated-resources-wait]
  source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/clusterapply
- names:
    - versioned
    - versioned-keep-original
    - num-versions
    - renew-duration
    - last-renewed-time
    - disable-original
    - original
    - original-diff
    - original-diff-md5
    - original-diff-full
  source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/diff
- names:
    - disable-label-scoping
    - disable-default-label-scoping-rules
    - disable-default-ownership-label-rules
    - disable-default-change-group-and-rules
    - disable-default-secretgen-rebase-rules
  source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/config/default.go
- names: [deploy-logs, deploy-logs-container-names, owned-for-deletion]
  source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/cmd/app
- names: [nonce, is-configmap-migrated, app-changes-use-app-label]
  source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/app
- names: [identity]
  source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/resources/identity_annotation.go
- names: [apps-v1-deployment-wait-minimum-replicas-available]
  source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/resourcesmisc/apps_v1_deployment.go
