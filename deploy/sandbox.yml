# Lets bubblewrap make its namespaces, which Docker's default profiles forbid. This loosens the
# orchestrator's container: read "The sandbox" in docs/deployment.md first.
services:
  orchestrator:
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
