apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-by-default
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-hearts
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [hearts, hearts-worker]}
  policyTypes: [Ingress]
  ingress:
    # Give this label to the namespaces of the gateway's pods and of Prometheus.
    - from:
        - namespaceSelector:
            matchLabels: {hearts-access: "true"}
      ports:
        - port: 8080
        - port: 50051
        - port: 9090
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-hearts
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [hearts, hearts-worker]}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: redis}
      ports:
        - port: 6379
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
