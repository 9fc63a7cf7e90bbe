"""A table with a score for each use."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pyembed._checks import flag, seed_number, strings
from pyembed._errors import InputError, counted, series, warn
from pyembed._files import PathLike
from pyembed.bias.measures import OwnMeasure
from pyembed.bias.question import Request
from pyembed.bias.wordlists import SPELLING_ADVICE, Targets, word_list
from pyembed.corpus.convert import CorpusLike
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.grouping import Groupings, groupings_of
from pyembed.corpus.originals import Integers
from pyembed.corpus.passages import passage_texts
from pyembed.corpus.variables import Kinds, in_row_order, kinds_of, label_of_value
from pyembed.study.cells import Variable
from pyembed.study.ready import refuse_training
from pyembed.study.shared import SharedFit
from pyembed.study.study import Study
from pyembed.uses.means import means_by_value
from pyembed.uses.models import group_rule, most_uses, scorer_for, warn_of_unscored
from pyembed.uses.sampling import draw_uses
from pyembed.uses.scorer import Scorer, Setting
from pyembed.uses.shared import SharedScorer


def score_uses(
    corpus: CorpusLike | Study,
    targets: Targets,
    a: Iterable[str] | None = None,
    b: Iterable[str] | None = None,
    *,
    model: str | None = None,
    groups: Mapping[str, Iterable[str]] | None = None,
    measure: str | OwnMeasure = "rnd",
    normalize: bool | None = None,
    per: str | Iterable[str] = "use",
    cluster: Variable = None,
    max_uses: float | None = None,
    seed: int = 1,
    workers: int | None = None,
    cache: PathLike | None = None,
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Score each use of the `targets` by how far it leans to `a` or `b`. Positive means `a`.

    >>> texts = ["She sews.", "He sails.", "The mate sews.", "The mate sails."]
    >>> uses = score_uses(texts, ["mate"], ["she"], ["he"], model="counts")
    >>> uses[["word", "score", "passage"]].round(2)
       word  score          passage
    0  mate   0.09   The mate sews.
    1  mate  -0.09  The mate sails.

    Parameters
    ----------
    corpus : Corpus, anything that `as_corpus` takes, or Study
        A study with a shared fit is its own model. A use's score is then what the word's would be,
        to first order, if all its uses had these neighbours.
    targets, a, b, groups, measure, normalize
        As in `measure_bias`. A `measure` needs vectors: a study, "contextual" or "alc".
    model : {"masked", "contextual", "alc", "counts"}
        "masked", the default, hides the use, and gives an encoder's log odds that a word of `a`
        stands there rather than one of `b`. "contextual" measures the encoder's vector of the use,
        and "alc" its a la carte vector. "counts" is the mean, over the use's neighbours, of their
        log odds of standing near `a` rather than `b` in this corpus.
    per : "use", "document", or columns of the corpus
        A row for each use; or for each list and document, with the mean of its uses; or for each
        list and value of a variable, such as "speaker".
    cluster : optional
        For the errors of a variable's values, as in `train_study`. By default, a study's own.
    max_uses : int, optional
        A word with more uses is sampled with `seed`, evenly over years and documents. By default
        that is 1,000 for the encoders, and there is no limit otherwise. Infinity takes all.
    workers : int, optional
        The cores that an encoder uses, by default all. The numbers are the same with any.
    cache : str or path, optional
        A folder that keeps an encoder's work, so that other groups, periods or measures do not
        repeat it. Without one, that is kept until Python or R ends.
    **options
        For the encoders: `encoder`, a name on the Hugging Face hub or a folder; `revision`;
        `characters` of text on each side (160); `neutral`, sentences with {} for the word, which
        give the baseline; `device`; and `precision`, "float32" or "bfloat16". For "masked" also
        `max_pieces` in a group's word, and for "contextual" the `layer`. For "counts",
        `window`. For "alc", those of `train_alc`.

    Returns
    -------
    DataFrame
        Columns targets, word and score; for an encoder, baseline (the score in neutral sentences);
        weight (how many uses the row stands for); document, token_number (the use's place in
        it), year and any date; the document's variables; and passage. Its ``attrs`` have the
        settings, and the words that were dropped.

        For a variable: targets, the variable, estimate, std_error, low, high (at 95%), p_value,
        shrunk and shrunk_error (the estimate drawn towards the others, by which to rank), n_uses
        and n_documents. Each word is compared with itself.

    See Also
    --------
    bias_over_time, passages, ceat_test

    References
    ----------
    Card et al. (2022). Computational analysis of 140 years of US political speeches reveals more
    positive but increasingly polarized framing of immigration. Proceedings of the National Academy
    of Sciences 119.
    """
    request = Request.of(targets, a, b, groups, measure, normalize)
    variables = strings(per, "per")
    by_use, by_document = variables == ["use"], variables == ["document"]
    cluster = in_row_order(cluster, corpus)
    if cluster is not None and (by_use or by_document):
        raise InputError(
            "Only the values of a variable get errors. Set `per`, or leave out `cluster`."
        )
    if cluster is None and isinstance(corpus, Study) and isinstance(corpus.fits, SharedFit):
        cluster = corpus.fits.division.cluster
    running: dict[str, Any] = {
        "seed": seed,
        "workers": workers,
        "cache": cache,
        "progress": progress,
    }
    if isinstance(corpus, Study):
        refuse_training({"model": model, "cache": cache, **options}, is_study=True)
        scorer, model = _scorer_of(corpus, max_uses, seed, progress), corpus.settings["model"]
    else:
        model = "masked" if model is None else model
        scorer, request = scorer_for(corpus, request, model, options, max_uses=max_uses, **running)
    corpus, setting = scorer.corpus, scorer.setting
    values = None
    if not (by_use or by_document):
        values = kinds_of(corpus, variables, "per"), groupings_of(corpus, cluster)
    speller, reasons, count_of = group_rule(scorer, request)

    def why_not(term: str) -> str | None:
        return reasons.get(term, scorer.why_not_target(term, count_of(term)))

    question = request.question(speller, why_not, SPELLING_ADVICE)
    scorer.prepare(question, np.zeros(len(corpus), np.int64))
    terms = question.target_words
    drawn = draw_uses(corpus, terms, setting.max_uses, setting.seed)
    scores = np.concatenate([scorer.scores(x)[..., 0] for _, x in scorer.features(drawn)])
    warn_of_unscored(int(np.isnan(scores[:, 0]).sum()), len(scores))
    baselines, tables = scorer.baselines(len(terms)), []
    passages = passage_texts(corpus, drawn.uses) if by_use else None
    for side, group in enumerate(question.sides):
        columns = {"word": np.array(list(map(str, terms)))[drawn.terms], "score": scores[:, side]}
        if baselines is not None:
            columns["baseline"] = baselines[drawn.terms, side, 0]
        own = pd.DataFrame(columns | {"weight": drawn.weights, "document": drawn.documents})
        own["token_number"] = drawn.starts - corpus.offsets[drawn.documents]
        for name, listed in question.targets.items():
            keys = ({"group": group} if request.named else {}) | {"targets": name}
            rows = own[np.isin(drawn.terms, [terms.index(term) for term in listed])]
            rows = _document_means(rows) if by_document else rows
            rows = rows if values is None else _value_means(rows, corpus, *values)
            tables.append(rows.assign(**keys)[[*keys, *rows]])
    table = pd.concat(tables)
    quoted = {} if passages is None else {"passage": passages.iloc[table.index].array}
    table = table.reset_index(drop=True)
    table = with_variables(table, corpus, quoted) if values is None else table
    settings = {"model": model, "measure": request.measure_name, **scorer.settings}
    table.attrs["settings"] = settings | {"max_uses": setting.max_uses, "seed": setting.seed}
    table.attrs["dropped"] = [each._asdict() for each in question.dropped]
    if question.matches:
        table.attrs["matches"] = question.matches
    if values is not None:
        table.attrs["asked"] = _asked(request, table.attrs["settings"], options, *values, scorer)
    return table


def _value_means(
    uses: pd.DataFrame, corpus: Corpus, kinds: Kinds, clusters: Groupings
) -> pd.DataFrame:
    if corpus.weights is not None:
        uses = uses.assign(weight=uses.weight * corpus.weights[uses.document]).query("weight > 0")
    uses = uses.dropna(subset="score")
    is_known = kinds.numbers[uses.document] >= 0
    if not is_known.any():
        raise InputError(
            f"{series(kinds.variables)} is empty wherever the words are used. Choose another `per`."
        )
    if not is_known.all():
        warn(
            f"{counted((~is_known).sum(), 'use')} of {len(uses):,} have no value of "
            f"{series(kinds.variables)}, and are left out."
        )
    means = means_by_value(uses[is_known], kinds.numbers, clusters.units)
    firsts = np.unique(kinds.numbers, return_index=True)[1][-len(kinds.labels) :][means.index]
    labels = corpus.metadata[kinds.variables].iloc[firsts].map(label_of_value).set_axis(means.index)
    return labels.rename(
        columns={x: f"{x}_of_document" for x in [*means, "targets", "group"]}
    ).join(means)


def _asked(
    request: Request,
    settings: dict[str, Any],
    options: dict[str, Any],
    kinds: Kinds,
    clusters: Groupings,
    scorer: Scorer,
) -> str:
    """What an archive needs to make the table again."""
    lists = {name: word_list(x, name) for name, x in {**request.targets, **request.groups}.items()}
    groups = {name: lists.pop(name) for name in request.groups}
    arguments: dict[str, Any] = {
        "targets": lists,
        **({"groups": groups} if request.named else groups),
    }
    if request.measure.has_vectors:
        arguments |= {"measure": request.measure_name, "normalize": request.normalize}
    arguments |= {
        "per": kinds.variables,
        "max_uses": settings["max_uses"] or math.inf,
        "seed": settings["seed"],
    }
    names = np.ravel(clusters.settings["cluster"] or []).tolist()
    arguments["cluster"] = names or (None if "n_copies" in clusters.settings else False)
    if not isinstance(scorer, SharedScorer):
        arguments |= {"model": settings["model"], **options}
    facts = {
        "variable": series(kinds.variables),
        "corpus_checksum": scorer.corpus.digest,
    }
    return json.dumps(
        {"question": "score_uses", "arguments": arguments, "facts": facts}, default=lambda _: "own"
    )


def _scorer_of(study: Study, max_uses: Any, seed: Any, progress: Any) -> Scorer:
    if not isinstance(fits := study.fits, SharedFit):
        raise InputError(
            "Separate fits cannot score single uses. Give the texts, or a study with a shared fit."
        )
    corpus, most = fits.require_corpus("Scoring uses"), most_uses(max_uses, None)
    return SharedScorer(
        Setting(corpus, most, seed_number(seed), None, None, flag(progress, "progress")), fits
    )


def _document_means(uses: pd.DataFrame) -> pd.DataFrame:
    uses = uses.dropna(subset="score")
    values = uses.filter(["score", "baseline"])
    weights = uses.groupby("document").weight.agg(weight="sum", n_uses="size")
    sums = values.mul(uses.weight, axis="index").groupby(uses.document).sum(min_count=1)
    means = sums.div(weights.weight, axis="index").join(weights).reset_index()
    return means[[*values, *weights, "document"]]


def with_variables(table: pd.DataFrame, corpus: Corpus, last: Mapping[str, Any]) -> pd.DataFrame:
    """Add the documents' own columns. One whose name is taken gets another."""
    documents: Integers = table.document.to_numpy()
    years, own = corpus.years[documents], corpus.table.iloc[documents].reset_index(drop=True)
    table = table.assign(year=years if np.isnan(years).any() else years.astype(np.int64))
    if corpus.days is not None:
        table["date"] = corpus.dates[documents]
    for name in ("year", "date"):
        if name in own and name in table and _say_the_same(own[name], table[name]):
            del own[name]
    own = own.rename(columns={x: f"{x}_of_document" for x in [*table, *last]})
    return pd.concat([table, own], axis="columns").assign(**last)


def _say_the_same(one: pd.Series[Any], other: pd.Series[Any]) -> bool:
    return bool(((one.astype(str) == other.astype(str)) | (one.isna() & other.isna())).all())
