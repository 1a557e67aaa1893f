"""The services as docker-compose.yml starts them, and the dashboard over what they report."""

import json
import re
import shutil
from importlib.resources import files

import pytest
import yaml

from counterfoil_runtime.discovery import installed_services
from tests.deployment.compose import CHECKOUT, Project
from tests.support.routing import encoder_folder
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

GRAFANA = CHECKOUT / "deploy/grafana"
PANELS = json.loads((GRAFANA / "dashboards/counterfoil.json").read_text())["panels"]
SOURCES = yaml.safe_load((GRAFANA / "datasources/counterfoil.yaml").read_text())["datasources"]
EXPORT = files("counterfoil") / "samples/arrivals.xml"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("project")) as project:
        # As after a first start, since there is no network to fetch it from.
        built = encoder_folder()
        shutil.copytree(built, project.volume("encoder") / built.parent.name / built.name)
        # The only change: metrics are exported and scraped every second, not every 15.
        scraping = project.folder / "deploy/prometheus.yml"
        scraping.write_text(scraping.read_text().replace("15s", "1s"))
        for service in installed_services():
            project.containers[service]["environment"]["OTEL_METRIC_EXPORT_INTERVAL"] = "1000"

        project.up(without=("tempo", "grafana"))
        _, *probe = project.containers["download-gateway"]["healthcheck"]["test"]
        eventually(lambda: project.run("download-gateway", *probe).returncode == 0, 180)
        yield project


def cli(project, *arguments):
    done = project.run("cli", *arguments, "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def api(project, path, *options):
    key = (project.volume("for-cli") / "admin.key").read_text()
    curl = ["curl", "--silent", "--header", f"X-API-Key: {key}", *options]
    return project.run("download-gateway", *curl, f"http://127.0.0.1:8484/api/v1{path}").stdout


def query(project, expression, source="prometheus"):
    [url] = [each["url"] for each in SOURCES if each["uid"] == source]
    asked = "query=" + re.sub(r"\$__\w+", "5m", expression)
    said = project.run("download-gateway", "curl", f"{url}/api/v1/query", "--data-urlencode", asked)
    answer = json.loads(said.stdout)
    assert answer["status"] == "success", answer
    return [(found["metric"], float(found["value"][1])) for found in answer["data"]["result"]]


def figure(project, expression):
    return sum(value for _, value in query(project, expression))


def test_the_doctor_finds_nothing_wrong(project):
    assert {found["verdict"] for found in cli(project, "doctor")} == {"ok"}


def test_each_service_is_handed_secrets_that_no_other_has_and_the_same_ones_again(project):
    def handed():
        folders = (project.volume(f"for-{service}") for service in installed_services())
        texts = [(folder / "credentials.env").read_text() for folder in folders]
        return [secret for text in texts for secret in re.findall(r":(\w+)@", text)]

    first = handed()
    assert project.run("setup").returncode == project.run("provision").returncode == 0
    assert len(set(first)) == 3 * len(installed_services())
    assert handed() == first


def test_every_query_of_the_dashboard_finds_what_the_services_did(project):
    eventually(lambda: figure(project, "count(counterfoil_parked)") == len(installed_services()))

    job = cli(project, "ingest", EXPORT)
    cli(project, "download", job["days"][0]["report"]["download_url"], "--output", "/tmp")
    message = json.dumps({"source": "user_message", "message": "Unmistakable taxi today, 5 yuan"})
    for _ in range(2):  # a repeat has no effect, and so does not count
        api(project, "/orchestrator/run", "--json", message, "--header", "Idempotency-Key: once")
    api(project, "/Unmistakable?Unmistakable")

    ended = {"jobs": "completed", "runs": "succeeded", "deliveries": "delivered"}
    for what, outcome in ended.items():
        eventually(lambda: figure(project, f"counterfoil_{what}_total"))  # noqa: B023
        assert figure(project, f'counterfoil_{what}_total{{outcome="{outcome}"}}') == 1

    def shows(panel):
        # A rate needs a series to move after its first sample.
        api(project, "/arr/days/Unmistakable/2026-01-01")
        return query(project, panel["targets"][0]["expr"], panel["datasource"]["uid"])

    for panel in PANELS:
        [labels, _], *_ = eventually(lambda: shows(panel))  # noqa: B023
        legend = panel["targets"][0].get("legendFormat", "")
        assert set(re.findall(r"{{(\w+)}}", legend)) <= set(labels), panel["title"]
    assert "Unmistakable" not in str(query(project, '{job=~".+"}'))


def test_what_waits_and_what_is_parked_shows(project):
    def sql(service, statement):
        credentials = (project.volume(f"for-{service}") / "credentials.env").read_text()
        url = re.search(r"postgresql://[^']+", credentials)[0]
        psql = ["psql", url, "--command", statement]
        project.containers["postgres"]["entrypoint"] = ["env"]
        assert project.run("postgres", *psql).returncode == 0

    sql(
        "arr-ingest",
        "INSERT INTO tasks (id, kind, body, trace, due_at, parked_at, error) VALUES"
        " (gen_random_uuid(), 'ProcessJob', '{}', '{}', now(), now(), 'It broke.'),"
        " (gen_random_uuid(), 'OfALaterRelease', '{}', '{}', now() - interval '1h', NULL, NULL)",
    )
    eventually(lambda: figure(project, 'counterfoil_parked{job="arr-ingest"}') == 1)
    eventually(lambda: figure(project, 'counterfoil_tasks_lag_seconds{job="arr-ingest"}') > 3600)
    told = project.run("cli", "doctor")
    assert told.returncode == 1
    assert "arr-ingest has given up on 1, the latest with: It broke." in told.stdout

    # A listener that can't write to its inbox falls behind.
    sql("orchestrator", "ALTER TABLE inbox RENAME TO away")
    api(project, "/arr/jobs", "--header", "Content-Type: application/xml", "--data", "<broken")
    eventually(lambda: figure(project, 'counterfoil_consumer_lag{event="JobFailed"}') == 1)
    eventually(lambda: figure(project, 'counterfoil_jobs_total{outcome="failed"}') == 1)

    project.stop("nats")
    sql("arr-ingest", "UPDATE outbox SET published_at = NULL, created_at = now() - interval '1h'")
    eventually(lambda: figure(project, 'counterfoil_outbox_pending{job="arr-ingest"}') >= 1)
    assert figure(project, 'counterfoil_outbox_lag_seconds{job="arr-ingest"}') > 3600
