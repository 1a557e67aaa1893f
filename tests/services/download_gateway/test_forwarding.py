"""Routes that are made from declarations."""

import re
import shutil
from pathlib import Path
from typing import Annotated

import pytest
from pydantic import create_model

from counterfoil_contracts.actors import Party
from counterfoil_contracts.artifact_store import NewFile
from counterfoil_contracts.download_gateway import Minted
from counterfoil_contracts.endpoints import FILES
from counterfoil_contracts.messages import Command
from counterfoil_contracts.models import Incidental
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.values import Blob, Done
from download_gateway.http.forwarding import forwarding_router
from tests.support.stack import Stack

CHECKOUT = Path(__file__).parents[3]
PACKAGES = ("contracts/counterfoil_contracts", "services/download_gateway")


@pytest.mark.parametrize(
    "kind", [Minted, Blob | None, NewFile, tuple[Party, ...], Annotated[str, Incidental]]
)
def test_a_field_that_the_gateway_vouches_for_cannot_be_put_on_the_api(kind):
    operation = create_model("Careless", __base__=Command[Done], secret=(kind, ...))
    with pytest.raises(TypeError, match=r"Careless\.secret"):
        forwarding_router(operation, FILES.post("/careless"))


def test_a_caller_cannot_set_an_internal_field(stack):
    refused = stack.admin.http.patch(f"/accounts/{stack.user().id}", json={"disabled": True})
    assert refused.status_code == 422
    assert "body.disabled: unknown" in refused.json()["detail"]


def test_bad_input_to_the_client_is_the_gateways_refusal(stack):
    with pytest.raises(InvalidRequest, match="share_id"):
        stack.admin.client.files.revoke("no id")


@pytest.mark.long
def test_the_manuals_example_is_all_that_a_new_query_needs(tmp_path):
    manual = (CHECKOUT / "docs/development.md").read_text("utf-8")
    blocks = re.findall(r"```python\n# (\S+)\n(.*?)```", manual, re.DOTALL)
    *additions, (_, test) = [b for b in blocks if re.search("GetKey|test_a_key", b[1])]
    for package in PACKAGES:
        shutil.copytree(CHECKOUT / package, tmp_path / package)
    for path, code in additions:
        with (tmp_path / path).open("r+", encoding="utf-8") as module:
            module.write(f"\n\n{code}" if module.read() else code)
    exec(test, defined := {})

    roots = f"{tmp_path / 'contracts'}:{tmp_path / 'services'}"
    with Stack(tmp_path / "home", PYTHONPATH=roots) as stack:
        defined["test_a_key_is_shown_to_its_owner_in_person"](stack)
