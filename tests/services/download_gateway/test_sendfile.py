"""`sendfile` uses uvicorn's internals. These tests fail if a release changes them."""

import os
import socket
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.support.file_server import FileServer

SIZE = 32 * 1024 * 1024  # more than the sockets' buffers hold


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("sendfile") / "content"
    path.write_bytes(os.urandom(SIZE))
    with path.open("rb") as file:
        yield file


@pytest.mark.parametrize("span", [range(SIZE), range(5, 1000), range(0)], ids=str)
def test_the_span_arrives_and_the_connection_can_be_used_again(file, span, caplog):
    expected = os.pread(file.fileno(), len(span), span.start)
    with (
        FileServer(file, span).running() as server,
        closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection,
    ):
        for _ in range(2):
            connection.request("GET", "/sendfile")
            assert connection.getresponse().read() == expected
            assert server.outcomes.get(timeout=60) is True
    assert not caplog.records


def test_a_client_that_hangs_up_is_reported_and_is_no_error(file, caplog):
    with FileServer(file, range(SIZE)).running() as server:
        with socket.create_connection(("127.0.0.1", server.port), timeout=60) as client:
            client.sendall(b"GET /sendfile HTTP/1.1\r\nHost: a\r\n\r\n")
            assert client.recv(100_000).startswith(b"HTTP/1.1 200")
        assert server.outcomes.get(timeout=60) is False
    assert not caplog.records
