"""From a trend to a sheet of passages, and from their labels to a validation."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from pyembed._errors import InputError, counted, listing, warn
from pyembed._files import PathLike
from pyembed.bias.intervals import Interval
from pyembed.corpus.occurrences import Uses
from pyembed.corpus.passages import passage_texts
from pyembed.corpus.variables import label_of_value
from pyembed.corpus.weights import relative_weights
from pyembed.reading.columns import same_name
from pyembed.study.periods import period_name
from pyembed.trend.engines.uses_source import ScoredUses
from pyembed.trend.ledger import Ledger
from pyembed.trend.questions.linear import NUMBERS, rows_of
from pyembed.trend.scores import Integers
from pyembed.uses.sampling import Drawn
from pyembed.validation import score
from pyembed.validation.agreement import krippendorff_alpha
from pyembed.validation.correction import corrected
from pyembed.validation.drawing import ID, MOST_PASSAGES, Passages
from pyembed.validation.sheets import Labels, write_sheet

FEWEST_LABELS = 5  # to draw from a stratum
_GOOD = 0.8  # a correlation, for the forecast
_SELECTIVE = 1e-4  # a p-value


class Validated(NamedTuple):
    tables: dict[str, pd.DataFrame]
    facts: dict[str, Any]
    scored: ScoredUses | None  # on the labels' scale, if they were drawn at random


def draw_sheet(
    passages: Passages, n: int, path: PathLike, earlier: pd.DataFrame | None, seed: int
) -> pd.DataFrame:
    """`earlier` has the id and where of the passages drawn before. Return the margins to expect."""
    first = 0
    if earlier is not None:
        places, seed = passages.places_of(earlier)
        first = int(places.max()) + 1
    if n > (n_left := min(len(passages), MOST_PASSAGES) - first):
        raise InputError(f"`n` is {n:,}, but there are {counted(n_left, 'passage')} to draw from.")
    if first + n < (fewest := int(np.minimum(np.bincount(passages.strata), FEWEST_LABELS).sum())):
        raise InputError(
            f"Each list needs {FEWEST_LABELS} labels in each period and subgroup, which makes "
            f"{fewest:,}. Raise `n`, or make the trend with wider periods."
        )
    order = passages.order(seed)[: first + n]
    places = first + np.random.default_rng([seed, first]).permutation(n)
    uses = passages.uses.take(order[places])
    sheet = {"id": passages.ids(places, seed), **_quoted(passages, uses)}
    write_sheet(path, pd.DataFrame(sheet))
    return _forecast(passages, order)


def _quoted(passages: Passages, uses: Ledger) -> dict[str, Any]:
    rising, corpus = np.argsort(uses.starts), passages.corpus
    texts = passage_texts(corpus, Uses(uses.starts[rising], uses.ends[rising])).to_numpy()
    is_whole = uses.ends - uses.starts == np.diff(corpus.offsets)[uses.documents]
    words = [
        "" if whole else str(passages.source.words[x])
        for x, whole in zip(uses.words, is_whole, strict=True)
    ]
    return {"word": words, "passage": texts[np.argsort(rising)]}


def _forecast(passages: Passages, drawn: Integers) -> pd.DataFrame:
    """Half the intervals' widths, in standard deviations of the labels, without clusters."""
    inference, strata = passages.source.inference, passages.strata
    n_labels = np.bincount(strata[drawn])
    of_labels = np.bincount(strata, passages.shares**2 / passages.chances(drawn))
    of_scores = np.bincount(strata, passages.shares**2)
    variances = np.array([of_labels, (1 - _GOOD**2) * of_labels + _GOOD**2 * of_scores]).T
    quantile = special.stdtrit(np.maximum(n_labels - 1, 1), (1 + inference.settings["level"]) / 2)
    table = _keys(passages, np.arange(len(n_labels))).assign(n_labels=n_labels)
    table[["margin", "margin_if_good"]] = quantile[:, None] * np.sqrt(variances)
    return table


def forecast_text(margins: pd.DataFrame, level: float) -> str:
    usual, if_good = margins.margin.median(), margins.margin_if_good.median()
    return (
        f"With {counted(margins.n_labels.sum(), 'label')}, a period's {100 * level:g}% interval "
        f"will be about \u00b1{usual:.2f} standard deviations of the labels, and a change's "
        f"\u00b1{usual * math.sqrt(2):.2f}. A score that correlates with them at {_GOOD} would "
        f"make that \u00b1{if_good:.2f} and \u00b1{if_good * math.sqrt(2):.2f}. Clusters can widen "
        "them."
    )


def _keys(passages: Passages, strata: Integers) -> pd.DataFrame:
    subjects, cells = map(np.array, zip(*passages.names, strict=True))
    periods = passages.source.inference.periods.iloc[cells[strata]].reset_index(drop=True)
    return periods.filter(["by"]).assign(targets=subjects[strata], period=periods.period)


def validated(passages: Passages, labels: Labels) -> Validated:
    source, settings = passages.source, passages.source.inference.settings
    means = labels.table.groupby("id").agg(
        label=("label", "mean"), n_labels=("label", "size"), where=("where", "first")
    )
    means, reason = means.reset_index(), ""
    if means.id.str.fullmatch(ID).any() or (documents := _documents(passages, means)) is None:
        places, seed = passages.places_of(pd.concat([means, labels.unlabelled]))
        order = passages.order(seed)
        rows, others = np.split(order[places], [len(means)])
        uses, reason = passages.uses.take(rows), _selective(passages, rows, others)
    else:
        rows, uses = _of_documents(passages, documents, means)
        reason = (
            "The labelled documents were not drawn by `sample_passages`, so their chances are "
            "unknown."
        )
    table = _keys(passages, passages.strata[rows]).assign(
        id=means.id,
        document=uses.documents,
        score=uses.score,
        label=means.label,
        n_labels=means.n_labels,
    )
    level, groupings = settings["level"], source.cells.groupings
    alpha = krippendorff_alpha(
        labels.table.sort_values(["id", "label"]), level, np.random.default_rng(settings["seed"])
    )
    found = Interval(*zip(alpha, score.correlation(table, groupings, level), strict=True))
    agreement = rows_of(
        {}, found, agreement=["between the coders (alpha)", "score with labels (r)"]
    )
    agreement["n_passages"] = [int((means.n_labels > 1).sum()), len(means)]
    tables = {
        "table": agreement.astype(dict.fromkeys(NUMBERS, float)),
        "drift": score.drift(table, source.inference.periods, groupings, level, settings["seed"]),
        "passages": score.disagreements(table.assign(**_quoted(passages, uses))),
    }
    facts = {"n_passages": len(means), "n_unlabelled": len(labels.unlabelled), "not_random": reason}
    if reason:
        warn(f"{reason} There is only their agreement with the score, and no corrected trend.")
        return Validated(tables, facts, None)
    if len(others):
        warn(
            f"{len(others):,} of the {len(places):,} passages have no label. The correction takes "
            "them to be like the rest, as they are if the coders went down the sheet as it was "
            "drawn."
        )
    return Validated(
        tables,
        facts,
        _on_the_labels_scale(passages, order[: places.max() + 1], rows, means.label.to_numpy()),
    )


def _selective(passages: Passages, labelled: Integers, others: Integers) -> str:
    """Coders may skip the passages that are hard, or label only those of one kind."""
    from scipy.stats import mannwhitneyu

    scores = passages.uses.score
    if (
        min(len(labelled), len(others)) < 10
        or mannwhitneyu(scores[labelled], scores[others]).pvalue > _SELECTIVE
    ):
        return ""
    return (
        "The passages without a label have other scores than those with one, so they were not "
        "skipped at random."
    )


def _documents(passages: Passages, labelled: pd.DataFrame) -> Integers | None:
    """The documents that the ids name, if they are those of the corpus's own column id."""
    columns = [column for name, column in passages.corpus.metadata.items() if same_name(name, "id")]
    if not columns:
        return None
    names = columns[0].map(label_of_value).str.lower().reset_index(drop=True)
    own = pd.Series(names.index, names).loc[lambda x: ~x.index.duplicated(keep=False)]
    if not (is_known := labelled.id.isin(own.index)).any():
        return None
    if not is_known.all():
        row = labelled[~is_known].iloc[0]
        raise InputError(
            f"No one document has the id {row.id!r}, in {row['where']}. Correct it, or delete the "
            "row."
        )
    return own[labelled.id].to_numpy(np.int64)


def _of_documents(
    passages: Passages, documents: Integers, labelled: pd.DataFrame
) -> tuple[Integers, Ledger]:
    """Each is its first use, with the mean score of all."""
    uses = passages.uses
    by_document = pd.DataFrame({"row": np.arange(len(passages)), "score": uses.score}).groupby(
        uses.documents
    )
    found = by_document.agg({"row": "first", "score": "mean"}).reindex(documents)
    if (is_lacking := found.row.isna().to_numpy()).any():
        raise InputError(
            f"The trend has no score for the document in {labelled['where'][is_lacking].iloc[0]}, "
            f"one of {is_lacking.sum():,} such. Delete those rows."
        )
    rows = found.row.to_numpy(np.int64)
    return rows, uses.take(rows)._replace(scores=found[["score"]].to_numpy())


def _on_the_labels_scale(
    passages: Passages, drawn: Integers, labelled: Integers, labels: Any
) -> ScoredUses:
    """Each list becomes one word, whose uses keep the weights that they had."""
    found = corrected(
        passages.uses.score,
        passages.shares,
        passages.strata,
        passages.chances(drawn),
        labelled,
        labels,
    )
    if len(lacking := np.unique(passages.strata[np.isnan(found.outcomes)])):
        keys = _keys(passages, lacking)
        names = map(period_name, keys.period, keys.get("by", [None] * len(keys)))
        if len(lacking) == len(passages.names):
            raise InputError("No period has two labels. Have more of the sheet filled in.")
        warn(
            f"There are fewer than two labels in {listing(dict.fromkeys(names), 5)}, and so no "
            "corrected estimate."
        )
    every, subjects = passages.of_lists, list(passages.source.inference.subjects)
    lists = np.array([subjects.index(subject) for subject, _ in passages.every_name])[every.roles]
    weights = every.shares * np.bincount(every.roles)[every.roles]
    weights /= relative_weights(passages.corpus, every.documents)  # the cells bring those again
    # In the corpus's order, and once each where periods overlap.
    rows = np.unique(every.starts * len(subjects) + lists, return_index=True)[1]
    rows = rows[~np.isnan(found.outcomes[every.words[rows]])]
    uses, own = (
        Drawn(every.starts, every.ends, every.documents, lists, weights).take(rows),
        every.words[rows],
    )
    return ScoredUses(
        uses,
        found.outcomes[own, None],
        passages.source.window,
        None,
        found.noise[own],
        found.is_labelled[own],
    )
