"""`client.files`: files and shares."""

import re
from collections.abc import Iterator
from datetime import datetime
from email.message import Message
from pathlib import Path
from uuid import UUID, uuid4

import httpx

from counterfoil.client.http import Resource, route
from counterfoil.home import sha256_of
from counterfoil_contracts.artifact_store import (
    MAX_FILE_BYTES,
    Delivery,
    File,
    ListedFile,
    ListFiles,
    ListRevisions,
    Receipt,
    Reservation,
    ReserveFile,
    RevisionOf,
    RevokeShare,
    Share,
    Verified,
    VerifyRevisions,
)
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import BytesDamaged, InvalidRequest, TooLarge
from counterfoil_contracts.values import Page

_LINK = re.compile(r"/api/v1/(?:artifacts/[0-9a-f-]{36}/revisions/[0-9]+|shares/[0-9a-f-]{36})")


class Files(Resource):
    def upload(
        self,
        path: Path | str,
        *,
        artifact_id: UUID | None = None,
        reservation_id: UUID | None = None,
        expires_at: datetime | None = None,
    ) -> File:
        """Saves a new file, or a new revision of `artifact_id`."""
        if (size := (path := Path(path)).stat().st_size) > MAX_FILE_BYTES:
            raise TooLarge(
                Text.verbatim(f"{path} has {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}.")
            )
        form = {
            # Sent as a field, since a file part's name has quotes and line breaks escaped.
            "fileName": path.name.encode(errors="replace").decode(),
            "artifact_id": artifact_id,
            "reservation_id": reservation_id,
            "expires_at": expires_at,
        }
        return self._http.call(File, "POST", route("artifacts"), file=path, form=form)

    def save_html(
        self,
        html: str,
        file_name: str,
        *,
        artifact_id: UUID | None = None,
        reservation_id: UUID | None = None,
        expires_at: datetime | None = None,
    ) -> File:
        """Raises `ActiveContent`, with `members["findings"]`, if the page runs or loads things."""
        body = {
            "html": html,
            "fileName": file_name,
            "artifact_id": artifact_id,
            "reservation_id": reservation_id,
            "expires_at": expires_at,
        }
        return self._http.call(File, "POST", route("artifacts"), json=body)

    def list(self) -> Iterator[ListedFile]:
        """The latest revision of each of your files."""
        return self._list(ListFiles)

    def revisions(self, artifact_id: UUID) -> Iterator[ListedFile]:
        return self._list(ListRevisions, artifact_id=artifact_id)

    def receipt(self, artifact_id: UUID, revision: int) -> Receipt:
        path = route("artifacts", artifact_id, "revisions", revision, "receipt")
        return self._http.call(Receipt, "GET", path)

    def receipt_at(self, link: str) -> Receipt:
        """The receipt of what a `download_url` leads to."""
        return self._http.call(Receipt, "GET", f"{_base_of(link)}/receipt")

    def deliveries(self, artifact_id: UUID, *, previews: bool = False) -> Iterator[Delivery]:
        path = route("artifacts", artifact_id, "deliveries")
        return self._http.items(Page[Delivery], path, {"previews": previews})

    def reserve(self, file_name: str) -> Reservation:
        return self._send(ReserveFile, file_name=file_name)

    def share(
        self,
        file: RevisionOf | UUID,
        account: UUID | str,
        *,
        expires_at: datetime | None = None,
    ) -> Share:
        """Lets the account with this id, or this name, read a revision, or a reservation's."""
        body: dict[str, object] = (
            {"reservation_id": file}
            if isinstance(file, UUID)
            else file.model_dump(include=set(RevisionOf.model_fields))
        )
        body["account_id" if isinstance(account, UUID) else "account_name"] = account
        return self._http.call(
            Share, "POST", route("shares"), json=body | {"expires_at": expires_at}
        )

    def revoke(self, share_id: UUID) -> Share:
        return self._send(RevokeShare, share_id=share_id)

    def shares(self, *, received: bool = False, artifact_id: UUID | None = None) -> Iterator[Share]:
        wanted = {"received": received, "artifact_id": artifact_id}
        return self._http.items(Page[Share], route("shares"), wanted)

    def verify(self) -> Iterator[Verified]:
        """Has every stored revision read and compared with its hash. It needs `admin`."""
        return self._list(VerifyRevisions)

    def download(self, file: File | Share | str, to: Path | str = ".") -> Path:
        """Saves a file, or what a `download_url` leads to, once its hash has matched.

        In a folder it takes the gateway's name for it, numbered if another file has that name.
        """
        path = f"{_base_of(file if isinstance(file, str) else file.download_url)}/content"
        target = Path(to)
        if str(to).endswith("/"):
            target.mkdir(parents=True, exist_ok=True)
        partial = (target if target.is_dir() else target.parent) / f".{uuid4().hex}.part"
        try:
            with partial.open("wb") as sink, self._http.stream("GET", path) as response:
                for chunk in response.iter_bytes():
                    sink.write(chunk)
            # A proxy that compresses, as nginx does to HTML, weakens the tag.
            etag = response.headers.get("etag", "").removeprefix("W/").strip('"')
            expected = etag if isinstance(file, str) else file.sha256 or etag
            if sha256_of(partial) != expected:
                raise BytesDamaged(
                    Text.verbatim("What arrived differs from the file's hash. Download it again.")
                )
            if target.is_dir():
                target = _free_name(target / _name_in(response), expected)
            return partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _base_of(link: str) -> str:
    """Only the path is used, so that a link can't send the key to another host."""
    if found := _LINK.search(link):
        return found[0]
    raise InvalidRequest(Text.verbatim(f"{link} is no link to a file. Give a download_url."))


def _name_in(response: httpx.Response) -> str:
    """The download's name, made safe: a user typed it, so it may be a path or a dotfile."""
    header = Message()
    header["content-disposition"] = re.sub(
        r'filename="[^"]*"; ', "", response.headers["content-disposition"]
    )
    name = re.sub(r"[\x00-\x1f/\\:]", "_", header.get_filename() or "").lstrip(". ") or "download"
    return name.encode()[-240:].decode(errors="ignore")


def _free_name(wanted: Path, sha256: str) -> Path:
    candidate, copies = wanted, 1
    while candidate.exists() and not (candidate.is_file() and sha256_of(candidate) == sha256):
        copies += 1
        candidate = wanted.with_stem(f"{wanted.stem} ({copies})")
    return candidate
