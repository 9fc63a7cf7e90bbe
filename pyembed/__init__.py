"""Fast word embeddings, and bias over time with intervals."""

from __future__ import annotations

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

__version__ = "0.4.0"

# The one list of public names. Type checkers follow it, and the code below reads it, so that a name
# loads on first use and `pyembed --help` does not wait for numba and pandas. lazy_loader does the
# same, but `pyembed doctor` must run where no other package is installed.
if TYPE_CHECKING:
    from pyembed._doctor import doctor as doctor
    from pyembed._errors import InputError as InputError
    from pyembed._errors import PyembedWarning as PyembedWarning
    from pyembed._errors import UnknownWordError as UnknownWordError
    from pyembed.bias.coherence import suggest_words as suggest_words
    from pyembed.bias.coherence import word_coherence as word_coherence
    from pyembed.bias.debias import debias as debias
    from pyembed.bias.scoring import measure_bias as measure_bias
    from pyembed.bias.scoring import top_words as top_words
    from pyembed.bias.weat import WeatResult as WeatResult
    from pyembed.bias.weat import weat_test as weat_test
    from pyembed.change.alignment import align as align
    from pyembed.change.frequencies import count_by_period as count_by_period
    from pyembed.change.frequencies import plot_counts as plot_counts
    from pyembed.change.matches import match_words as match_words
    from pyembed.change.neighbours import nearest_by_period as nearest_by_period
    from pyembed.change.neighbours import plot_neighbours as plot_neighbours
    from pyembed.change.regression import embedding_regression as embedding_regression
    from pyembed.change.semantic import semantic_change as semantic_change
    from pyembed.change.senses import plot_senses as plot_senses
    from pyembed.change.senses import word_senses as word_senses
    from pyembed.corpus.combining import combine_corpora as combine_corpora
    from pyembed.corpus.convert import as_corpus as as_corpus
    from pyembed.corpus.corpus import Corpus as Corpus
    from pyembed.corpus.passages import passages as passages
    from pyembed.corpus.read import read_corpus as read_corpus
    from pyembed.counts.cooccurrence import count_cooccurrence as count_cooccurrence
    from pyembed.counts.matrix import Counts as Counts
    from pyembed.counts.matrix import as_counts as as_counts
    from pyembed.counts.phrases import find_phrases as find_phrases
    from pyembed.counts.phrases import join_phrases as join_phrases
    from pyembed.counts.phrases import pool_words as pool_words
    from pyembed.counts.weighting import weight_counts as weight_counts
    from pyembed.counts.words import count_by_document as count_by_document
    from pyembed.counts.words import count_words as count_words
    from pyembed.counts.words import one_hot as one_hot
    from pyembed.datasets.eltec import load_eltec as load_eltec
    from pyembed.datasets.pretrained import list_pretrained as list_pretrained
    from pyembed.datasets.pretrained import load_pretrained as load_pretrained
    from pyembed.datasets.sotu import load_sotu as load_sotu
    from pyembed.datasets.words import list_words as list_words
    from pyembed.datasets.words import load_census as load_census
    from pyembed.datasets.words import load_weat as load_weat
    from pyembed.datasets.words import load_words as load_words
    from pyembed.evaluation.analogies import evaluate_analogies as evaluate_analogies
    from pyembed.evaluation.similarity import evaluate_similarity as evaluate_similarity
    from pyembed.explore.documents import document_similarity as document_similarity
    from pyembed.explore.documents import document_vectors as document_vectors
    from pyembed.explore.projection import plot_words as plot_words
    from pyembed.explore.projection import project_words as project_words
    from pyembed.explore.projector import write_projector as write_projector
    from pyembed.models.alc import fit_alc as fit_alc
    from pyembed.models.alc import train_alc as train_alc
    from pyembed.models.fasttext import train_fasttext as train_fasttext
    from pyembed.models.glove import train_glove as train_glove
    from pyembed.models.svd import train_svd as train_svd
    from pyembed.models.word2vec import train_word2vec as train_word2vec
    from pyembed.replication.running import run_replication as run_replication
    from pyembed.replication.writing import write_replication as write_replication
    from pyembed.report.methods import methods_paragraph as methods_paragraph
    from pyembed.report.methods_file import write_methods as write_methods
    from pyembed.report.tables import write_table as write_table
    from pyembed.results.answers import Answer as Answer
    from pyembed.results.as_trend import as_trend as as_trend
    from pyembed.results.bias_over_time import bias_over_time as bias_over_time
    from pyembed.results.bias_regression import Regression as Regression
    from pyembed.results.bias_regression import bias_regression as bias_regression
    from pyembed.results.comparison import Comparison as Comparison
    from pyembed.results.dimensions import Dimensions as Dimensions
    from pyembed.results.dimensions import score_dimensions as score_dimensions
    from pyembed.results.ratings import compare_ratings as compare_ratings
    from pyembed.results.robustness import Robustness as Robustness
    from pyembed.results.robustness import robustness as robustness
    from pyembed.results.storage import read_trend as read_trend
    from pyembed.results.trend import Trend as Trend
    from pyembed.results.validation import Validation as Validation
    from pyembed.study.embeddings import train_periods as train_periods
    from pyembed.study.study import Study as Study
    from pyembed.study.study import read_study as read_study
    from pyembed.study.training import train_study as train_study
    from pyembed.tasks.classifier import Classifier as Classifier
    from pyembed.tasks.classify import compare_embeddings as compare_embeddings
    from pyembed.tasks.classify import train_classifier as train_classifier
    from pyembed.tasks.files import read_model as read_model
    from pyembed.tasks.language import train_language_model as train_language_model
    from pyembed.tasks.language import train_lstm as train_lstm
    from pyembed.tasks.language_model import LanguageModel as LanguageModel
    from pyembed.uses.ceat import ceat_test as ceat_test
    from pyembed.uses.table import score_uses as score_uses
    from pyembed.vectors.convert import as_embedding as as_embedding
    from pyembed.vectors.embedding import Embedding as Embedding
    from pyembed.vectors.histwords import read_histwords as read_histwords
    from pyembed.vectors.read import read_embedding as read_embedding
    from pyembed.vectors.write import write_embedding as write_embedding
    from pyembed.wordlists.lists import read_dictionary as read_dictionary
    from pyembed.wordlists.lists import read_words as read_words

_MODULE_OF = {
    alias.name: node.module
    for node in ast.walk(ast.parse(Path(__file__).read_text("utf-8")))
    if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("pyembed.")
    for alias in node.names
}
if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name in ("neural", "r"):
        return import_module(f"pyembed.{name}")
    if name in _MODULE_OF:
        return getattr(import_module(_MODULE_OF[name]), name)
    raise AttributeError(f"module 'pyembed' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*sorted(_MODULE_OF), "__version__"]
