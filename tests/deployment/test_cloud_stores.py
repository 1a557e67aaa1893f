"""The requests that would go to AWS and to Alibaba Cloud's OSS. None of them is sent."""

import re
from io import BytesIO
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import urllib3

from arr_ingest.settings import IngestSettings
from counterfoil.home import Home
from counterfoil.stack.garage import Garage
from counterfoil_runtime.objects import Objects
from counterfoil_runtime.settings import RuntimeSettings
from supervisor_router.settings import RouterSettings
from supervisor_router.sources.reader import SourceReader

IRELAND = "https://key:secret@s3.eu-west-1.amazonaws.com"


@pytest.fixture(autouse=True)
def sent(monkeypatch):
    """A fake store that has no bucket, and accepts every other request."""
    requests = []

    def urlopen(_, method, url, body, headers, preload_content):
        region = re.search(r"Credential=\w+/\d+/([^/]+)", headers["Authorization"])[1]
        requests.append(SimpleNamespace(method=method, url=url, body=body, region=region))
        status = 404 if method == "HEAD" else 200
        return urllib3.HTTPResponse(BytesIO(), status=status, preload_content=preload_content)

    monkeypatch.setattr(urllib3.PoolManager, "urlopen", urlopen)
    return requests


def objects_at(url, **settings):
    return Objects("shop", RuntimeSettings(s3_url=url, database_url="-", nats_url="-", **settings))


def bucket_creation(sent, folder, url):
    (folder / "settings.env").write_text(f"COUNTERFOIL_S3_URL={url}")
    Garage(Home(folder), ["shop"]).provision()
    return next(request for request in sent if request.method == "PUT")


@pytest.mark.parametrize(
    ("host", "reached", "region"),
    [
        ("s3.eu-west-1.amazonaws.com", None, "eu-west-1"),
        ("S3.EU-WEST-1.amazonaws.com:443", "s3.eu-west-1.amazonaws.com", "eu-west-1"),
        ("s3-eu-west-1.amazonaws.com", "s3.eu-west-1.amazonaws.com", "eu-west-1"),
        ("s3.dualstack.ap-southeast-2.amazonaws.com", None, "ap-southeast-2"),
        ("s3-fips.us-gov-east-1.amazonaws.com", None, "us-gov-east-1"),
        ("s3.cn-northwest-1.amazonaws.com.cn", None, "cn-northwest-1"),
        ("bucket.vpce-1a2b.s3.eu-west-2.vpce.amazonaws.com", None, "eu-west-2"),
        ("s3.amazonaws.com", "s3.us-east-1.amazonaws.com", "us-east-1"),
        ("oss-cn-hangzhou.aliyuncs.com", None, "us-east-1"),
    ],
)
async def test_a_service_keeps_to_the_region_in_the_hosts_name(sent, host, reached, region):
    await objects_at(f"https://key:secret@{host}").own.delete("a")

    [request] = sent
    assert request.url == f"https://counterfoil-shop.{reached or host}/a"
    assert request.region == region


async def test_a_region_that_was_set_is_used(sent):
    await objects_at(IRELAND, s3_region="us-east-1").own.delete("a")

    assert urlsplit(sent[0].url).hostname == "counterfoil-shop.s3.us-east-1.amazonaws.com"


async def test_the_router_reads_from_the_region_in_the_hosts_name(sent):
    await SourceReader(RouterSettings(router_s3_url=IRELAND), None)._object("s3://sops/a.md", True)

    assert sent[0].url == "https://sops.s3.eu-west-1.amazonaws.com/a.md"


def test_the_import_bucket_has_the_region_of_its_own_host():
    assert IngestSettings(import_s3_url=IRELAND).import_s3_region == "eu-west-1"
    assert IngestSettings(import_s3_url="http://k:s@127.0.0.1:9000").import_s3_region is None


def test_buckets_are_made_in_the_region_in_the_hosts_name(sent, tmp_path):
    request = bucket_creation(sent, tmp_path, IRELAND)

    assert request.url == "https://s3.eu-west-1.amazonaws.com/counterfoil-shop"
    assert b"<LocationConstraint>eu-west-1<" in request.body


def test_every_request_to_oss_names_its_bucket_in_the_host(sent, tmp_path):
    request = bucket_creation(sent, tmp_path, "https://key:secret@oss-cn-hangzhou.aliyuncs.com")

    assert request.url == "https://counterfoil-shop.oss-cn-hangzhou.aliyuncs.com/"
    assert request.body is None
    assert all(urlsplit(each.url).hostname.startswith("counterfoil-") for each in sent)
