"""The ways to run a sentence encoder: by ONNX without torch, and any model with it."""

import json
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from docsieve.errors import MissingDependencyError
from docsieve.features.vectors import hub
from docsieve.features.vectors.pooling import MEAN, pool, pooling_modes
from docsieve.threads import in_threads

ONNX_FILE = "onnx/model_quantized.onnx"
WORDS_ALONE = 'To run on words alone, use {encoder="none"}.'

_TOKENS_PER_BATCH = 2048


class Runtime(Protocol):
    """Turns texts into token ids, and windows of token ids into vectors."""

    longest: int
    n_bytes: int

    def tokenize(self, texts: list[str], special: bool = False) -> list[list[int]]: ...

    def embed(self, windows: list[list[int]]) -> np.ndarray: ...


class OnnxRuntime:
    """A quantised model under onnxruntime."""

    longest = 512
    weights_file = ONNX_FILE

    def __init__(self, model: str) -> None:
        from tokenizers import Tokenizer

        onnxruntime = _import_onnxruntime()
        weights = hub.model_file(model, self.weights_file, WORDS_ALONE)
        vocabulary = hub.model_file(model, "tokenizer.json", WORDS_ALONE)
        # Xenova's models have no pooling file, and the multilingual default asks for the mean.
        self._modes = pooling_modes(model, WORDS_ALONE) if hub.is_folder(model) else MEAN
        onnxruntime.disable_telemetry_events()  # for Windows' tracing, and if it was loaded first
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it plans memory per input length, and lengths vary
        options.log_severity_level = 4  # its errors are raised, and need not be printed too

        def read() -> None:
            # The calls that switch these off differ between versions; the file format does not.
            whole = json.loads(vocabulary.read_bytes()) | {"truncation": None, "padding": None}
            tokenizer: Any = Tokenizer.from_str(json.dumps(whole))
            # From version 1.0 of tokenizers, only a compiled tokenizer can encode.
            self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
            self._session = onnxruntime.InferenceSession(
                self._graph(model, weights), options, providers=["CPUExecutionProvider"]
            )

        hub.load(model, WORDS_ALONE, read)
        self.n_bytes = weights.stat().st_size
        self._inputs = [given.name for given in self._session.get_inputs()]

    def _graph(self, model: str, weights: Path) -> Path | bytes:
        return weights

    def _feed(self, window: list[int]) -> dict[str, np.ndarray]:
        ids = np.array([window], np.int64)
        feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return {name: feed[name] for name in self._inputs}

    def tokenize(self, texts: list[str], special: bool = False) -> list[list[int]]:
        return [
            list(e.ids) for e in self._tokenizer.encode_batch(texts, add_special_tokens=special)
        ]

    def embed(self, windows: list[list[int]]) -> np.ndarray:
        # One window at a time: quantisation scales a whole batch at once, so in a batch a text's
        # vector would depend on its neighbours, and so on what the cache already held.
        return np.stack(list(in_threads(self._embed_one, windows)))

    def _embed_one(self, window: list[int]) -> np.ndarray:
        return pool(self._session.run(None, self._feed(window))[0][0], self._modes)


class BertRuntime(OnnxRuntime):
    """A BERT from its published weights, under onnxruntime. It gives the vectors of torch."""

    weights_file = "model.safetensors"

    def _graph(self, model: str, weights: Path) -> bytes:
        from safetensors import safe_open

        from docsieve.features.vectors.bert_graph import WORD_VECTORS, bert_graph

        config = json.loads(hub.model_file(model, "config.json", WORDS_ALONE).read_bytes())
        stored = safe_open(weights, "numpy")
        self._word_vectors = stored.get_slice(WORD_VECTORS)
        return bert_graph(config, stored.get_tensor)

    def _feed(self, window: list[int]) -> dict[str, np.ndarray]:
        rows = [self._word_vectors[token : token + 1] for token in window]
        return {self._inputs[0]: np.stack(rows, axis=1)}


class TorchRuntime:
    """Any Hugging Face encoder in float32, pooled as it asks."""

    def __init__(self, model: str) -> None:
        import torch

        self._tokenizer = hub.pretrained("AutoTokenizer", model, WORDS_ALONE)
        self._model = hub.pretrained("AutoModel", model, WORDS_ALONE, dtype=torch.float32)
        self._model.to(hub.best_device()).eval()
        self.longest = int(self._tokenizer.model_max_length)
        self.n_bytes = hub.n_bytes(self._model)
        self._modes = pooling_modes(model, WORDS_ALONE)

    def tokenize(self, texts: list[str], special: bool = False) -> list[list[int]]:
        return self._tokenizer(texts, add_special_tokens=special, verbose=False)["input_ids"]

    def embed(self, windows: list[list[int]]) -> np.ndarray:
        import torch

        vectors = {}
        for rows in hub.length_batches(windows, _TOKENS_PER_BATCH):
            batch = hub.pad([windows[row] for row in rows], self._tokenizer, self._model.device)
            with torch.inference_mode():
                states = self._model(**batch).last_hidden_state.cpu().numpy()
            for row, tokens in zip(rows, states, strict=True):
                vectors[row] = pool(tokens[: len(windows[row])], self._modes)
        return np.stack([vectors[row] for row in range(len(windows))])


def _import_onnxruntime() -> Any:
    try:
        import onnxruntime
    except ImportError as error:
        raise MissingDependencyError(
            f"onnxruntime does not load: {error}.",
            "On Windows it needs Microsoft's Visual C++ Redistributable; otherwise see {doctor()}. "
            + WORDS_ALONE,
        ) from error
    return onnxruntime


def has_onnx(model: str) -> bool:
    """Whether a model is a folder with a quantised file, or from the publisher of such files."""
    return model.startswith("Xenova/") or (Path(model).expanduser() / ONNX_FILE).is_file()
