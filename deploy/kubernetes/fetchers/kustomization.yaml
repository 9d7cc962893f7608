apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -fetchers
resources:
  - ../worker
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/component: fetchers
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
                args: [run, crawl]
                resources:
                  requests: { cpu: 1, memory: 2Gi }
                  limits: { cpu: 2, memory: 2Gi }
