"""Downloads the weights and builds the encoder, in a child process because it needs 1 GB."""

import fcntl
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

from supervisor_router.encoder.graph import write_encoder

_FILES = ("model.safetensors", "config.json", "sentencepiece.bpe.model")


def build(model: str, folder: Path) -> None:
    """`folder` appears whole or not at all, however many processes ask for it."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if folder.exists():
            return
        weights, config, pieces = _files_of(model)
        # A build that was cut off has left its draft, which the next one writes over.
        (draft := folder.parent / f"{folder.name}.draft").mkdir(exist_ok=True)
        write_encoder(weights, config, draft)
        shutil.copyfile(pieces, draft / "pieces.model")
        for file in draft.iterdir():  # otherwise a power cut could leave empty files
            with file.open("rb") as written:
                os.fsync(written.fileno())
        draft.rename(folder)


def _files_of(model: str) -> list[Path]:
    if Path(model).is_dir():
        return [Path(model) / name for name in _FILES]
    with suppress(FileNotFoundError):
        return [Path(hf_hub_download(model, name, local_files_only=True)) for name in _FILES]
    # A download retries for minutes, so check first that the hub answers.
    get_hf_file_metadata(hf_hub_url(model, _FILES[0]), timeout=10)
    return [Path(hf_hub_download(model, name)) for name in _FILES]


if __name__ == "__main__":
    os.nice(19)  # the services are starting meanwhile
    try:
        build(sys.argv[1], Path(sys.argv[2]))
    except Exception as error:  # its text may hold a signed URL
        sys.exit(type(error).__name__)
