"""BERT's layers as an ONNX graph whose matrix products are in 8-bit integers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

INPUT = "embedded"
_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
_OPSET, _IR_VERSION = 17, 8
LARGEST_ACTIVATION, ACTIVATION_ZERO = 127, 128
# Processors without VNNI add two products in 16 bits, which 255 x 63 x 2 cannot overflow.
LARGEST_WEIGHT = 63


def bert_graph(weights: Mapping[str, np.ndarray], config: Mapping[str, Any]) -> bytes:
    """A serialised model from summed token embeddings (texts, tokens, d) to the last layer, of that shape.

    `weights` and `config` are a transformers `BertModel`'s. There is no attention mask, so the texts of a
    batch must have the same number of tokens.
    """
    graph = _Graph(weights, config["layer_norm_eps"])
    hidden = graph.normalize(INPUT, "embeddings.LayerNorm")
    for number in range(config["num_hidden_layers"]):
        hidden = graph.layer(hidden, f"encoder.layer.{number}", config["num_attention_heads"])
    shape = ["texts", "tokens", config["hidden_size"]]
    first, last = (helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in (INPUT, hidden))
    return helper.make_model(
        helper.make_graph(graph.nodes, "bert", [first], [last], graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=_IR_VERSION,
    ).SerializeToString()


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Mapping[str, np.ndarray], epsilon: float) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._weights, self._epsilon = weights, epsilon

    def layer(self, hidden: str, name: str, heads: int) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        biases = np.concatenate([self._weights[f"{part}.bias"] for part in parts])
        projected = self._products(hidden, *parts)
        attended = self._node("MultiHeadAttention", *projected, biases, domain=_RUNTIME, num_heads=heads)
        hidden = self._residual(attended, hidden, f"{name}.attention.output")
        widen = f"{name}.intermediate.dense"
        wide = self._node(
            "BiasGelu", *self._products(hidden, widen), self._weights[f"{widen}.bias"], domain=_RUNTIME
        )
        return self._residual(wide, hidden, f"{name}.output")

    def normalize(self, hidden: str, name: str) -> str:
        scale, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self._node("LayerNormalization", hidden, scale, bias, epsilon=self._epsilon)

    def _residual(self, update: str, hidden: str, name: str) -> str:
        dense = f"{name}.dense"
        update = self._node("Add", *self._products(update, dense), self._weights[f"{dense}.bias"])
        return self.normalize(self._node("Add", update, hidden), f"{name}.LayerNorm")

    def _products(self, hidden: str, *names: str) -> list[str]:
        """`hidden` times each named weight matrix, without its bias.

        Each token is rounded on a scale of its own. One scale for the whole batch, as in published 8-bit
        exports, would make a text's vector depend on the texts beside it.
        """
        peaks = self._node("ReduceMax", self._node("Abs", hidden), axes=[-1])
        step, zero = np.float32(1 / LARGEST_ACTIVATION), np.uint8(ACTIVATION_ZERO)
        rounded = self._node("QuantizeLinear", self._node("Div", hidden, peaks), step, zero)
        products = []
        for name in names:
            matrix = self._weights[f"{name}.weight"]
            steps = np.abs(matrix).max(axis=1) / LARGEST_WEIGHT
            integers = np.rint(matrix / steps[:, None]).astype(np.int8).T
            product = self._node(
                "MatMulIntegerToFloat", rounded, integers, step, steps, zero, domain=_RUNTIME
            )
            products.append(self._node("Mul", product, peaks))
        return products

    def _node(self, operator: str, *inputs: str | np.ndarray | np.number, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, value: np.ndarray | np.number) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
