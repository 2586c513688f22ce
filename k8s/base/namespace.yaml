apiVersion: v1
kind: Namespace
metadata:
  name: hearts
  labels:
    pod-security.kubernetes.io/enforce: restricted
