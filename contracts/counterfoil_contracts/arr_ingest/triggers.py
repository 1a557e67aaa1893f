"""Exports that arrive in a watched bucket."""

from counterfoil_contracts.access import Access
from counterfoil_contracts.messages import Command
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import Refusal


class CreatedObject(Model):
    bucket: str
    keys: tuple[str, ...]
    """The candidates for its key. There are two if the event may or may not have URL-encoded it."""


class AcceptedObjects(Model):
    taken: int
    """How many of the objects are exports that will be fetched."""


class NoteObjects(Command[AcceptedObjects]):
    """Reports new objects in the import bucket, so that the exports among them are fetched."""

    access = Access(role=("upload", "revenue"))

    objects: tuple[CreatedObject, ...]


class BucketNotWatched(Refusal):
    status, code = 422, "bucket_not_watched"


class UnknownEvent(Refusal):
    status, code = 422, "unknown_event"
