"""Turns a text into vectors."""

import os
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_MAX_PIECES = 126  # with the two marks, the length that the model was trained on
_START, _END, _UNKNOWN = 0, 2, 3
_REMEMBERED_TEXTS = 10_000


class Encoder:
    """One text at a time: in a batch, int8 scaling would make each depend on its neighbours."""

    def __init__(self, folder: Path) -> None:
        # Otherwise ONNX Runtime sends telemetry as soon as it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        # Imported here so that the service's start doesn't wait for them.
        import onnxruntime
        from sentencepiece import SentencePieceProcessor

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Without it, int8 products overflow on x86 processors that lack VNNI.
        options.add_session_config_entry("session.x64quantprecision", "1")
        self._layers = onnxruntime.InferenceSession(folder / "layers.onnx", options)
        self._words = np.asarray(np.load(folder / "words.npy", mmap_mode="r"))
        self._pieces = SentencePieceProcessor(model_file=str(folder / "pieces.model"))
        self.encode = lru_cache(_REMEMBERED_TEXTS)(self.encode_afresh)

    def encode_afresh(self, text: str) -> NDArray[np.float32]:
        """Two vectors: the model's own, and one from an inner layer, which keeps more detail."""
        # The model's vocabulary is SentencePiece's, moved up by one to make room for padding.
        pieces = [piece + 1 if piece else _UNKNOWN for piece in self._pieces.encode(text)]
        words = self._words[[_START, *pieces[:_MAX_PIECES], _END]]
        inputs = {
            "words": (words["bytes"] * words["scale"][:, None])[None],
            "places": np.arange(len(words))[None],
        }
        return np.array(self._layers.run(None, inputs)[0])
