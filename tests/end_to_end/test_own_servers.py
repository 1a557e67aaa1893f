import pytest

from counterfoil.home import Home
from counterfoil.stack.ports import port_of
from counterfoil.stack.postgres import Postgres
from counterfoil.stack.server import StackError
from counterfoil_runtime.objects import Objects, s3_client
from counterfoil_runtime.settings import RuntimeSettings


def test_a_wrong_database_password_is_told_and_not_waited_out(stack, tmp_path):
    url = f"postgresql://postgres:wrong@127.0.0.1:{port_of(stack.home, 'postgres')}/postgres"
    (tmp_path / "settings.env").write_text(f"COUNTERFOIL_DATABASE_URL={url}")

    with pytest.raises(StackError, match="password authentication failed"):
        Postgres(Home(tmp_path), []).provision()


@pytest.mark.parametrize("written", ["se/cr+et@#?", "se%2Fcr%2Bet%40%23%3F"])
def test_an_s3_secret_may_stand_in_its_url_as_it_was_issued(written):
    url = f"http://key:{written}@127.0.0.1:9000"
    settings = RuntimeSettings(s3_url=url, database_url="unused", nats_url="unused")

    assert s3_client(url, "us-east-1")._provider.retrieve().secret_key == "se/cr+et@#?"
    assert Objects("arr-ingest", settings).endpoint == "http://127.0.0.1:9000"  # agents are told it
