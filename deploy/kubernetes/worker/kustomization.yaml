# What all workers share. Each folder beside this one gives it stages and a size.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/name: weir
