"""GloVe, with text2vec's start, loss and stopping rule."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from pyembed._checks import flag, number_in, seed_number, whole_number
from pyembed._errors import InputError, listing
from pyembed._parallel import Run, worker_count
from pyembed.compat.text2vec._named import Names, named, unnamed
from pyembed.compat.text2vec._r_random import RUniform
from pyembed.counts.matrix import Counts, Sparse, check_indices, triangles
from pyembed.models.glove_cells import cells_of_matrix
from pyembed.models.glove_fit import GloveFit, Start
from pyembed.models.settings import GloveSettings

_PARTS = ("w_i", "b_i", "w_j", "b_j")


class Fitted(NamedTuple):
    main: NDArray[np.float32]
    context: NDArray[np.float32]
    biases: NDArray[np.float32]
    cost_history: list[float]


class GlobalVectors:
    """GloVe. `fit_transform` returns the main vectors, and `components` holds the context's.

    `init` may give w_i and w_j (rank by words), b_i and b_j; the rest is drawn as R draws it
    after ``set.seed(seed)``. `shuffle` takes the cells in a new order each epoch.
    `word_vectors_size` and `vocabulary` are text2vec 0.5's spellings.
    """

    def __init__(
        self,
        rank: Any = None,
        x_max: Any = None,
        learning_rate: float = 0.15,
        alpha: float = 0.75,
        *,
        shuffle: bool = False,
        init: Mapping[str, Any] | None = None,
        seed: int = 1,
        word_vectors_size: int | None = None,
        vocabulary: Any = None,
    ) -> None:
        if (rank is None) == (word_vectors_size is None):
            raise InputError("Give `rank`, the length of each vector, once.")
        if x_max is None:
            raise InputError("Give `x_max`, which has no default. 10 suits most corpora.")
        dim = whole_number(word_vectors_size if rank is None else rank, "rank")
        self._settings = GloveSettings(
            dim=dim, x_max=x_max, learning_rate=learning_rate, alpha=alpha
        )
        self._shuffle, self._seed = flag(shuffle, "shuffle"), seed_number(seed)
        self._init = {name: part for name, part in (init or {}).items() if part is not None}
        if unknown := self._init.keys() - set(_PARTS):
            raise InputError(f"`init` holds {listing(unknown)}, but takes only {listing(_PARTS)}.")
        terms = vocabulary.term if isinstance(vocabulary, pd.DataFrame) else vocabulary
        self._terms = None if terms is None else [terms] if isinstance(terms, str) else list(terms)
        self._order_draw: float | None = None  # R sets this, having drawn the start itself
        self._owns_counts = False  # as it does the copy that R makes for it
        self._history: list[float] = []
        self.components: Any = None
        self.bias_i: Any = None
        self.bias_j: Any = None
        self._main: Any = None

    def fit_transform(
        self,
        x: Any,
        n_iter: int = 10,
        convergence_tol: float = -1,
        n_threads: int | None = None,
        progress: bool = True,
    ) -> Any:
        """Train on a tcm and return the main vectors. Any number of threads gives the same ones.

        >>> glove = GlobalVectors(rank=3, x_max=10)
        >>> glove.fit_transform([[0, 2], [0, 0]]).shape
        (2, 3)

        Training stops early once previous loss / current loss - 1 is below `convergence_tol`.

        Returns
        -------
        matrix
            A row for each word, named if the tcm has names.

        See Also
        --------
        get_word_vectors, get_history, create_tcm

        References
        ----------
        Pennington, Socher and Manning (2014). GloVe: Global vectors for word representation.
        Proceedings of EMNLP.
        """
        if isinstance(x, Counts):
            values, words = x.matrix, cast(Names, x.words)
        elif sparse.issparse(x):  # converted later, so that the copy does not outlive its use
            values, words = x, getattr(x, "row_names", None)
        else:
            values, words, _ = unnamed(x, "x")
        words = self._names(words, values.shape[0])
        fitted = self._train(values, n_iter, convergence_tol, n_threads, progress)
        self._main = named(fitted.main.astype(np.float64), words, None)
        self.components = named(fitted.context.T.astype(np.float64), None, words)
        self.bias_i, self.bias_j = fitted.biases.T.astype(np.float64)
        self._history = fitted.cost_history
        return self._main

    def fit(self, x: Any, *args: Any, **options: Any) -> GlobalVectors:
        """Train as `fit_transform` does, with the same arguments.

        >>> GlobalVectors(rank=3, x_max=10).fit([[0, 2], [0, 0]]).components.shape
        (3, 2)

        Returns
        -------
        GlobalVectors
            This model, now trained.

        See Also
        --------
        fit_transform, get_word_vectors
        """
        self.fit_transform(x, *args, **options)
        return self

    def get_history(self) -> dict[str, list[float]]:
        """Show how the loss fell in training.

        >>> glove = GlobalVectors(rank=3, x_max=10).fit([[0, 2], [0, 0]], n_iter=2)
        >>> len(glove.get_history()["cost_history"])
        2

        Returns
        -------
        dict
            Its one entry, cost_history, has the loss of each epoch.

        See Also
        --------
        fit_transform
        """
        return {"cost_history": list(self._history)}

    def get_word_vectors(self) -> Any:
        """Add each word's main vector to its context vector, which is the usual way to use GloVe.

        >>> GlobalVectors(rank=3, x_max=10).fit([[0, 2], [0, 0]]).get_word_vectors().shape
        (2, 3)

        Returns
        -------
        matrix
            A row for each word.

        See Also
        --------
        fit, sim2
        """
        if self._main is None:
            raise InputError("The model has no vectors yet. Call `fit_transform` first.")
        return self._main + self.components.T

    def _names(self, words: Names, n_words: int) -> Names:
        if self._terms is None:
            return words
        if len(self._terms) != n_words or (words is not None and list(words) != self._terms):
            raise InputError("`vocabulary` is not the one that this tcm was counted with.")
        return self._terms

    def _train(
        self, values: Any, n_iter: Any, tolerance: Any, threads: Any, progress: Any
    ) -> Fitted:
        epochs = whole_number(n_iter, "n_iter")
        tolerance = number_in(
            -1 if tolerance == -math.inf else tolerance, "convergence_tol", -math.inf
        )
        threads = 1 if threads is True else threads  # as R takes it
        run = Run(worker_count(threads, "n_threads"), flag(progress, "progress"))
        matrix, uniform = _checked(values), RUniform(self._seed)
        mirrored, starts = any(triangles(matrix)), self._starts(matrix.shape[0], uniform)
        random = np.random.default_rng(int((self._order_draw or uniform(1)[0]) * 2**32))
        arranged = cells_of_matrix(matrix, self._settings, random, run)
        del matrix
        if self._owns_counts:  # emptied, since the callers' references would keep it
            values.resize((0, 0))
            values.prune()
        fit = GloveFit(arranged, self._settings, random, starts, mirrored)
        del starts, arranged

        def is_done(losses: list[float]) -> bool:
            return len(losses) > 1 and losses[-2] < losses[-1] * (1 + tolerance)

        fit.train(epochs, run, is_done, self._shuffle)
        # text2vec divides the loss of both passes by the cells that are stored.
        history = [loss * (1 + mirrored) for loss in fit.loss]
        if history[-1] > 1:
            raise InputError(
                f"The loss is still {history[-1]:.3g}, above 1, in epoch {len(history)}. Lower "
                f"`learning_rate` from {self._settings.learning_rate:g}, or raise `n_iter`."
            )
        return Fitted(*fit.parts(), history)

    def _starts(self, n_words: int, uniform: RUniform) -> list[Start]:
        parts = []
        for name in _PARTS:
            shape = (self._settings.dim, n_words) if name.startswith("w") else (n_words,)
            part = (
                np.asarray(self._init[name], np.float64)
                if name in self._init
                else uniform(math.prod(shape)).reshape(shape, order="F") - 0.5
            )
            if np.atleast_1d(part).shape != shape or not np.isfinite(part).all():
                raise InputError(f"`init`'s {name} must be finite, with the shape {shape}.")
            parts.append(part.T)
        return [Start(*parts[:2]), Start(*parts[2:])]


def _checked(values: Any) -> Sparse:
    matrix = sparse.csr_array(values)
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"GloVe needs a square matrix from `create_tcm`, not one of {matrix.shape}."
        )
    check_indices(matrix)
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    if matrix.nnz and not 0 < matrix.data.min() <= matrix.data.max() < math.inf:
        raise InputError("GloVe needs counts that are finite and not negative.")
    return matrix
