"""Inspects and damages the objects in the store's bucket."""

from contextlib import contextmanager
from io import BytesIO

BUCKET = "counterfoil-artifact-store"


def key_of(stack, file):
    wanted = "SELECT key FROM revisions WHERE artifact_id = %s AND revision = %s"
    return stack.sql("artifact-store", wanted, file.artifact_id, file.revision)[0].key


def is_stored(stack, key):
    return any(stack.s3("artifact-store").list_objects(BUCKET, key))


@contextmanager
def damaged(stack, file, content):
    """The stored bytes are `content` during the block, or missing if that is None."""
    s3, key = stack.s3("artifact-store"), key_of(stack, file)
    with s3.get_object(BUCKET, key) as response:
        whole = response.read()
    if content is None:
        s3.remove_object(BUCKET, key)
    else:
        s3.put_object(BUCKET, key, BytesIO(content), len(content))
    try:
        yield
    finally:
        s3.put_object(BUCKET, key, BytesIO(whole), len(whole))
