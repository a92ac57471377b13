"""GloVe (Pennington, Socher and Manning 2014), trained on a corpus.

With X the co-occurrence matrix, it minimises the sum over non-zero cells of
``f(X_ij) * (w_i . c_j + b_i + d_j - log X_ij) ** 2`` by AdaGrad, where
``f(x) = min(1, x / x_max) ** 0.75``.
"""

import numpy as np
from scipy import sparse

from docsieve.compiled import prefetch, unordered_kernel
from docsieve.features.text.tokens import Tokens
from docsieve.progress import bar
from docsieve.threads import in_threads

_X_MAX = 10.0  # the paper's 100 suits billions of tokens; a research corpus has far fewer
_RATE = 0.05
_GROUPS = 8


def cooccurrences(tokens: Tokens, window: int) -> sparse.csr_array:
    """Symmetric counts within each document; a pair at distance q counts 1 / q."""
    size = len(tokens.vocabulary)
    document = np.repeat(np.arange(len(tokens), dtype=np.int32), np.diff(tokens.offsets))
    total = sparse.csr_array((size, size), dtype=np.float32)
    for distance in range(1, window + 1):
        together = document[distance:] == document[:-distance]
        pairs = (tokens.codes[:-distance][together], tokens.codes[distance:][together])
        weights = np.full(len(pairs[0]), 1 / distance, np.float32)
        total += sparse.csr_array((weights, pairs), shape=(size, size))
    return total + total.T


def train_glove(tokens: Tokens, dimensions: int, window: int, epochs: int, seed: int) -> np.ndarray:
    """Word plus context vector, for each word of the vocabulary."""
    random = np.random.default_rng(seed)
    cells = cooccurrences(tokens, window).tocoo()
    # Words fall into groups. Blocks of cells that share no row group and no column group touch
    # different vectors, so they can train at once with the same outcome in any order.
    size = len(tokens.vocabulary)
    group = (np.arange(size) % _GROUPS).astype(np.uint8)
    place = group.argsort(kind="stable").argsort().astype(np.int32)  # a group lies in one piece
    block = group[cells.row] * _GROUPS + group[cells.col]
    ends = np.bincount(block, minlength=_GROUPS**2).cumsum()
    blocks = []
    for members in np.split(block.argsort(kind="stable"), ends[:-1]):
        chosen = random.permutation(members)
        blocks.append((place[cells.row[chosen]], place[cells.col[chosen]], cells.data[chosen]))

    # For words and for contexts: each one's vector, bias last, and then its squared gradients.
    state = np.ones((2, size, 2, dimensions + 1), np.float32)
    state[:, place, 0] = (random.random((2, size, dimensions + 1), np.float32) - 0.5) / dimensions
    for _ in bar("GloVe", range(epochs)):
        for shift in random.permutation(_GROUPS):
            apart = [blocks[g * _GROUPS + (g + shift) % _GROUPS] for g in range(_GROUPS)]
            list(in_threads(lambda cells: _descend(*state, *cells), apart))
    return state[:, :, 0, :-1].sum(axis=0)[place]


@unordered_kernel
def _descend(
    words: np.ndarray, contexts: np.ndarray, rows: np.ndarray, columns: np.ndarray, x: np.ndarray
) -> None:
    size = words.shape[2] - 1
    for cell in range(len(x)):
        if cell + 1 < len(x):  # cells come in random order, so memory is slower than the sums
            prefetch(words[rows[cell + 1]])
            prefetch(contexts[columns[cell + 1]])
        word, word_squares = words[rows[cell], 0], words[rows[cell], 1]
        context, context_squares = contexts[columns[cell], 0], contexts[columns[cell], 1]
        error = word[size] + context[size] - np.log(x[cell])
        for k in range(size):
            error += word[k] * context[k]
        slope = np.float32(_RATE * min(1.0, x[cell] / _X_MAX) ** 0.75 * error)
        for k in range(size):
            to_word, to_context = slope * context[k], slope * word[k]
            word[k] -= to_word / np.sqrt(word_squares[k])
            context[k] -= to_context / np.sqrt(context_squares[k])
            word_squares[k] += to_word * to_word
            context_squares[k] += to_context * to_context
        word[size] -= slope / np.sqrt(word_squares[size])
        context[size] -= slope / np.sqrt(context_squares[size])
        word_squares[size] += slope * slope
        context_squares[size] += slope * slope
