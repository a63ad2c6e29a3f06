# A StatefulSet, so that each daemon has a name that a certificate can hold.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: posed
spec:
  serviceName: posed-daemons
  replicas: 1
  podManagementPolicy: Parallel
  template:
    spec:
      automountServiceAccountToken: false
      # Those of the Service would be variables named POSED_*, as the daemon's settings are.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: posed
          image: posed
          envFrom:
            - configMapRef: {name: posed}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            - name: POSED_HTTP_HOST
              value: posed,posed.$(POD_NAMESPACE).svc,$(POD_NAME).posed-daemons.$(POD_NAMESPACE).svc
            # Or else it would start threads for every core of the node.
            - name: POSED_THREADS
              valueFrom:
                resourceFieldRef: {resource: requests.cpu}
          ports:
            - {name: grpc, containerPort: 7470}
            - {name: http, containerPort: 7471}
            - {name: probes, containerPort: 7472}
          # The kubelet's gRPC probes have no TLS, and so have a port of their own.
          startupProbe:
            grpc: {port: 7472}
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            grpc: {port: 7472}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            grpc: {port: 7472, service: liveness}
            periodSeconds: 10
            timeoutSeconds: 5
          # There is no limit on processor time, since being throttled would make ticks late.
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/posed}
            - {name: token, mountPath: /etc/posed/token, readOnly: true}
            - {name: tls, mountPath: /etc/posed/tls, readOnly: true}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: posed-data}
        - name: token
          secret: {secretName: posed-token, defaultMode: 0440}
        - name: tls
          secret: {secretName: posed-tls, defaultMode: 0440}
