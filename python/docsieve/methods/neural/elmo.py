"""ELMo (Peters et al. 2018) in torch, from its published ``options.json`` and HDF5 weights.

The weights keep TensorFlow's layout: matrices act from the right, and an LSTM's gates come in the
order input, candidate, forget, output, with 1 still to be added to the forget gate.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from docsieve.errors import InputError, MissingDependencyError

ENDINGS = ("options.json", "weights.hdf5")

# A character is a byte of UTF-8, or one of these.
_TEXT_START, _TEXT_END, _WORD_START, _WORD_END, _PADDING = range(256, 261)
# ELMo was trained on cased words, with punctuation and English clitics split off.
_WORD = re.compile(r"\w+(?=n't\b)|n't\b|'(?:s|m|d|ll|re|ve)\b|\d+(?:[.,]\d+)+|\w+(?:-\w+)*|\S")
_REMEDY = "Give the folder that holds ELMo's published options.json and weights.hdf5."

State = tuple[Tensor, Tensor]


def reverse(batch: Tensor, lengths: Tensor) -> Tensor:
    """Each padded sequence back to front, with its padding still at the end."""
    positions = torch.arange(batch.shape[1], device=batch.device)
    mirrored = torch.where(
        positions < lengths[:, None], lengths[:, None] - 1 - positions, positions
    )
    return batch.gather(1, mirrored[..., None].expand_as(batch))


def _weights(group: Any, *names: str) -> list[nn.Parameter]:
    return [nn.Parameter(torch.from_numpy(group[name][...]).float()) for name in names]


class _Words(nn.Module):
    """Characters to a word vector: convolutions, max-pooling, highways and a projection."""

    def __init__(self, options: dict[str, Any], file: Any) -> None:
        super().__init__()
        self.activation = {"relu": torch.relu, "tanh": torch.tanh}[options["activation"]]
        (self.characters,) = _weights(file, "char_embed")
        self.filters = nn.ModuleList(
            nn.ParameterList(_weights(file["CNN"], f"W_cnn_{i}", f"b_cnn_{i}"))
            for i in range(len(options["filters"]))
        )
        names = ("W_carry", "b_carry", "W_transform", "b_transform")
        self.highways = nn.ModuleList(
            nn.ParameterList(_weights(file[f"CNN_high_{i}"], *names))
            for i in range(options["n_highway"])
        )
        self.projection, self.bias = _weights(file["CNN_proj"], "W_proj", "b_proj")

    def forward(self, spellings: Tensor) -> Tensor:
        characters = nn.functional.embedding(spellings, self.characters).transpose(1, 2)
        pooled = [
            nn.functional.conv1d(characters, kernel[0].permute(2, 1, 0), bias).amax(2)
            for kernel, bias in self.filters
        ]
        words = self.activation(torch.cat(pooled, 1))
        for gate, gate_bias, transform, bias in self.highways:
            changed = torch.relu(words @ transform + bias)
            share = torch.sigmoid(words @ gate + gate_bias)
            words = share * changed + (1 - share) * words
        return words @ self.projection + self.bias


class _ProjectedLstm(nn.Module):
    """One layer in one direction. torch's own LSTM cannot clip its cell and its projection."""

    def __init__(self, options: dict[str, Any], group: Any) -> None:
        super().__init__()
        self.cell_clip, self.output_clip = options["cell_clip"], options["proj_clip"]
        self.gates, self.bias, self.projection = _weights(group, "W_0", "B", "W_P_0")

    def forward(self, inputs: Tensor, lengths: Tensor, state: State | None) -> tuple[Tensor, State]:
        from_input, from_output = self.gates.split(inputs.shape[2])
        cell, output = state or [inputs.new_zeros(len(inputs), n) for n in self.projection.shape]
        outputs = []
        for step, given in enumerate((inputs @ from_input + self.bias).unbind(1)):
            admit, candidate, forget, emit = (given + output @ from_output).chunk(4, 1)
            new_cell = (forget + 1).sigmoid() * cell + admit.sigmoid() * candidate.tanh()
            new_cell = new_cell.clamp(-self.cell_clip, self.cell_clip)
            new_output = (emit.sigmoid() * new_cell.tanh()) @ self.projection
            new_output = new_output.clamp(-self.output_clip, self.output_clip)
            running = (step < lengths)[:, None]
            cell, output = new_cell.where(running, cell), new_output.where(running, output)
            outputs.append(output)
        return torch.stack(outputs, 1), (cell, output)


class Elmo(nn.Module):
    """A token encoder with ELMo's layers: the word vector, then each biLSTM's output."""

    def __init__(self, folder: str | Path) -> None:
        super().__init__()
        try:
            import h5py
        except ImportError as error:
            raise MissingDependencyError("ELMo needs h5py. Run pip install h5py.") from error
        options_file, weights_file = (_only_file(Path(folder).expanduser(), end) for end in ENDINGS)
        try:
            options = json.loads(options_file.read_bytes())
            lstm = options["lstm"]
            self.word_length = options["char_cnn"]["max_characters_per_token"]
            self.skips = lstm["use_skip_connections"]
            self.shape = (lstm["n_layers"] + 1, 2 * lstm["projection_dim"])
            with h5py.File(weights_file) as file:
                self.words = _Words(options["char_cnn"], file)
                self.lstms = nn.ModuleList(
                    _ProjectedLstm(lstm, file[f"RNN_{way}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"])
                    for way in range(2)
                    for layer in range(lstm["n_layers"])
                )
            fits = self([["a"]]).shape[2:] == self.shape
        except (OSError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"Cannot read ELMo from {folder}: {error}.", _REMEDY) from error
        if not fits:
            raise InputError(f"The two files in {folder} are of different models.", _REMEDY)

    def tokenize(self, texts: list[str], most: int) -> list[list[str]]:
        """Each text's first words. An empty text is one empty word."""
        return [_WORD.findall(text.replace("’", "'"))[:most] or [""] for text in texts]

    def forward(self, texts: Sequence[Sequence[str]]) -> Tensor:
        """Texts by tokens by layers by units. Each text starts from a blank state."""
        return self.run(texts)[0]

    def run(
        self, texts: Sequence[Sequence[str]], states: Sequence[State] | None = None
    ) -> tuple[Tensor, list[State]]:
        """The layers, and the LSTMs' last states, from which further texts could go on."""
        words, lengths = self._embed(texts)
        starts = iter(states or ())
        lstms, ends, directions = iter(self.lstms), [], []
        for backward in (False, True):
            layers = [reverse(words, lengths) if backward else words]
            for depth in range(len(self.lstms) // 2):
                output, end = next(lstms)(layers[-1], lengths, next(starts, None))
                layers.append(output + layers[-1] if depth and self.skips else output)
                ends.append(end)
            in_order = [reverse(layer, lengths) for layer in layers] if backward else layers
            directions.append(torch.stack(in_order, 2))
        return torch.cat(directions, 3)[:, 1:-1], ends

    def _embed(self, texts: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
        """Padded word vectors with the marks of start and end. Each distinct word is run once."""
        room, device = self.word_length - 2, self.words.bias.device
        known: dict[tuple[int, ...], int] = {(_TEXT_START,): 0, (_TEXT_END,): 1}
        rows = [
            [0, *(known.setdefault(tuple(word.encode()[:room]), len(known)) for word in text), 1]
            for text in texts
        ]
        spellings = [
            [_WORD_START, *word, _WORD_END] + [_PADDING] * (room - len(word)) for word in known
        ]
        vectors = self.words(torch.tensor(spellings, device=device))
        padded = nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
        lengths = torch.tensor([len(row) for row in rows], device=device)
        return nn.functional.embedding(padded.to(device), vectors), lengths


def _only_file(folder: Path, ending: str) -> Path:
    files = list(folder.glob(f"*{ending}"))
    if len(files) != 1:
        raise InputError(f"{folder} has {len(files)} files that end in {ending}, not 1.", _REMEDY)
    return files[0]
