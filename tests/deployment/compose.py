"""Runs docker-compose.yml with no Docker engine.

Each container is a process under bubblewrap with the file's command, environment and mounts, as a
user who is not root, on a read-only root. They share a network that has only loopback, where every
container's name resolves. Local programs stand in for the images.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from graphlib import TopologicalSorter
from pathlib import Path

from counterfoil.stack import nats, programs

CHECKOUT = Path(__file__).parents[2]
DOCKERFILE = (CHECKOUT / "deploy/Dockerfile").read_text()
OUR_IMAGE = "counterfoil:local"

_USER = "10001"
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives", "/etc/ssl")
_HOLD_A_NETWORK = """bwrap --unshare-user --unshare-net --die-with-parent --uid 0 --gid 0
    --cap-add ALL --dev-bind / / sh -c 'echo $$; cat'"""
_POSTGRES_ENTRYPOINT = """
export PGDATA=/var/lib/postgresql/data
initdb --no-sync --pwfile="$POSTGRES_PASSWORD_FILE" $(cat "$POSTGRES_INITDB_ARGS_FILE")
exec "$@"
"""


def read_compose_file(folder, *overrides, settings=None):
    """The project as Compose itself reads it, from a copy in `folder` with these files added."""
    shutil.copy(CHECKOUT / "docker-compose.yml", folder)
    shutil.copytree(CHECKOUT / "deploy", folder / "deploy", ignore=shutil.ignore_patterns("*.env"))
    for name, text in (settings or {}).items():
        (folder / name).write_text(text)
    files = [f"--file={file}" for file in ("docker-compose.yml", *overrides)]
    compose = programs.from_conda_forge("docker-compose", 5) / "docker-compose"
    done = subprocess.run(
        [compose, *files, "--profile=*", "config", "--format=json"],
        cwd=folder,
        env={"HOME": str(folder), "DOCKER_HOST": f"unix://{folder}/no-engine"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout.replace("$$", "$"))


class Project(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.containers = read_compose_file(folder)["services"]
        self.running = {}
        (folder / "hosts").write_text(f"127.0.0.1 localhost {' '.join(self.containers)}\n")
        (folder / "passwd").write_text(f"counterfoil:x:{_USER}:{_USER}::/tmp:/bin/sh\n")

    def up(self, *, without):
        hold = shlex.split(_HOLD_A_NETWORK)
        holder = subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        network = self.enter_context(holder).stdout.readline().strip()
        self._enter = ["nsenter", "--target", network, "--user", "--net", "--preserve-credentials"]
        needs = {name: c.get("depends_on", {}) for name, c in self.containers.items()}
        for name in TopologicalSorter(needs).static_order():
            if name in without or "profiles" in self.containers[name]:
                continue
            for needed, how in needs[name].items():
                if how["condition"] == "service_completed_successfully":
                    assert self.running[needed].wait() == 0, self.log(needed)
            self.start(name)

    def start(self, name):
        with (self.folder / f"{name}.log").open("a") as log:
            process = subprocess.Popen(self._command(name), stdout=log, stderr=log)
        self.running[name] = process
        self.callback(self.stop, name)

    def stop(self, name):
        self.running[name].kill()  # its PID namespace dies with it
        self.running[name].wait()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def volume(self, name):
        (folder := self.folder / "volumes" / name).mkdir(parents=True, exist_ok=True)
        return folder

    def run(self, name, *command):
        """As `docker compose run`."""
        argv = self._command(name, [*map(str, command)])
        return subprocess.run(argv, capture_output=True, text=True, check=False)

    def _command(self, name, command=None):
        container = self.containers[name]
        entrypoint, environment = self._image(name, container["image"].partition(":")[0])
        argv = [*self._enter, "bwrap", "--unshare-user", "--uid", _USER, "--gid", _USER]
        argv += ["--unshare-pid", "--die-with-parent", "--clearenv"]
        argv += ["--proc", "/proc", "--dev", "/dev"]
        argv += ["--tmpfs", "/tmp", "--tmpfs", "/run/postgresql"]
        for path in (*_SYSTEM, sys.base_prefix, sys.prefix, CHECKOUT, programs.cache()):
            argv += ["--ro-bind-try", path, path]
        for file in ("hosts", "passwd"):
            argv += ["--ro-bind", self.folder / file, f"/etc/{file}"]
        if container["image"] == OUR_IMAGE:
            [workdir] = re.findall(r"^WORKDIR (.+)", DOCKERFILE, re.MULTILINE)[-1:]
            argv += ["--dir", workdir, "--chdir", workdir]
        for mount in container.get("volumes", ()):
            source = self.volume(mount["source"]) if mount["type"] == "volume" else mount["source"]
            argv += ["--ro-bind" if mount.get("read_only") else "--bind", source, mount["target"]]
        if name == "s3":
            argv += ["--symlink", programs.from_conda_forge("garage", 2) / "garage", "/garage"]
        for variable in (environment | container.get("environment", {})).items():
            argv += ["--setenv", *variable]
        entrypoint = container.get("entrypoint") or entrypoint
        return [*argv, "--remount-ro", "/", *entrypoint, *(command or container["command"])]

    def _image(self, name, image):
        """The entry point and the environment that the image would have."""
        entrypoint, environment, folder = [], {"HOME": "/tmp"}, Path(sys.executable).parent
        match image:
            case "counterfoil":
                environment |= dict(re.findall(r"^ENV (\w+)=(.+)", DOCKERFILE, re.MULTILINE))
            case "postgres":
                folder = programs.from_conda_forge("postgresql", 18)
                entrypoint = ["sh", "-ec", _POSTGRES_ENTRYPOINT, name]
            case "nats":
                folder = programs.nats_server().parent
                if nats.version() < (2, 10):  # which refuses a setting that it does not know
                    file = self.volume("for-nats") / "nats.conf"
                    config = json.loads(file.read_text())
                    del config["jetstream"]["sync_interval"]
                    file.write_text(json.dumps(config))
            case "prom/prometheus":
                entrypoint = [programs.from_conda_forge("prometheus", 2) / "prometheus"]
            case "otel/opentelemetry-collector":
                entrypoint = [sys.executable, Path(__file__).with_name("collector.py")]
        return entrypoint, environment | {"PATH": f"{folder}:{os.defpath}"}
