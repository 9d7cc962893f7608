apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -others
resources:
  - ../worker
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/component: others
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: weir
      spec:
        replicas: 2
        template:
          spec:
            containers:
              - name: weir
                args: [run, ingest, curate, rate-control, ip-supply, ip-health, sink]
                resources:
                  requests: { cpu: 500m, memory: 1536Mi }
                  limits: { cpu: 2, memory: 1536Mi }
