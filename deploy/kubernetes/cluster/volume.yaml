# Name a storageClassName here if your default class cannot be shared between nodes.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: posed-data
spec:
  accessModes: [ReadWriteMany]
