"""What each engine and each kind of interval did, in a note and for a methods section."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from pyembed._errors import counted, series
from pyembed.trend.data import GIVEN, TrendData, engine_name
from pyembed.trend.variance import VARIANCES

_MODELS = {
    "skipgram": "skip-gram embeddings (Mikolov et al. 2013b)",
    "cbow": "CBOW embeddings (Mikolov et al. 2013a)",
    "glove": "GloVe embeddings (Pennington et al. 2014)",
    "svd": "a singular value decomposition of weighted counts (Levy et al. 2015)",
    "fasttext": "fastText embeddings (Bojanowski et al. 2017)",
    "lstm": "an LSTM language model (Hochreiter and Schmidhuber 1997)",
    "alc": "\u00e0 la carte embeddings (Khodak et al. 2018)",
}


class Wording(NamedTuple):
    """Each completes "intervals from", given the units, the replicates and their pairs."""

    note: str
    methods: str


_INTERVALS = {
    "influence": Wording(
        "the influence of the {units}, in up to {times} shares, and the spread of the seeds",
        "a cluster-robust variance (Bell and McCaffrey 2002). The {units} were dealt into up to "
        "{times} shares, and each share's influence on the estimate was computed. We added the "
        "variance between the seeds",
    ),
    "sandwich": Wording(
        "the influence of the {units}",
        "a cluster-robust variance (Bell and McCaffrey 2002), which adds up the influences of the "
        "{units} on the estimate",
    ),
    "halves": Wording(
        "resampling each period's {units}: {pairs} random splits into halves, with a model of each "
        "half",
        "repeated half-sampling (after McCarthy 1969). Each period's {units} were split in two at "
        "random {pairs} times, and the model was fitted to each half. An estimate is the mean over "
        "those fits, and its variance comes from the differences between the halves",
    ),
    "jackknife": Wording(
        "resampling each period's {units}: a jackknife that leaves out each of up to {times} "
        "shares",
        "a delete-a-group jackknife (Kott 2001). The {units} were dealt into up to {times} shares, "
        "and the estimate was made again without each share",
    ),
    "bootstrap": Wording(
        "resampling each period's {units}: a bootstrap of {times} new models",
        "a bootstrap (Antoniak and Mimno 2018). Each period's {units} were drawn with replacement "
        "{times} times, and the model was fitted again",
    ),
    "seeds": Wording(
        "training again with {times} other seeds, which ignores the choice of texts",
        "fitting each model again with {times} other seeds. They do not reflect the choice of "
        "texts",
    ),
    "words": Wording(
        "resampling the target words, which ignores training and the choice of texts",
        "resampling the target words (Garg et al. 2018). They reflect neither training nor the "
        "choice of texts",
    ),
}


def cluster_names(settings: Mapping[str, Any]) -> str:
    cluster = settings.get("cluster") or []
    return cluster if isinstance(cluster, str) else series(cluster) if cluster else ""


def interval_wording(settings: Mapping[str, Any]) -> Wording:
    cluster, times = cluster_names(settings), settings["replicates"]
    units = (f"documents, grouped by {cluster}", f"documents, clustered by {cluster},")
    return Wording(
        *(
            text.format(units=own if cluster else "documents", times=times, pairs=times // 2)
            for text, own in zip(_INTERVALS[settings["interval"]], units, strict=True)
        )
    )


def on_units(trend: TrendData) -> str:
    """Say what was taken for one unit of evidence without being asked for."""
    settings, units = trend.settings, trend.periods.n_units
    sentences = ""
    if settings.get("cluster_chosen"):
        fewest = counted(units[units > 0].min(), "cluster")
        sentences += f" That grouping was found in the corpus. A period has as few as {fewest}."
    if n_copies := settings.get("n_copies"):
        sentences += (
            f" Copies and near copies ({n_copies:,}) count as one unit with their originals."
        )
    if settings.get("ngrams") and settings.get("cluster"):
        sentences += (
            " N-grams have no documents, so the units are years. An interval shows how much the "
            "years of a period differ, which includes any trend within it. It does not show how "
            "much books or authors differ, and is too narrow if the same ones fill several years."
        )
    elif settings.get("ngrams"):
        sentences += " Each n-gram was taken for independent, so the intervals are too narrow."
    return sentences


def on_weights(settings: Mapping[str, Any]) -> list[str]:
    if length := settings.get("ngrams"):
        return [f"Each document is one {length}-gram in one year, weighted by its count."]
    if not settings.get("weighted"):
        return []
    note = "Each document counts in proportion to its weight."
    if settings.get("per_use") and settings["model"] != "masked":
        note += " What the model knows of the groups was learned without the weights."
    return [note]


def on_validation(settings: Mapping[str, Any]) -> str:
    if (found := settings.get("validation")) is None:
        return "The score was not validated against labelled passages."

    def shown(name: str) -> str:
        value, *bounds = (
            x if x is None else f"{x:z.2f}".replace("-", "\u2212") for x in found[name]
        )
        level = f"{100 * settings['level']:g}% interval"
        return f"{value}" + f", {level} {bounds[0]} to {bounds[1]}" * (bounds[0] is not None)

    who = {"people": "by people", "model": "by a model", None: "(by whom is not stated)"}
    how = "not drawn at random" if found["not_random"] else "drawn at random"
    sentences = (
        f"The score was compared with {counted(found['n_passages'], 'passage')}, {how} and "
        f"labelled {who[found['labelled_by']]}."
    )
    if found["correlation"][0] is not None:
        sentences += f" It correlates with the labels at r = {shown('correlation')}."
    if found["alpha"][0] is not None:
        sentences += f" The coders agree at alpha = {shown('alpha')} (Krippendorff 2004)."
    if drifts := found["drifts"]:
        where = dict.fromkeys(
            "between subgroups" if x == "subgroups" else "over time" for x in drifts
        )
        sentences += f" Its error differs {series(where)}."
    elif found["is_drift_tested"]:
        sentences += " Its error does not clearly differ over time or between subgroups."
    if settings["measure"] != "labels":
        sentences += " These estimates are not corrected by the labels."
    return sentences


class Account:
    """Of embeddings that came ready. The other engines have more to say."""

    # What a list rests on, if `common_words` is off.
    each_periods_words: ClassVar[str] = "in each period the words found there"

    def __init__(self, trend: TrendData) -> None:
        self._trend, self._settings = trend, trend.settings

    def note(self) -> str:
        return "The embeddings came ready trained."

    def methods(self, division: str) -> str:
        return f"We used existing embeddings for {division}."

    def held_fixed(self) -> str:
        """Whether the intervals cover what was estimated from all the periods together."""
        return ""


class _OfTexts(Account):
    def methods(self, division: str) -> str:
        settings, periods = self._settings, self._trend.periods
        split = f", and each period by {settings['by']}" if settings["by"] else ""
        n_documents = settings.get("n_documents", periods.n_documents.sum())
        n_tokens = settings.get("n_tokens", periods.n_tokens.sum())
        return (
            f"We divided {counted(n_documents, 'document')} ({counted(n_tokens, 'token')}) into "
            f"{division}{split}.{self._preprocessing()} {self._estimation()}"
        )

    def _estimation(self) -> str:
        raise NotImplementedError

    def _preprocessing(self) -> str:
        settings = self._settings
        if "lowercase" not in settings:  # a corpus of version 0.1 does not say
            return ""
        steps = ["converted the text to lower case" if settings["lowercase"] else "kept capitals"]
        if settings["tokeniser"]:
            steps.append(f"split it into words with our own function {settings['tokeniser']}")
        if tags := settings.get("pos"):
            steps.append(f"kept only the words tagged {series(tags)}")
        n_stopped, forms = settings["n_stop_words"], settings.get("forms", "words")
        steps.append(f"removed {counted(n_stopped, 'stop word') if n_stopped else 'no stop words'}")
        steps.append(
            "did not stem or lemmatise" if forms == "words" else f"reduced words to {forms}"
        )
        if phrases := settings.get("phrases"):
            steps.append(f"joined {counted(len(phrases), 'phrase')} into single tokens")
        return f" We {series(steps)}."

    def _model(self) -> str:
        settings = self._settings
        model = _MODELS.get(settings["model"], f"a model of our own, {settings['model']},")
        options = [counted(settings["dim"], "dimension")] if "dim" in settings else []
        if "window" in settings and settings.get("matrix") != "documents":
            options.append(f"a window of {counted(settings['window'], 'token')}")
        options.append(f"a minimum word count of {settings['min_count']}")
        return f"{model} with {series(options)}"

    @property
    def _cell(self) -> str:
        return "period and subgroup" if self._settings["by"] else "period"


class _Shared(_OfTexts):
    each_periods_words = (
        "in each period the words found there, with a fixed effect for each word so that a word's "
        "absence does not move its list"
    )

    def note(self) -> str:
        settings = self._settings
        seeds = f", averaged over {settings['n_fits']} seeds" * (settings["n_fits"] > 1)
        sample = f"a sample of {settings['budget']:,} of" if self._is_sampled else "all"
        return (
            f"A shared fit: one {settings['model']} model of {sample} "
            f"{settings['n_tokens_trained']:,} tokens, {counted(settings['dim'], 'dimension')}"
            f"{seeds}. Each word is solved in each {self._cell} against its context vectors."
        )

    @property
    def _is_sampled(self) -> bool:
        return bool(self._settings["budget"] < self._settings["n_tokens_trained"])

    def _estimation(self) -> str:
        settings = self._settings
        reading = f"in {settings['budget'] / settings['n_tokens_trained']:.3g} passes over"
        if self._is_sampled:
            reading = f"on a sample of {settings['budget']:,} tokens drawn evenly from"
        seeds = f" Scores are means over {settings['n_fits']} such fits with different seeds."
        return (
            f"We made one shared fit of {self._model()}, {reading} the whole "
            f"corpus ({counted(settings['n_tokens_trained'], 'token')}). Holding its context "
            "vectors fixed (after Di Carlo et al. 2019), we solved for each word's vector in each "
            f"{self._cell}{', from all its text' * self._is_sampled}, with a correction for the "
            "bias of small samples."
            f"{seeds * (settings['n_fits'] > 1)}"
        )


class _Separate(_OfTexts):
    def note(self) -> str:
        settings, periods = self._settings, self._trend.periods.query("budget > 0")
        amount = "unequal amounts of text"
        if periods.budget.nunique() == 1:
            amount = f"{periods.budget.max():,} tokens"
        if not settings["equal_budget"] and periods.budget.equals(periods.n_tokens):
            amount = "each period's text as it is, so differences in size are not evened out"
        models = f"one {settings['model']} model a period"
        if self._is_averaged:
            models = f"the mean of {settings['replicates']} {settings['model']} models a period"
        if "dim" in settings:
            models += f", {counted(settings['dim'], 'dimension')}"
        if (periods.budget < periods.n_tokens).any():
            amount += ". That is less than one pass, and undertrained models can make a false trend"
        return f"Separate fits: {models}, trained on {amount}."

    @property
    def _is_averaged(self) -> bool:
        return VARIANCES[self._settings["interval"]].averages

    def _estimation(self) -> str:
        sentences = f"For each {self._cell} we made separate fits of {self._model()}."
        if self._settings["equal_budget"]:
            sentences += (
                f" Every model read its text until it had processed "
                f"{self._trend.periods.budget.max():,} tokens, repeating it as needed, so that "
                "larger periods did not receive more training."
            )
        return sentences

    def held_fixed(self) -> str:
        sentence = " The base vectors and the transform are fixed, so their error is not included."
        return sentence if self._settings["model"] == "alc" else ""


class _Uses(_OfTexts):
    def note(self) -> str:
        source = {
            "masked": "{encoder} with the use masked",
            "contextual": "its vector in layer {layer} of {encoder}",
            "counts": "the {window} tokens on each side",
        }[self._settings["model"]].format(**self._settings)
        most = self._settings["max_uses"]
        sampled = f", of which at most {most:,} a word are sampled" if most else ""
        return f"Means over uses{sampled}. Each is scored from {source}."

    def _estimation(self) -> str:
        settings = self._settings
        encoder = "{encoder} (revision {revision}), with up to {characters} characters on each side"
        scoring = {
            "masked": f"We masked each use of a target word and gave it to {encoder}. Its score is "
            "the log odds that a word of one group, rather than of the other, fills the gap.",
            "contextual": f"We gave each use of a target word to {encoder}, and took its vector "
            "from layer {layer}. A group word's vector is the mean over a sample of all its uses.",
            "counts": "For every word, we estimated from all periods the log odds of standing "
            "within {window} tokens of one group rather than of the other. A use of a target word "
            "scores the mean log odds of its own neighbours.",
        }[settings["model"]].format(**settings)
        scoring += " A word's score in a period is the mean over its uses"
        if most := settings["max_uses"]:
            scoring += f", from a weighted sample of up to {most:,} where the corpus has more"
        return f"{scoring}. It had to occur {counted(settings['min_count'], 'time')} there."

    def held_fixed(self) -> str:
        return {
            "masked": " The encoder is held fixed.",
            "contextual": " The groups' vectors are estimated anew each time; the encoder is "
            "fixed.",
            "counts": " The neighbours' log odds are estimated anew each time.",
        }[self._settings["model"]]


class _Given(_OfTexts):
    def note(self) -> str:
        if self._settings["measure"] == "labels":
            return (
                "Means of the labels, estimated from those drawn and from the scores of all "
                "passages."
            )
        return "Means of the scores that were given."

    def _preprocessing(self) -> str:
        return ""

    def _estimation(self) -> str:
        scored = self._settings["scored"]
        if self._settings["measure"] == "labels":
            return (
                f"In each {self._cell} we estimated the mean label of all the passages, by "
                "prediction-powered inference with a tuned weight (Angelopoulos et al. 2023). Each "
                f"passage got the label that its score ({scored.lower()}) predicts, and each "
                "labelled one also its error, divided by its chance of being drawn (Egami et al. "
                "2023)."
            )
        if scored == "uses":
            return (
                f"In each {self._cell} we averaged our own scores of each word's uses, and then "
                "the words, each with a fixed effect."
            )
        return f"In each {self._cell} we took the documents' mean {series(scored)}."

    def held_fixed(self) -> str:
        return " They also cover the choice of the labelled passages." * bool(
            self._settings["measure"] == "labels"
        )


def account_of(trend: TrendData) -> Account:
    kinds = {
        "shared": _Shared,
        "separate": _Separate,
        "uses": _Uses,
        "ready": Account,
        GIVEN: _Given,
    }
    return kinds[engine_name(trend.settings)](trend)
