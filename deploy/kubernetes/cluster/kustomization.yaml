# Three daemons that share one volume, on an etcd of your own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [../single, disruption_budget.yaml]

configMapGenerator:
  - name: posed
    behavior: merge
    literals:
      # Set this to your etcd's members, with commas between them.
      - POSED_ETCD=etcd:2379
      - POSED_SYNC=true
      - POSED_TLS_CA=/etc/posed/tls/ca.crt

patches:
  - path: daemon.yaml
  - path: volume.yaml
