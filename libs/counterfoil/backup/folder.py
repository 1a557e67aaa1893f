"""A backup on disk. Its manifest is written last, and holds the hashes that verify the rest."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from pydantic import AwareDatetime, ValidationError

from counterfoil.home import sha256_of, write_private
from counterfoil.stack.server import StackError
from counterfoil_contracts.models import Model
from counterfoil_contracts.values import Blob, Sha256

FORMAT = 1


class Manifest(Model):
    format: int = FORMAT
    release: str
    taken_at: AwareDatetime
    """By the database's clock. The backup holds whatever was acknowledged before."""
    services: tuple[str, ...]
    objects: int
    object_bytes: int
    ledgers_sha256: Sha256
    index_sha256: Sha256


class IndexEntry(Blob):
    """A line of the index: an object, and the service whose bucket holds it."""

    owner: str


class _Versioned(Model):
    format: int


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def manifest(self) -> Path:
        return self.path / "manifest.json"

    @property
    def ledgers(self) -> Path:
        return self.path / "ledgers.sql.gz"

    @property
    def index(self) -> Path:
        return self.path / "objects.jsonl"

    def object_file(self, blob: Blob) -> Path:
        """Named by its hash, since an object's key may not be a valid file name."""
        return self.path / "objects" / blob.sha256[:2] / blob.sha256

    def entries(self) -> Iterator[IndexEntry]:
        with self.index.open("rb") as lines:
            yield from map(IndexEntry.model_validate_json, lines)

    def seal(self, manifest: Manifest) -> None:
        write_private(self.manifest, manifest.model_dump_json(indent=2))

    def checked(self) -> Manifest:
        """Reads the whole backup. Raises `StackError` unless it is as it was written."""
        manifest = self._read_manifest()
        self._check(self.ledgers, manifest.ledgers_sha256)
        self._check(self.index, manifest.index_sha256)
        for entry in self.entries():
            self._check(self.object_file(entry), entry.sha256)
        return manifest

    def _read_manifest(self) -> Manifest:
        if not self.manifest.is_file():
            if self.ledgers.exists():
                raise StackError(
                    f"The backup in {self.path} is incomplete: it has no {self.manifest.name}, "
                    "so it was cut short or is still being taken. Use another."
                )
            raise StackError(
                f"{self.path} is no backup. Name the folder that `counterfoil backup` wrote."
            )
        written = self.manifest.read_bytes()
        try:
            if _Versioned.model_validate_json(written).format > FORMAT:
                raise StackError(f"A later release took the backup in {self.path}. Upgrade first.")
            return Manifest.model_validate_json(written)
        except ValidationError:
            raise self._damaged(self.manifest, "can't be read") from None

    def _check(self, file: Path, sha256: str) -> None:
        if not file.is_file():
            raise self._damaged(file, "is missing")
        if sha256_of(file) != sha256:
            raise self._damaged(file, "differs from its hash")

    def _damaged(self, file: Path, how: str) -> StackError:
        return StackError(
            f"The backup in {self.path} is damaged: {file.relative_to(self.path)} {how}. "
            "Copy it again from where it came, or use another."
        )


def flush_to_disk(file: IO[Any]) -> None:
    file.flush()
    os.fsync(file.fileno())
