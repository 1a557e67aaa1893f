global:
  scrape_interval: 15s

scrape_configs:
  - job_name: collector
    honor_labels: true # `job` is the service, and `instance` its replica
    static_configs:
      - targets: [collector:8889]
