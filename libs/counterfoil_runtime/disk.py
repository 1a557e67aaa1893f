"""Detects a full disk, so that an error can name its cause."""

import errno
import os
from pathlib import Path

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import Unavailable

DISK_FULL = Text("The server's disk is full.")
NO_ROOM = (errno.ENOSPC, errno.EDQUOT)

# PostgreSQL's log grows by 16 MiB at a time, so it fails before the last byte is taken.
_LEAST_FREE_BYTES = 32 * 1024 * 1024


def is_full(folder: Path | None) -> bool:
    if folder is None or not folder.exists():
        return False
    disk = os.statvfs(folder)
    out_of_inodes = disk.f_files > 0 and disk.f_favail == 0
    return out_of_inodes or disk.f_bavail * disk.f_frsize < _LEAST_FREE_BYTES


def disk_full() -> Unavailable:
    return Unavailable(Text("The server's disk is full. Try again once there is room."))
