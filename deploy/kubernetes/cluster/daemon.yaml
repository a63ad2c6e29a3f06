apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: posed
spec:
  replicas: 3
  template:
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: posed}
      containers:
        - name: posed
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: POSED_ADVERTISE
              value: $(POD_NAME).posed-daemons.$(POD_NAMESPACE).svc:7470
