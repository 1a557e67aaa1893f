from datetime import UTC, datetime, timedelta
from io import BytesIO
from types import SimpleNamespace
from uuid import uuid4

from artifact_store.retention import delete_unreferenced_bytes
from counterfoil.stack.postgres import Postgres
from counterfoil_runtime.ledger import Ledger
from counterfoil_runtime.objects import Bucket
from tests.services.artifact_store.bucket import BUCKET, is_stored, key_of


async def test_objects_that_no_row_refers_to_are_deleted_once_they_are_old(stack, owner):
    class OnlyOurs(Bucket):
        """With the clock set forward, the job would also delete other tests' new objects."""

        async def listing(self):
            async for items in super().listing():
                yield [item for item in items if item.key in (named, orphan)]

    named, orphan = key_of(stack, owner.client.files.save_html("<p>a", "a.html")), str(uuid4())
    bucket = OnlyOurs(stack.s3("artifact-store"), BUCKET)
    await bucket.put(orphan, BytesIO(b"copied, but never committed"))
    ledger = Ledger(Postgres(stack.home, []).url_for("artifact-store"), 1)

    async def stored_after(hours):
        now, objects = datetime.now(UTC) + timedelta(hours=hours), SimpleNamespace(own=bucket)
        await delete_unreferenced_bytes(SimpleNamespace(now=now, objects=objects, reads=ledger))
        return [key for key in (named, orphan) if is_stored(stack, key)]

    try:
        assert await stored_after(0) == [named, orphan]
        assert await stored_after(2) == [named]
    finally:
        await ledger.close()
