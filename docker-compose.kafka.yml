# A fleet on one machine:
#   docker compose -f docker-compose.kafka.yml up --build --detach
#   docker compose -f docker-compose.kafka.yml run --rm worker seed https://example.com/
# Ports are bound to 127.0.0.1, since only ClickHouse asks for a password.
name: weir

x-health: &health
  interval: 5s
  timeout: 10s
  retries: 24

services:
  worker:
    build: .
    command: [run]
    init: true
    restart: unless-stopped
    stop_grace_period: 45s
    deploy:
      replicas: 2
    environment:
      WEIR_KAFKA: kafka:19092
      WEIR_SCHEMA_REGISTRY: http://schema-registry:8081
      WEIR_REDIS: redis://redis:6379
      WEIR_CLICKHOUSE: http://weir:${CLICKHOUSE_PASSWORD:-weir}@clickhouse:8123
    depends_on:
      kafka: { condition: service_healthy }
      schema-registry: { condition: service_healthy }
      redis: { condition: service_healthy }
      clickhouse: { condition: service_healthy }

  kafka:
    image: apache/kafka:4.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_LISTENERS: CONTAINERS://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: CONTAINERS://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTAINERS:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, 127.0.0.1, "19092"]

  schema-registry:
    image: confluentinc/cp-schema-registry:8.0.0
    restart: unless-stopped
    ports: ["127.0.0.1:8081:8081"]
    environment:
      SCHEMA_REGISTRY_HOST_NAME: schema-registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: PLAINTEXT://kafka:19092
    depends_on:
      kafka: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/8081"]

  redis:
    image: redis:7.4
    restart: unless-stopped
    # The frontier lives here, so Redis may neither evict nor forget.
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  clickhouse:
    image: clickhouse/clickhouse-server:26.7
    restart: unless-stopped
    ports: ["127.0.0.1:8123:8123"]
    volumes: ["clickhouse:/var/lib/clickhouse"]
    environment:
      CLICKHOUSE_USER: weir
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:-weir}
    ulimits:
      nofile: 262144
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8123/ping"]

volumes:
  kafka:
  redis:
  clickhouse:
