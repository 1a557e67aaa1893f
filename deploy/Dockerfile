FROM python:3.11.14-slim-bookworm AS base

FROM base AS build
RUN python -m venv /opt/counterfoil
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    /opt/counterfoil/bin/pip install --disable-pip-version-check --constraint constraints.txt .

FROM base
# bubblewrap is the orchestrator's sandbox, and curl the gateway's health check.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap curl \
    && rm -r /var/lib/apt/lists/*
# The base image comes without the standard library's bytecode, and can't write it later.
RUN python -m compileall -q -x '/(test|tests|site-packages)/' /usr/local/lib/python3.11
COPY --from=build /opt/counterfoil /opt/counterfoil

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp counterfoil \
    && install --directory --owner counterfoil --group counterfoil \
        /var/lib/counterfoil /var/cache/counterfoil \
        /handouts/download-gateway /handouts/orchestrator /handouts/supervisor-router \
        /handouts/arr-ingest /handouts/artifact-store /handouts/exploration-patrol \
        /handouts/cli /handouts/postgres /handouts/nats /handouts/s3 /handouts/grafana
USER 10001:10001
WORKDIR /var/lib/counterfoil
ENV PATH=/opt/counterfoil/bin:$PATH
ENV COUNTERFOIL_HOME=/var/lib/counterfoil
ENV COUNTERFOIL_CACHE_DIR=/var/cache/counterfoil
ENV HF_HOME=/var/cache/counterfoil/hub
CMD ["counterfoil", "--help"]
