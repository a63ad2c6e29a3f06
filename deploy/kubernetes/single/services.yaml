# Where a client starts: any daemon that is ready.
apiVersion: v1
kind: Service
metadata:
  name: posed
spec:
  ports:
    - {name: grpc, port: 7470, targetPort: grpc}
    - {name: http, port: 7471, targetPort: http}
---
# Names each daemon, as posed-0.posed-daemons.NAMESPACE.svc, while it starts and stops too.
apiVersion: v1
kind: Service
metadata:
  name: posed-daemons
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  ports:
    - {name: grpc, port: 7470, targetPort: grpc}
    - {name: http, port: 7471, targetPort: http}
