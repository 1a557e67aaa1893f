"""Servers that a user brings: they run in a home of their own, and other homes name them."""

import os
import subprocess
from contextlib import contextmanager
from uuid import uuid4

import httpx
import psycopg

from counterfoil.home import Home
from counterfoil.stack.garage import Garage
from counterfoil.stack.ports import reserve
from counterfoil.stack.postgres import Postgres
from counterfoil.stack.supervisor import Supervisor
from tests.support.programs import needed
from tests.support.waiting import eventually, listens


def home_with(path, **settings):
    """`settings` are named without COUNTERFOIL_."""
    home = Home(path)
    lines = "".join(f"COUNTERFOIL_{name.upper()}={value}\n" for name, value in settings.items())
    (home.folder("config").parent / "settings.env").write_text(lines)
    return home


class OwnServers:
    def __init__(self, home):
        self.home = home
        self.postgres, self.s3 = Postgres(home, ["tenant"]), Garage(home, ["tenant"])

    def sql(self, statement):
        with psycopg.connect(self.postgres.admin_url(), autocommit=True) as superuser:
            superuser.execute(statement)

    def database_url(self):
        """A new, empty database of a user who is no superuser."""
        self.sql(f"CREATE DATABASE {(name := f'office_{uuid4().hex[:8]}')} OWNER dba")
        return f"postgresql://dba:p%40ss%20word@{self.postgres.address()}/{name}"

    def s3_url(self):
        """With a new key that may make buckets."""
        key = httpx.post(
            f"http://{self.s3.address('s3-admin')}/v2/CreateKey",
            headers={"Authorization": f"Bearer {self.home.secret('s3', 'admin')}"},
            json={"name": "office", "allow": {"createBucket": True}},
        ).json()
        return f"http://{key['accessKeyId']}:{key['secretAccessKey']}@{self.s3.address()}"

    @contextmanager
    def pgbouncer(self, pool_mode):
        """Gives its HOST:PORT. It knows the password of `dba`, and asks PostgreSQL for others."""
        program, folder = needed("pgbouncer"), self.home.folder(f"pgbouncer-{pool_mode}")
        port, (host, server_port) = (
            reserve(self.home, folder.name),
            self.postgres.address().split(":"),
        )
        (folder / "users").write_text(
            f'"postgres" "{self.home.secret("postgres")}"\n"dba" "p@ss word"\n'
        )
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={host} port={server_port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"pool_mode = {pool_mode}\nmax_client_conn = 200\n"
            "auth_type = scram-sha-256\nauth_file = users\nauth_user = postgres\n"
        )
        for path in (folder, *folder.iterdir()):  # it refuses to run as root
            path.chmod(0o755)
        user = "nobody" if os.geteuid() == 0 else None
        with subprocess.Popen([program, "-q", "pgbouncer.ini"], cwd=folder, user=user) as running:
            try:
                eventually(lambda: listens(port))
                yield f"127.0.0.1:{port}"
            finally:
                running.kill()


@contextmanager
def own_servers(path):
    servers = OwnServers(home_with(path, bucket_prefix="host"))
    with Supervisor(servers.home, [servers.postgres, servers.s3]).servers_running():
        servers.sql("CREATE ROLE dba LOGIN CREATEROLE PASSWORD 'p@ss word'")
        yield servers
