apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata:
  name: queues-operator
  namespace: platform
spec:
  serviceAccountName: installer
  fetch:
    - inline:
        paths:
          crd.yaml: |
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata:
              name: queues.messaging.example.com
            spec:
              group: messaging.example.com
              names: {kind: Queue, plural: queues}
              scope: Namespaced
              versions:
                - name: v1
                  served: true
                  storage: true
                  schema:
                    openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
  template:
    - ytt: {}
  deploy:
    - kapp: {}
