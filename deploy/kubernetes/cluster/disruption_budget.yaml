# A daemon that is stopped hands its worlds to the others, so they go one at a time.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: posed
  labels: {app.kubernetes.io/name: posed}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: posed}
