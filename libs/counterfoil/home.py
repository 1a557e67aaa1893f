"""One installation's folder: its data, settings, secrets and logs."""

import hashlib
import hmac
import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dotenv import dotenv_values
from platformdirs import user_data_path


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def find(cls, default: str = "home") -> Self:
        chosen = os.getenv("COUNTERFOIL_HOME") or user_data_path("counterfoil") / default
        return cls(Path(chosen).expanduser().absolute())

    def folder(self, name: str) -> Path:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.path / name).mkdir(mode=0o700, exist_ok=True)
        return self.path / name

    def log(self, process: str) -> Path:
        return self.folder("logs") / f"{process}.log"

    def environment(self) -> dict[str, str]:
        """The settings in the home's `settings.env`, overridden by the environment."""
        written = dotenv_values(self.path / "settings.env", encoding="utf-8-sig")
        return {name: value for name, value in written.items() if value} | dict(os.environ)

    @property
    def admin_key_file(self) -> Path:
        return self.path / "admin.key"

    def admin_key(self) -> str:
        return self._read_or_create(self.admin_key_file, f"cf_{secrets.token_urlsafe(32)}")

    def admin_key_sha256(self) -> str:
        return hashlib.sha256(self.admin_key().encode()).hexdigest()

    def secret(self, *purpose: str) -> str:
        """64 hex digits that stay the same for this home and purpose."""
        seed = self._read_or_create(self.folder("config") / "seed", secrets.token_hex(32))
        return hmac.new(seed.encode(), "/".join(purpose).encode(), "sha256").hexdigest()

    def _read_or_create(self, file: Path, fresh: str) -> str:
        if not file.exists():
            write_private(file, f"{fresh}\n")
        return file.read_text().strip()


def write_private(file: Path, text: str) -> None:
    """Replaces `file` atomically with one that only its owner can read."""
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    draft.touch(mode=0o600)
    try:
        with draft.open("w", encoding="utf-8") as out:
            out.write(text)
            out.flush()
            os.fsync(out.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def sha256_of(file: Path) -> str:
    with file.open("rb") as source:
        return hashlib.file_digest(source, "sha256").hexdigest()
