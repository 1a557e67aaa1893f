# docs/deployment.md describes this file. Start it with: docker compose up --build --detach --wait
name: counterfoil

x-container: &container
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging: {driver: local}

x-counterfoil: &counterfoil
  <<: *container
  image: counterfoil:local
  pull_policy: never
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

x-settings: &settings {path: .env, required: false}

x-environment: &environment
  OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4318
  OTEL_METRIC_EXPORT_INTERVAL: "15000"

x-service: &service
  <<: *counterfoil
  environment: *environment
  stop_grace_period: 15s
  depends_on:
    provision: {condition: service_completed_successfully}

x-server: &server
  <<: *container
  depends_on:
    # A new release may bring new grants, which a server reads at its start.
    setup: {condition: service_completed_successfully, restart: true}

services:
  download-gateway:
    <<: *service
    command: counterfoil serve download-gateway --env-file /run/counterfoil/credentials.env
    env_file: [*settings, {path: deploy/download-gateway.env, required: false}]
    environment:
      <<: *environment
      COUNTERFOIL_HOST: 0.0.0.0
      COUNTERFOIL_PORT: "8484"
      COUNTERFOIL_GRAFANA_URL: &grafana-url ${COUNTERFOIL_GRAFANA_URL:-http://127.0.0.1:${GRAFANA_PORT:-3000}}
      # Whatever runs on the host, a proxy included, arrives from the network's first address.
      COUNTERFOIL_TRUSTED_PROXIES: ${COUNTERFOIL_TRUSTED_PROXIES:-${NETWORK_PREFIX:-172.30.84}.1}
      # /tmp is memory here.
      COUNTERFOIL_DOWNLOAD_CACHE_BYTES: ${COUNTERFOIL_DOWNLOAD_CACHE_BYTES:-268435456}
    volumes: [for-download-gateway:/run/counterfoil:ro]
    ports: ["${GATEWAY_HOST:-127.0.0.1}:${GATEWAY_PORT:-8484}:8484"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8484/readyz"]
      interval: 30s
      start_period: 3m

  orchestrator:
    <<: *service
    command: counterfoil serve orchestrator --env-file /run/counterfoil/credentials.env
    env_file: [*settings, {path: deploy/orchestrator.env, required: false}]
    volumes: [for-orchestrator:/run/counterfoil:ro]

  supervisor-router:
    <<: *service
    command: counterfoil serve supervisor-router --env-file /run/counterfoil/credentials.env
    env_file: [*settings, {path: deploy/supervisor-router.env, required: false}]
    volumes: [for-supervisor-router:/run/counterfoil:ro, encoder:/var/cache/counterfoil]

  arr-ingest:
    <<: *service
    command: counterfoil serve arr-ingest --env-file /run/counterfoil/credentials.env
    env_file: [*settings, {path: deploy/arr-ingest.env, required: false}]
    volumes: [for-arr-ingest:/run/counterfoil:ro]

  artifact-store:
    <<: *service
    command: counterfoil serve artifact-store --env-file /run/counterfoil/credentials.env
    env_file: [*settings, {path: deploy/artifact-store.env, required: false}]
    volumes: [for-artifact-store:/run/counterfoil:ro]

  exploration-patrol:
    <<: *service
    command: counterfoil serve exploration-patrol --env-file /run/counterfoil/credentials.env
    env_file: [*settings, {path: deploy/exploration-patrol.env, required: false}]
    volumes: [for-exploration-patrol:/run/counterfoil:ro]

  # The command, as admin: docker compose run --rm cli doctor
  cli:
    <<: *counterfoil
    profiles: [cli]
    restart: "no"
    network_mode: service:download-gateway
    entrypoint:
      - sh
      - -c
      - COUNTERFOIL_API_KEY=$$(cat /run/counterfoil/admin.key) exec counterfoil "$$@"
      - counterfoil
    env_file: [*settings]
    environment:
      COUNTERFOIL_URL: http://127.0.0.1:8484
    volumes: [for-cli:/run/counterfoil:ro]

  setup:
    <<: *counterfoil
    build: {context: ., dockerfile: deploy/Dockerfile}
    restart: "no"
    network_mode: none
    command: counterfoil containers hand-out /handouts
    env_file: [*settings]
    volumes:
      - home:/var/lib/counterfoil
      - for-download-gateway:/handouts/download-gateway
      - for-orchestrator:/handouts/orchestrator
      - for-supervisor-router:/handouts/supervisor-router
      - for-arr-ingest:/handouts/arr-ingest
      - for-artifact-store:/handouts/artifact-store
      - for-exploration-patrol:/handouts/exploration-patrol
      - for-cli:/handouts/cli
      - for-postgres:/handouts/postgres
      - for-nats:/handouts/nats
      - for-s3:/handouts/s3
      - for-grafana:/handouts/grafana

  provision:
    <<: *counterfoil
    restart: "no"
    command: counterfoil containers provision
    env_file: [*settings]
    volumes: [home:/var/lib/counterfoil]
    depends_on: [postgres, nats, s3]

  postgres:
    <<: *server
    image: postgres:18.6
    command: postgres --config_file=/run/counterfoil/postgresql.conf
    environment:
      POSTGRES_PASSWORD_FILE: /run/counterfoil/password
      POSTGRES_INITDB_ARGS_FILE: /run/counterfoil/initdb-options
    shm_size: 256mb
    stop_grace_period: 1m
    volumes: [for-postgres:/run/counterfoil:ro, postgres:/var/lib/postgresql]

  nats:
    <<: *server
    image: nats:2.11.8-alpine
    command: nats-server --config /run/counterfoil/nats.conf
    volumes: [for-nats:/run/counterfoil:ro, nats:/data]

  s3:
    <<: *server
    image: dxflrs/garage:v2.2.0
    command: /garage --config /run/counterfoil/garage.toml server
    environment:
      RUST_LOG: warn
    stop_grace_period: 15s
    volumes: [for-s3:/run/counterfoil:ro, s3:/data]

  collector:
    <<: *container
    image: otel/opentelemetry-collector:0.135.0
    command: --config=/etc/otelcol/collector.yaml
    volumes: [./deploy/collector.yaml:/etc/otelcol/collector.yaml:ro]
    networks: [default, telemetry]

  tempo:
    <<: *container
    image: grafana/tempo:2.9.0
    command: -config.file=/etc/tempo/tempo.yaml
    volumes: [./deploy/tempo.yaml:/etc/tempo/tempo.yaml:ro, tempo:/var/tempo]
    networks: [telemetry]

  prometheus:
    <<: *container
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
    volumes: [./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro, prometheus:/prometheus]
    networks: [telemetry]

  grafana:
    <<: *server
    image: grafana/grafana:12.2.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/counterfoil/password
      GF_SERVER_ROOT_URL: *grafana-url
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/counterfoil.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
    volumes:
      - for-grafana:/run/counterfoil:ro
      - ./deploy/grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["${GRAFANA_HOST:-127.0.0.1}:${GRAFANA_PORT:-3000}:3000"]
    networks: [telemetry]

networks:
  default:
    ipam:
      config: [{subnet: "${NETWORK_PREFIX:-172.30.84}.0/24"}]
  # Tempo and Prometheus ask for no password, so the services can't reach them.
  telemetry:

volumes:
  home: # the seed that every password derives from, and the key of admin
  postgres:
  s3:
  nats:
  encoder:
  tempo:
  prometheus:
  grafana:
  # What `setup` hands to each container. It writes them again at every start.
  for-download-gateway:
  for-orchestrator:
  for-supervisor-router:
  for-arr-ingest:
  for-artifact-store:
  for-exploration-patrol:
  for-cli:
  for-postgres:
  for-nats:
  for-s3:
  for-grafana:
