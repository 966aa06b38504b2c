apiVersion: apps/v1
kind: Deployment
metadata: {name: metafas-serving}
spec:
  replicas: 2
  selector:
    matchLabels: {app: metafas-serving}
  template:
    metadata:
      labels: {app: metafas-serving}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: main
          image: metafas-serving
          # A container sees all of its node's cores, so keep --workers equal to the cpu below.
          args: [serve, --host, 0.0.0.0, --detector, /detector/current.onnx, --workers, "2"]
          env:
            - name: METAFAS_TOKEN
              valueFrom:
                secretKeyRef: {name: metafas-serving, key: token}
          ports:
            - {name: http, containerPort: 8000}
          resources:
            requests: {cpu: "2", memory: 3Gi}    # two detectors during a swap, and a full queue
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          lifecycle:    # so that the Service has stopped sending requests before the pod stops taking them
            preStop:
              exec: {command: [sleep, "5"]}
          volumeMounts:
            - {name: detector, mountPath: /detector, readOnly: true}
      volumes:
        - name: detector
          persistentVolumeClaim: {claimName: metafas-detector, readOnly: true}
---
apiVersion: v1
kind: Service
metadata: {name: metafas-serving}
spec:
  selector: {app: metafas-serving}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
# Bind this to a PersistentVolume of yours that holds current.onnx, by giving that volume this label.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: metafas-detector}
spec:
  accessModes: [ReadOnlyMany]
  storageClassName: ""
  selector:
    matchLabels: {metafas/detector: "true"}
  resources:
    requests: {storage: 1Gi}
