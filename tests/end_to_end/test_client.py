import pytest

from counterfoil import Client, Refusal


def test_a_key_and_an_address_may_come_with_the_end_of_their_line(stack):
    with Client(f"{stack.url}/\r\n", f"{stack.admin.key}\r\n") as client:
        assert client.accounts.me().name == "admin"


@pytest.mark.parametrize(
    ("url", "key", "told"),
    [
        ("http://127.0.0.1", "cf_secret key", "API key"),
        ("http://127.0.0.1", "cf_secret。", "API key"),
        ("127.0.0.1:8484", "cf_secret", "http://HOST:PORT"),
        ("http://127.0.0.1:PORT", "cf_secret", "http://HOST:PORT"),
    ],
)
def test_a_mistyped_key_or_address_is_named_and_not_quoted(url, key, told):
    with pytest.raises(Refusal, match=told) as refused:
        Client(url, key)
    assert "secret" not in refused.value.detail


def test_an_export_past_the_limit_is_not_even_sent(stack, tmp_path):
    with (tmp_path / "year.xml").open("wb") as sparse:
        sparse.truncate(256 * 2**20 + 1)
    with pytest.raises(Refusal, match="256 MiB"):
        stack.admin.client.arr.ingest(tmp_path / "year.xml")
