# kubectl apply -k deploy/kubernetes. See docs/operations.md for what must exist first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: weir
images:
  # Build the Dockerfile, push the image, and name it here.
  - name: weir
    newName: registry.example.com/weir
    newTag: latest
resources:
  - fetchers
  - parsers
  - others
  - scaling.yaml
  - pod-monitor.yaml
configMapGenerator:
  - name: weir-env
    literals:
      - WEIR_KAFKA=kafka:9092
      # The most workers that one stage can use. It cannot change once a crawl has begun.
      - WEIR_PARTITIONS=48
      - WEIR_KAFKA_REPLICATION=3
  - name: weir-settings
    files:
      - weir.yaml
