apiVersion: 1
providers:
  - name: Counterfoil
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards
