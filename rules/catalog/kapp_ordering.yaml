# kapp's default change groups and rules, shaped like a kapp Config. Bindings keep kapp's order,
# because a later optional rule wins over an earlier one. The default delete rules are left out:
# all are optional, so none can take part in a cycle.
- source: https://github.com/carvel-dev/kapp/blob/v0.60.0/pkg/kapp/config/default.go
  changeGroupBindings:
    - name: change-groups.kapp.k14s.io/crds
      resourceMatchers: &crds
        - apiGroupKindMatcher: {apiGroup: apiextensions.k8s.io, kind: CustomResourceDefinition}
    - name: change-groups.kapp.k14s.io/crds-{crd-group}-{crd-kind}
      resourceMatchers: *crds
    - name: change-groups.kapp.k14s.io/namespaces
      resourceMatchers: &namespaces
        - apiGroupKindMatcher: {apiGroup: "", kind: Namespace}
    - name: change-groups.kapp.k14s.io/namespaces-{name}
      resourceMatchers: *namespaces
    # kapp looks for the apiVersion storage/v1, which no StorageClass has.
    - name: change-groups.kapp.k14s.io/storage-class
      resourceMatchers: []
    - name: change-groups.kapp.k14s.io/storage
      resourceMatchers: &storage
        - apiGroupKindMatcher: {apiGroup: "", kind: PersistentVolume}
        - apiGroupKindMatcher: {apiGroup: "", kind: PersistentVolumeClaim}
    - name: change-groups.kapp.k14s.io/rbac-roles
      resourceMatchers: &roles
        - apiGroupKindMatcher: {apiGroup: rbac.authorization.k8s.io, kind: Role}
        - apiGroupKindMatcher: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole}
    - name: change-groups.kapp.k14s.io/rbac-role-bindings
      resourceMatchers: &bindings
        - apiGroupKindMatcher: {apiGroup: rbac.authorization.k8s.io, kind: RoleBinding}
        - apiGroupKindMatcher: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRoleBinding}
    - name: change-groups.kapp.k14s.io/rbac
      resourceMatchers: &rbac
        - anyMatcher: {matchers: *roles}
        - anyMatcher: {matchers: *bindings}
    - name: change-groups.kapp.k14s.io/pod-related
      resourceMatchers: &podRelated
        - apiGroupKindMatcher: {apiGroup: "", kind: ConfigMap}
        - apiGroupKindMatcher: {apiGroup: "", kind: Secret}
        - apiGroupKindMatcher: {apiGroup: "", kind: ServiceAccount}
        - apiGroupKindMatcher: {apiGroup: "", kind: ResourceQuota}
        - apiGroupKindMatcher: {apiGroup: "", kind: LimitRange}
        - apiGroupKindMatcher: {apiGroup: networking.k8s.io, kind: NetworkPolicy}
        - apiGroupKindMatcher: {apiGroup: extensions, kind: NetworkPolicy}
        - apiGroupKindMatcher: {apiGroup: policy, kind: PodSecurityPolicy}
        - apiGroupKindMatcher: {apiGroup: extensions, kind: PodSecurityPolicy}
        - apiGroupKindMatcher: {apiGroup: scheduling.k8s.io, kind: PriorityClass}
        - apiVersionKindMatcher: {apiVersion: policy/v1beta1, kind: PodDisruptionBudget}
        - apiVersionKindMatcher: {apiVersion: node.k8s.io/v1alpha1, kind: RuntimeClass}
        - apiVersionKindMatcher: {apiVersion: node.k8s.io/v1beta1, kind: RuntimeClass}
    - name: change-groups.kapp.k14s.io/serviceaccount
      resourceMatchers: &serviceAccounts
        - apiGroupKindMatcher: {apiGroup: "", kind: ServiceAccount}
    - name: change-groups.kapp.k14s.io/kapp-controller-app
      resourceMatchers:
        - apiGroupKindMatcher: {apiGroup: kappctrl.k14s.io, kind: App}
    - name: change-groups.kapp.k14s.io/kapp-controller-packageinstall
      resourceMatchers:
        - apiGroupKindMatcher: {apiGroup: packaging.carvel.dev, kind: PackageInstall}

  changeRuleBindings:
    - rules: ["upsert after upserting change-groups.kapp.k14s.io/crds-{api-group}-{kind}"]
      resourceMatchers:
        - andMatcher:
            matchers:
              - customResourceMatcher: {}
              - notMatcher: &optedOut
                  matcher:
                    hasAnnotationMatcher: {keys: [kapp.k14s.io/disable-default-change-group-and-rules]}
    - rules: ["upsert after upserting change-groups.kapp.k14s.io/namespaces-{namespace}"]
      resourceMatchers:
        - andMatcher:
            matchers: [{hasNamespaceMatcher: {}}, {notMatcher: *optedOut}]
    - rules: [upsert after upserting change-groups.kapp.k14s.io/rbac-roles]
      ignoreIfCyclical: true
      resourceMatchers:
        - andMatcher:
            matchers: [{anyMatcher: {matchers: *bindings}}, {notMatcher: *optedOut}]
    - rules:
        - upsert before upserting change-groups.kapp.k14s.io/kapp-controller-packageinstall
        - upsert before upserting change-groups.kapp.k14s.io/kapp-controller-app
      ignoreIfCyclical: true
      resourceMatchers:
        - andMatcher:
            matchers: [{anyMatcher: {matchers: *serviceAccounts}}, {notMatcher: *optedOut}]
        - andMatcher:
            matchers: [{anyMatcher: {matchers: *rbac}}, {notMatcher: *optedOut}]
    - rules: [upsert after upserting change-groups.kapp.k14s.io/storage-class]
      ignoreIfCyclical: true
      resourceMatchers: *storage
    - rules:
        - upsert after upserting change-groups.kapp.k14s.io/pod-related
        - upsert after upserting change-groups.kapp.k14s.io/rbac
        - upsert after upserting change-groups.kapp.k14s.io/storage-class
        - upsert after upserting change-groups.kapp.k14s.io/storage
      ignoreIfCyclical: true
      resourceMatchers:
        - andMatcher:
            matchers:
              - hasNamespaceMatcher: {}
              - notMatcher: {matcher: {anyMatcher: {matchers: *podRelated}}}
              - notMatcher: {matcher: {anyMatcher: {matchers: *rbac}}}
              - notMatcher: {matcher: {anyMatcher: {matchers: *storage}}}
