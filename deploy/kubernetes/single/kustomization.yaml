# One daemon, which needs no etcd. docs/install.md says how to make its two Secrets.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [daemon.yaml, services.yaml, volume.yaml]

labels:
  - pairs: {app.kubernetes.io/name: posed}
    includeSelectors: true

# Set newName to where you have pushed the image of deploy/Dockerfile.
images:
  - {name: posed, newTag: 0.1.0}

# Any flag can be set here. A change restarts the pods.
configMapGenerator:
  - name: posed
    literals:
      - POSED_LISTEN=0.0.0.0:7470
      - POSED_HTTP=0.0.0.0:7471
      - POSED_PROBE_LISTEN=0.0.0.0:7472
      - POSED_DATA_DIR=/var/lib/posed
      - POSED_LOG_FORMAT=json
      - POSED_TOKEN_KEY_FILE=/etc/posed/token/key
      - POSED_TLS_CERT=/etc/posed/tls/tls.crt
      - POSED_TLS_KEY=/etc/posed/tls/tls.key
