apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -parsers
resources:
  - ../worker
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/component: parsers
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: weir
      spec:
        template:
          spec:
            containers:
              - name: weir
                args: [run, parse, --threads, "2"]
                resources:
                  requests: { cpu: 2, memory: 2Gi }
                  limits: { cpu: 3, memory: 2Gi }
