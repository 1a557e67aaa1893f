"""What docker-compose.yml says, as Compose reads it."""

import re

import pytest

from counterfoil_runtime.discovery import installed_services
from tests.deployment.compose import DOCKERFILE, OUR_IMAGE, read_compose_file


@pytest.fixture(scope="module")
def containers(tmp_path_factory):
    return read_compose_file(tmp_path_factory.mktemp("project"))["services"]


def test_only_the_gateway_and_grafana_publish_a_port_and_on_loopback(containers):
    published = {(name, p["host_ip"]) for name, c in containers.items() for p in c.get("ports", ())}
    assert published == {("download-gateway", "127.0.0.1"), ("grafana", "127.0.0.1")}


def test_the_services_share_one_image_that_is_not_root_and_every_other_is_pinned(containers):
    for service in map(containers.get, installed_services()):
        assert (service["image"], service["read_only"], service["cap_drop"]) == (
            OUR_IMAGE,
            True,
            ["ALL"],
        )
    assert re.findall(r"^USER (\d+)", DOCKERFILE, re.MULTILINE) == ["10001"]
    others = {c["image"] for c in containers.values()} - {OUR_IMAGE}
    for image in (*others, re.match(r"FROM (\S+)", DOCKERFILE)[1]):
        assert re.search(r":v?\d+\.\d+", image)


def test_a_container_mounts_no_credentials_but_its_own(containers):
    for name, container in containers.items():
        volumes = {mount["source"] for mount in container.get("volumes", ())}
        if name != "setup":
            assert {volume for volume in volumes if volume.startswith("for-")} <= {f"for-{name}"}
        assert ("home" in volumes) == (name in ("setup", "provision"))


def test_the_image_owns_every_folder_where_it_must_write_to_a_volume(containers):
    owned = re.search(r"--owner counterfoil(.+?)\nUSER", DOCKERFILE, re.DOTALL)[1].split()
    ours = [c for c in containers.values() if c["image"] == OUR_IMAGE]
    assert {m["target"] for c in ours for m in c["volumes"] if not m.get("read_only")} <= set(owned)


def test_settings_reach_every_service_or_only_the_one_they_are_written_for(tmp_path):
    settings = {
        ".env": "COUNTERFOIL_PUBLIC_URL=https://desk.example.com\nGRAFANA_PORT=3001\n",
        "deploy/orchestrator.env": "COUNTERFOIL_SECRETS__CRM='pa$$word'\n",
    }
    containers = read_compose_file(tmp_path, "deploy/sandbox.yml", settings=settings)["services"]

    def having(setting):
        return {name for name, c in containers.items() if setting in c.get("environment", {})}

    assert having("COUNTERFOIL_PUBLIC_URL") >= set(installed_services())
    assert having("COUNTERFOIL_SECRETS__CRM") == {"orchestrator"}
    gateway = containers["download-gateway"]["environment"]
    assert gateway["COUNTERFOIL_GRAFANA_URL"] == "http://127.0.0.1:3001"
    loosened = [n for n, c in containers.items() if "seccomp=unconfined" in c["security_opt"]]
    assert loosened == ["orchestrator"]
