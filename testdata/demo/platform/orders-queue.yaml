# kapp must know the kind before the operator has installed it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: queues.messaging.example.com
  annotations:
    kapp.k14s.io/exists: ""
spec:
  group: messaging.example.com
  names: {kind: Queue}
  scope: Namespaced
  versions: [{name: v1}]
---
apiVersion: messaging.example.com/v1
kind: Queue
metadata:
  name: orders
  namespace: platform
spec:
  durable: true
