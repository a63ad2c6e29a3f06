apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: posed-data
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
