"""From a study, or from dated texts, to bias over time."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pyembed._checks import flag
from pyembed._errors import InputError
from pyembed._files import PathLike
from pyembed.bias.measures import OwnMeasure
from pyembed.bias.question import Request
from pyembed.bias.wordlists import Targets
from pyembed.corpus.convert import CorpusLike, with_columns
from pyembed.results.as_trend import as_trend
from pyembed.results.asking import Asked, engine_of, engines_of_texts, trend_of, with_fit
from pyembed.results.trend import Trend
from pyembed.study.backends.executor import Executor
from pyembed.study.cells import Division, Periods, Variable
from pyembed.study.model import OwnModel
from pyembed.study.ready import Ready, are_embeddings, refuse_training
from pyembed.study.study import Study
from pyembed.vectors.embedding import Embedding


def bias_over_time(
    corpus: Study | Trend | CorpusLike | Mapping[Any, Embedding],
    targets: Targets | None = None,
    a: Iterable[str] | None = None,
    b: Iterable[str] | None = None,
    periods: Periods = None,
    *,
    groups: Mapping[str, Iterable[str]] | None = None,
    by: Variable = None,
    adjust: str | Iterable[str] | None = None,
    model: str | OwnModel | None = None,
    fit: str | None = None,
    measure: str | OwnMeasure = "rnd",
    normalize: bool | None = None,
    interval: str | None = None,
    replicates: int | None = None,
    cluster: Variable = None,
    checks: bool | None = None,
    level: float = 0.95,
    budget: int | None = None,
    epochs: int | None = None,
    equal_budget: bool | None = None,
    common_words: bool | str | None = None,
    seed: int | None = None,
    workers: Any = None,
    cache: PathLike | None = None,
    progress: bool = True,
    step: int | None = None,
    breaks: Sequence[Any] | None = None,
    max_words: int | None = None,
    text: str | None = None,
    time: Any = None,
    **training: Any,
) -> Trend:
    """Measure how far `targets` lean to `a` or `b` in each period. Positive means closer to `a`.

    Given a study, this trains nothing and takes seconds. Given texts, it first calls `train_study`,
    whose arguments and defaults it has for that purpose.

    >>> import pyembed as pe
    >>> texts = pe.load_sotu().query("year >= 1950")
    >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
    >>> trend.table[["period", "estimate", "low", "high"]].round(3)
          period  estimate    low   high
    0  1950-1979    -0.004 -0.074  0.066
    1  1980-2009    -0.025 -0.087  0.038
    2  2010-2039    -0.032 -0.171  0.108

    Parameters
    ----------
    corpus : Study, dated texts, or dict of Embedding by period
        Ready embeddings are scored as they are, and their only `interval` is "words". A corrected
        trend goes to `as_trend`, for other periods, subgroups, clusters or `adjust`.
    periods, step, breaks, by, cluster
        As in `train_study`. With a shared fit they replace the study's own, and train nothing.
        False as `by` or `cluster` means none.
    adjust : str or list of str, optional
        Columns of the corpus, such as genre, whose mix is to be the same in every period. The
        documents of a kind that some period lacks are left out, with a warning.
    targets, a, b, groups, measure, normalize
        As in `measure_bias`.
    model : str or function, optional
        One of `train_study`'s; or "masked" or "counts", which score each use and
        have the options of `score_uses`. A word's score is then the mean of its uses', and the
        intervals are a jackknife over 100 `replicates`, each a share of the documents.
    checks : bool, optional
        As in `train_study`. With a shared fit, False skips them for this trend, which is quicker.
    level : float
        The intervals' confidence level.
    common_words : bool or "within", optional
        True keeps only the words that every period and subgroup has, and "within" those that a
        subgroup has in all its periods. False uses each word wherever it occurs often enough. That
        is the default for the shared fit, which compares each word with itself. Other models have
        True, since with them a change in the list could pass for a change in bias.
    seed : int, optional
        For a study, it decides only the passages and any resampling of words.

    Returns
    -------
    Trend
        Its tables, and methods for slopes, breaks, contrasts, figures and a report.

    See Also
    --------
    train_study, measure_bias, score_uses, robustness

    References
    ----------
    Garg et al. (2018). Word embeddings quantify 100 years of gender and ethnic stereotypes.
    Proceedings of the National Academy of Sciences 115.
    """
    dividing: dict[str, Any] = {
        "periods": periods,
        "step": step,
        "breaks": breaks,
        "by": by,
        "cluster": cluster,
    }
    if isinstance(corpus, Trend):
        if training or any(x is not None for x in (targets, a, b, groups, model)):
            raise InputError("A trend has its own words and scores. Give only how to divide it.")
        return as_trend(
            corpus, adjust=adjust, level=level, seed=corpus.settings["seed"], **dividing
        )
    if targets is None:
        raise InputError("Give `targets`, the words to score.")
    request = Request.of(targets, a, b, groups, measure, normalize)
    asked = Asked.of(request, Division.taken_from(dividing, corpus), common_words, level, adjust)
    progress = flag(progress, "progress")
    options: dict[str, Any] = {
        "model": model,
        "fit": fit,
        "interval": interval,
        "replicates": replicates,
        "checks": checks,
        "budget": budget,
        "epochs": epochs,
        "equal_budget": equal_budget,
        "max_words": max_words,
    }
    if isinstance(corpus, Study):
        is_checked = checks is None or flag(checks, "checks")
        options |= (
            {"checks": None} if not is_checked and corpus.settings.get("fit") == "shared" else {}
        )
        refuse_training(options | {"cache": cache, "text": text, "time": time} | training, True)
        with Executor(workers, None, progress):
            engine = engine_of(corpus.fits, asked)
            return trend_of(engine, asked.level, progress, seed=seed, checks=is_checked)
    if are_embeddings(corpus):
        options |= {"interval": None} if interval == "words" else {}
        refuse_training(options | {"cache": cache, "text": text, "time": time} | training, False)
        return trend_of(engine_of(Ready(corpus), asked), asked.level, progress, interval, seed)
    given = {name: value for name, value in (options | {"seed": seed}).items() if value is not None}
    texts = with_columns(corpus, text, time, progress)
    running = {"workers": workers, "cache": cache, "progress": progress}
    with Executor(workers, cache, progress, callable(model)) as executor:
        (engine,) = engines_of_texts(
            texts, with_fit(given | training, request), [asked], executor, running
        )()
        return trend_of(engine, asked.level, progress)
