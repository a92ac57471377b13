"""A BERT's layers as an ONNX graph, for a model whose publisher offers only its weights."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

INPUT = "word_vectors"
WORD_VECTORS = "embeddings.word_embeddings.weight"
_FUSED = "com.microsoft"  # onnxruntime's own operators


def bert_graph(config: Mapping[str, Any], weight: Callable[[str], np.ndarray]) -> bytes:
    """From one window's word vectors to its last hidden states (Devlin et al. 2019).

    The table of word vectors stays outside, since it is most of a multilingual model.
    """
    graph = _Graph(weight, config["layer_norm_eps"])
    places = weight("embeddings.position_embeddings.weight")
    places = places + weight("embeddings.token_type_embeddings.weight")[0]
    length = graph.node("Shape", INPUT, start=1, end=2)
    own_places = graph.node("Slice", graph.constant(places), graph.constant(np.array([0])), length)
    states = graph.normed_sum(INPUT, own_places, "embeddings")
    heads = {"num_heads": config["num_attention_heads"], "domain": _FUSED}
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        roles = (f"{layer}.attention.self.{role}" for role in ("query", "key", "value"))
        seen = graph.node("MultiHeadAttention", *(graph.linear(states, r) for r in roles), **heads)
        seen = graph.linear(seen, f"{layer}.attention.output.dense")
        states = graph.normed_sum(seen, states, f"{layer}.attention.output")
        wide = graph.node("Gelu", graph.linear(states, f"{layer}.intermediate.dense"))
        narrow = graph.linear(wide, f"{layer}.output.dense")
        states = graph.normed_sum(narrow, states, f"{layer}.output")
    return graph.finished(states, [1, "tokens", config["hidden_size"]])


class _Graph:
    """Each method adds a step, and returns the name of its result."""

    def __init__(self, weight: Callable[[str], np.ndarray], epsilon: float) -> None:
        self._weight, self._epsilon = weight, epsilon
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def constant(self, values: np.ndarray) -> str:
        name = f"constant {len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values, name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"step {len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def linear(self, states: str, part: str) -> str:
        product = self.node("MatMul", states, self.constant(self._weight(f"{part}.weight").T))
        return self.node("Add", product, self.constant(self._weight(f"{part}.bias")))

    def normed_sum(self, first: str, second: str, part: str) -> str:
        line = (self.constant(self._weight(f"{part}.LayerNorm.{n}")) for n in ("weight", "bias"))
        total = self.node("Add", first, second)
        return self.node("LayerNormalization", total, *line, epsilon=self._epsilon)

    def finished(self, output: str, shape: list[Any]) -> bytes:
        first = helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, shape)
        last = helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)
        graph = helper.make_graph(self._nodes, "bert", [first], [last], self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString()
