"""Writes a BERT's safetensors weights as an int8 ONNX graph, with no need of torch.

The word vectors, four fifths of the weights, go into a file of their own. It is mapped, so that
only the words in use take memory.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

_INNER_LAYER = 8
_ROWS_AT_ONCE = 10_000


def write_encoder(weights: Path, config: Path, into: Path) -> None:
    shape = json.loads(config.read_text())
    with safe_open(weights, framework="numpy") as tensors:
        _write_words(tensors, into)
        onnx.save(_Bert(tensors, shape).model(), into / "layers.onnx")


def _quantised(rows: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Each row as bytes, and the factor that restores it."""
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-8) / np.float32(127)
    return np.round(rows / scales[:, None]).astype(np.int8), scales


def _write_words(tensors: Any, into: Path) -> None:
    table = tensors.get_slice("embeddings.word_embeddings.weight")
    count, width = table.get_shape()
    words = np.empty(count, dtype=[("scale", np.float32), ("bytes", np.int8, width)])
    for start in range(0, count, _ROWS_AT_ONCE):
        rows = slice(start, min(start + _ROWS_AT_ONCE, count))
        words["bytes"][rows], words["scale"][rows] = _quantised(table[rows])
    np.save(into / "words.npy", words)


class _Bert:
    """From one text's word vectors to two layers' means over the tokens, in fused operators."""

    def __init__(self, tensors: Any, shape: dict[str, int]) -> None:
        self._tensor = tensors.get_tensor
        self._shape = shape
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def model(self) -> onnx.ModelProto:
        places = self._tensor("embeddings.position_embeddings.weight")
        places = places + self._tensor("embeddings.token_type_embeddings.weight")[0]
        placed = self._node("Gather", self._constant(places), "places")
        hidden = self._add_and_normalise("words", placed, "embeddings")
        states = [hidden]
        for number in range(self._shape["num_hidden_layers"]):
            states.append(self._layer(states[-1], f"encoder.layer.{number}"))
        kept = self._node("Concat", states[-1], states[_INNER_LAYER], axis=0)
        means = self._node("ReduceMean", kept, axes=[1], keepdims=0)

        width, value = self._shape["hidden_size"], helper.make_tensor_value_info
        inputs = [
            value("words", TensorProto.FLOAT, [1, "tokens", width]),
            value("places", TensorProto.INT64, [1, "tokens"]),
        ]
        outputs = [value(means, TensorProto.FLOAT, [2, width])]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=9)

    def _layer(self, hidden: str, name: str) -> str:
        heads = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        attended = self._fused(
            "MultiHeadAttention",
            *(self._dense(hidden, head) for head in heads),
            num_heads=self._shape["num_attention_heads"],
        )
        attended = self._dense(attended, f"{name}.attention.output.dense")
        hidden = self._add_and_normalise(attended, hidden, f"{name}.attention.output")
        wide = self._fused("Gelu", self._dense(hidden, f"{name}.intermediate.dense"))
        narrow = self._dense(wide, f"{name}.output.dense")
        return self._add_and_normalise(narrow, hidden, f"{name}.output")

    def _dense(self, value: str, name: str) -> str:
        weights, scales = _quantised(self._tensor(f"{name}.weight"))
        given = self._constant(weights.T), self._constant(scales)
        bias = self._constant(self._tensor(f"{name}.bias"))
        return self._fused("DynamicQuantizeMatMul", value, *given, "", bias)

    def _add_and_normalise(self, value: str, other: str, name: str) -> str:
        norm = (self._tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        epsilon = self._shape["layer_norm_eps"]
        return self._fused(
            "SkipLayerNormalization", value, other, *map(self._constant, norm), epsilon=epsilon
        )

    def _fused(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self._node(operator, *inputs, domain="com.microsoft", **attributes)

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return self._constants[-1].name
