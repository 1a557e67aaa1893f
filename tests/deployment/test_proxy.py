"""The gateway behind real nginx, with deploy/nginx.conf and a certificate made here."""

import ssl
import subprocess
from contextlib import ExitStack

import httpx
import pytest

from counterfoil.stack.ports import reserve
from counterfoil_contracts.services import GATEWAY
from download_gateway.auth.throttle import GUESSES_FROM_AN_ADDRESS
from download_gateway.keys import hash_of
from tests.deployment.compose import CHECKOUT
from tests.support.programs import needed
from tests.support.waiting import eventually, listens

pytestmark = pytest.mark.long

PASSWORD = "correct horse battery staple"
_SCRATCH = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


class Proxy:
    def __init__(self, url, certificate):
        self.url, self.certificate = url, certificate

    def visitor(self, address="127.0.0.2", url=None, **headers):
        trusting = ssl.create_default_context(cafile=self.certificate)
        return httpx.Client(
            base_url=url or self.url,
            headers={"Origin": self.url} | headers,
            transport=httpx.HTTPTransport(verify=trusting, local_address=address),
            timeout=60,
        )


@pytest.fixture(scope="module")
def proxy(stack, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("nginx"), reserve(stack.home, "nginx")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1"
    request += " -subj /CN=proxy -addext subjectAltName=IP:127.0.0.1"
    request += " -keyout key.pem -out certificate.pem"
    subprocess.run(
        [needed("openssl"), *request.split()], cwd=folder, check=True, capture_output=True
    )
    site = (CHECKOUT / "deploy/nginx.conf").read_text()
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}")
    site = site.replace("/etc/ssl/counterfoil", str(folder))
    site = site.replace("http://127.0.0.1:8484", stack.url)
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in _SCRATCH)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}\n"
        f"http {{ access_log off; {scratch}\n{site} }}"
    )
    nginx = needed("nginx")
    url = f"https://127.0.0.1:{port}"
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "errors"]) as process:
        try:
            eventually(lambda: listens(port))
            with stack.restarted_with(GATEWAY, PUBLIC_URL=url):
                yield Proxy(url, folder / "certificate.pem")
        finally:
            process.terminate()


@pytest.fixture
def clerk(stack):
    clerk = stack.user("admin")
    clerk.client.accounts.set_password(clerk.id, PASSWORD)
    return clerk


def sign_in(browser, name, password=PASSWORD, **headers):
    form = {"name": name, "password": password}
    return browser.post("/console/sign-in", data=form, headers=headers)


def test_a_person_signs_in_gets_only_secure_cookies_and_stays_on_the_public_url(proxy, clerk):
    with proxy.visitor() as browser:
        browser.get("/console/sign-in?language=zh")
        assert sign_in(browser, clerk.name, Origin="https://other.example").status_code == 403
        assert sign_in(browser, clerk.name).status_code == 303

        assert [cookie.secure for cookie in browser.cookies.jar] == [True, True]
        page = browser.get("/console/", follow_redirects=True)
        assert (page.status_code, page.url) == (200, f"{proxy.url}/console/overview")
        made = browser.post(f"/console/accounts/{clerk.id}/link")
        assert f"{proxy.url}/console/sign-in" in made.text


def test_wrong_passwords_count_against_the_visitor_and_not_the_proxy(stack, proxy, clerk):
    with proxy.visitor("127.0.0.3") as guesser, proxy.visitor("127.0.0.4") as colleague:
        assert sign_in(guesser, "nobody", "wrong").status_code == 403
        many = "UPDATE guesses SET count = %s WHERE key = %s RETURNING 1"
        assert stack.sql(GATEWAY, many, GUESSES_FROM_AN_ADDRESS, hash_of("address:127.0.0.3"))

        assert sign_in(guesser, clerk.name).status_code == 429
        assert sign_in(colleague, clerk.name).status_code == 303

        claim = {"X-Forwarded-For": "127.0.0.4"}
        assert sign_in(guesser, clerk.name, **claim).status_code == 429
        with proxy.visitor("127.0.0.3", stack.url) as past_the_proxy:
            assert sign_in(past_the_proxy, clerk.name, **claim).status_code == 429


def test_a_large_file_crosses_and_only_a_whole_download_is_a_delivery(stack, proxy, clerk):
    content = b"0123456789abcde\n" * 1024 * 1024
    with proxy.visitor(**{"X-API-Key": clerk.key}) as client:
        file = client.post("/api/v1/artifacts", files={"file": ("large.txt", content)}).json()
        with client.stream("GET", file["download_url"]) as abandoned:
            next(reading := abandoned.iter_bytes())
            whole = client.get(file["download_url"])  # a buffer would have filled meanwhile
            reading.close()

    assert whole.content == content
    delivered = "SELECT trace_id FROM deliveries WHERE artifact_id = %s"
    found = eventually(lambda: stack.sql(GATEWAY, delivered, file["artifact_id"]))
    assert found == [(whole.headers["x-trace-id"],)]


def test_a_chat_clients_stream_begins_before_its_run_ends(stack, proxy, clerk):
    messages = [{"role": "user", "content": "What was the ARR yesterday?"}]
    body = {"model": "counterfoil", "messages": messages, "stream": True}
    with (
        proxy.visitor(Authorization=f"Bearer {clerk.key}") as client,
        ExitStack() as outage,
    ):
        outage.enter_context(stack.frozen("arr-ingest"))
        with client.stream("POST", "/v1/chat/completions", json=body) as response:
            assert ": keep-alive" in (lines := response.iter_lines())
            assert next(clerk.client.assistant.runs()).status == "running"
            outage.close()
            assert f"({proxy.url}/console/runs/" in "".join(lines)


def test_the_command_works_through_it_and_the_doctor_checks_the_certificate(stack, proxy):
    def said_of_the_url(**environment):
        remote = {"COUNTERFOIL_URL": proxy.url, "COUNTERFOIL_API_KEY": stack.admin.key}
        return stack.run("doctor", environment=remote | environment, check=False).stdout

    trusting = said_of_the_url(SSL_CERT_FILE=str(proxy.certificate))
    assert "The gateway answers there, with a valid certificate." in trusting
    assert f"Each reaches its ledger, bucket and stream, at {proxy.url}." in trusting
    assert "CERTIFICATE_VERIFY_FAILED" in said_of_the_url()
