# For KEDA. Every worker gives the same weir_fleet_* figures, hence max().
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: weir-fetchers
spec:
  scaleTargetRef:
    name: weir-fetchers
  minReplicaCount: 2
  maxReplicaCount: 24
  advanced:
    horizontalPodAutoscalerConfig:
      # A host that moves has its robots.txt fetched again, so fetchers come and go slowly.
      behavior:
        scaleUp:
          stabilizationWindowSeconds: 120
          policies: [{ type: Pods, value: 2, periodSeconds: 120 }]
        scaleDown:
          stabilizationWindowSeconds: 900
          policies: [{ type: Pods, value: 1, periodSeconds: 300 }]
  triggers:
    # Ready hosts, not queued URLs: a long queue on one host is no work for a second fetcher. While the parsers are
    # behind, hosts wait for them, and more fetchers would not help.
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: >-
          max(weir_fleet_ready_hosts{namespace="weir"})
          * (max(weir_fleet_lag_records{namespace="weir", stage="parse"}) < bool 8000)
        threshold: "200"
        ignoreNullValues: "false"
    # Fetchers that just keep up have no ready hosts. This keeps them.
    - type: cpu
      metricType: Utilization
      metadata:
        value: "70"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: weir-parsers
spec:
  scaleTargetRef:
    name: weir-parsers
  minReplicaCount: 2
  maxReplicaCount: 24
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: max(weir_fleet_lag_records{namespace="weir", stage="parse"})
        threshold: "400"
        ignoreNullValues: "false"
    - type: cpu
      metricType: Utilization
      metadata:
        value: "80"
