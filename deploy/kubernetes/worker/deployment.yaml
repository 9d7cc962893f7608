apiVersion: apps/v1
kind: Deployment
metadata:
  name: weir
spec:
  # Each pod that comes or goes moves partitions, so they are replaced one at a time.
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    spec:
      # stopTimeout, and then the time that leaving Kafka takes during an outage.
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      # A Service named weir would otherwise add WEIR_* variables of its own.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: weir
          image: weir
          # weir.yaml is read from the working directory.
          workingDir: /etc/weir
          envFrom:
            - configMapRef:
                name: weir-env
            - secretRef:
                name: weir-secrets
          ports:
            - name: http
              containerPort: 9400
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          # /healthz asks no back end, since a restart does not mend an outage.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: settings, mountPath: /etc/weir, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: settings
          configMap:
            name: weir-settings
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
