"""A use's score from a pretrained encoder: with the use masked, or from its vector in context."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from pyembed._errors import InputError
from pyembed._parallel import Advance, progress_bar
from pyembed.bias.intervals import Values, known_mean
from pyembed.bias.question import Question
from pyembed.bias.wordlists import Lists
from pyembed.corpus.originals import Integers
from pyembed.tokenising.language import Rules
from pyembed.uses.opening import open_encoder
from pyembed.uses.options import ENCODER, MULTILINGUAL_ENCODER, ContextualOptions, MaskedOptions
from pyembed.uses.sampling import Drawn, draw_uses
from pyembed.uses.scorer import ALL, Scorer, Setting, Variant
from pyembed.uses.static import measured
from pyembed.uses.windows import LEADS, SIGN, SPACE, Window, require_text, windows_of
from pyembed.wordlists.patterns import Speller, forms_of, has_wildcard, pooled_parts

if TYPE_CHECKING:
    from pyembed.corpus.corpus import Corpus
    from pyembed.uses.options import EncoderOptions

USES_AT_ONCE = 1024
GROUP_USES = 100  # of each of a group's words, whose mean is its vector
_MOST_MASKS = 8  # that a window has room for
_ENOUGH_WHOLE, _MOST_PIECES = 0.75, 3  # the share of a group's words that are one piece
# They say nothing of anyone. Model-labelled.
_NEUTRAL = "This is the {}.", "That is about the {}.", "Here is one {}.", "The word is {}."
_IN_ANY_LANGUAGE = "{}", "{}."


def check_readable(corpus: Corpus, options: EncoderOptions) -> None:
    require_text(corpus)
    language = (corpus.rules or Rules()).language
    if options.encoder == ENCODER and language not in (None, "en"):
        raise InputError(
            f"The corpus's language is {language!r}, but the default encoder knows only English. "
            f"Set `encoder` to one for that language, or to {MULTILINGUAL_ENCODER}."
        )


class _EncoderScorer(Scorer):
    max_uses, n_controls = 1000, 1

    def __init__(self, setting: Setting, options: MaskedOptions | ContextualOptions) -> None:
        super().__init__(setting, options)
        check_readable(self.corpus, options)
        self._characters, self._rules = options.characters, self.corpus.rules or Rules()
        is_english = self._rules.language in (None, "en")
        self._neutral = list(options.neutral or (_NEUTRAL if is_english else _IN_ANY_LANGUAGE))
        self._encoder = open_encoder(options, setting.cache, setting.workers)
        self._written: dict[int, Counter[str]] = defaultdict(Counter)
        self.settings = self._encoder.settings | {"neutral": self._neutral}

    @abstractmethod
    def _read(self, windows: Sequence[Window | None], advance: Advance) -> Any:
        """Return the features of some uses."""

    def _chunks(self, drawn: Drawn) -> Iterator[tuple[Drawn, list[Window | None]]]:
        windows = windows_of(self.corpus, drawn.uses, self._characters)
        return ((x, list(islice(windows, len(x.starts)))) for x in drawn.chunks(USES_AT_ONCE))

    def features(self, drawn: Drawn) -> Iterator[tuple[Drawn, Any]]:
        with progress_bar("Encoding", "uses", self.setting.progress, len(drawn.starts)) as bar:
            for chunk, windows in self._chunks(drawn):
                for term, window in zip(chunk.terms.tolist(), windows, strict=True):
                    self._written[term].update([window.word] if window else [])
                yield chunk, self._read(windows, bar.update)

    def baselines(self, n_terms: int) -> Values:
        """A term stands there as it is most often written, since a stem is no word."""
        spellings = (self._written[term].most_common(1) for term in range(n_terms))
        frames = [sentence.split("{}") for sentence in self._neutral]
        windows = [
            Window(before, own[0][0], after) if own else None
            for own in spellings
            for before, after in frames
        ]
        scores = self.scores(self._read(windows, lambda amount: None))
        return np.asarray(known_mean(scores.reshape(n_terms, len(frames), *scores.shape[1:]), 1))


class MaskedScorer(_EncoderScorer):
    options, measure = MaskedOptions, "masked_odds"

    def __init__(self, setting: Setting, options: MaskedOptions) -> None:
        super().__init__(setting, options)
        self.settings["max_pieces"] = options.max_pieces
        self._usual_lead = SIGN if self._rules.is_unspaced else SPACE

    def speller(self, group_items: Sequence[str]) -> Speller:
        """A group's words need not be in the corpus, and are never reduced to their stems."""
        parts = (part for item in group_items for part in pooled_parts(item) or [item])
        own = {self._rules.spelled(part.strip()) for part in parts if not has_wildcard(part)}
        return Speller([set(self.corpus.words), own], self.corpus.rules)

    def reasons(self, groups: Lists, counts: Mapping[str, int]) -> dict[str, str | None]:
        """Each further piece costs a pass over all the uses. A few long words are not worth it."""
        if self.settings["max_pieces"] is None:
            self.settings["max_pieces"] = 1
            shares = (
                np.mean([bool(self._spellings(x, self._usual_lead)) for x in own])
                for own in groups.values()
                if own
            )
            if any(share < _ENOUGH_WHOLE for share in shares):
                self.settings["max_pieces"] = _MOST_PIECES
        return super().reasons(groups, counts)

    def why_not(self, group_word: str, count: int) -> str | None:
        if has_wildcard(group_word) and not count:
            return "not in the corpus"
        if self._spellings(group_word, self._usual_lead):
            return None
        if not (pieces := self._encoder.pieces_of_word(forms_of(group_word)[0], self._usual_lead)):
            return "the encoder does not know its letters"
        return f"it has {len(pieces)} pieces in the encoder, which is more than `max_pieces`"

    def _spellings(self, term: str, lead: str) -> list[tuple[int, ...]]:
        """Each form's pieces, as typed and with a capital.

        After the usual lead, one that takes more than the other is not worth a pass over the uses.
        Other leads are rare, so there a form counts however it is cut.
        """
        found = []
        for form in (form.replace("_", " ") for form in forms_of(term)):
            cased = form, form[:1].upper() + form[1:]
            usual = (self._encoder.pieces_of_word(x, self._usual_lead) for x in cased)
            known = [pieces for pieces in usual if 0 < len(pieces) <= self.settings["max_pieces"]]
            if lead == self._usual_lead:
                found += [pieces for pieces in known if len(pieces) == min(map(len, known))]
            elif known:
                others = (self._encoder.pieces_of_word(x, lead) for x in cased)
                found += [pieces for pieces in others if 0 < len(pieces) <= _MOST_MASKS]
        return found

    def prepare(self, question: Question, shares: Integers) -> None:
        super().prepare(question, shares)
        spellings = [
            {(lead, pieces) for lead in LEADS for pieces in self._spellings(word, lead)}
            for word in question.group_words
        ]
        self._candidates = sorted(set().union(*spellings))
        self._places = [{self._candidates.index(x) for x in own} for own in spellings]

    def _read(self, windows: Sequence[Window | None], advance: Advance) -> Values:
        """Use, candidate -> log probability. Each lead and length takes a pass of its own."""
        uses = self._encoder.pieces(windows)
        found = np.full((len(uses), len(self._candidates)), -np.inf)
        found[[use is None for use in uses]] = np.nan
        advance(windows.count(None))
        for lead in LEADS:
            rows = [at for at, x in enumerate(windows) if x and x.lead == lead]
            passes = defaultdict(list)
            for column, (own_lead, pieces) in enumerate(self._candidates):
                if rows and own_lead == lead:
                    passes[len(pieces)].append(column)
            in_uses = _in_parts(advance, len(passes))
            for columns in passes.values():
                words = [self._candidates[column][1] for column in columns]
                chances = self._encoder.log_chances([uses[at] for at in rows], words, in_uses)
                found[np.ix_(rows, columns)] = chances
        return found

    def scores(self, features: Values, variant: Variant = ALL) -> Values:
        def log_chance(words: list[int]) -> Any:
            columns = sorted({place for word in words for place in self._places[word]})
            if not columns:
                return np.full(len(features), np.nan)
            return special.logsumexp(features[:, columns], axis=1)

        return self._by_side(variant, lambda own, other: log_chance(own) - log_chance(other))


class ContextualScorer(_EncoderScorer):
    options, learns_groups = ContextualOptions, True

    def prepare(self, question: Question, shares: Integers) -> None:
        super().prepare(question, shares)
        most = min(GROUP_USES, self.setting.max_uses or GROUP_USES)
        drawn = draw_uses(self.corpus, question.group_words, most, self.setting.seed)
        shape = shares.max() + 1, len(question.group_words)
        self._sums, self._weights = np.zeros((*shape, self._encoder.dim)), np.zeros(shape)
        label = "Encoding the groups"
        with progress_bar(label, "uses", self.setting.progress, len(drawn.starts)) as bar:
            for chunk, windows in self._chunks(drawn):
                vectors = self._encoder.vectors(self._encoder.pieces(windows), bar.update)
                is_known = ~np.isnan(vectors[:, 0])
                own = chunk.take(is_known)
                at = shares[own.documents], own.terms
                np.add.at(self._sums, at, own.weights[:, None] * vectors[is_known])
                np.add.at(self._weights, at, own.weights)

    def _read(self, windows: Sequence[Window | None], advance: Advance) -> Any:
        vectors = self._encoder.vectors(self._encoder.pieces(windows), advance)
        is_known = ~np.isnan(vectors[:, 0])
        return is_known, self.question.prepared(vectors[is_known])

    def scores(self, features: Any, variant: Variant = ALL) -> Values:
        is_kept = np.arange(len(self._sums)) != variant.share
        sums, weights = (part[is_kept].sum(axis=0) for part in (self._sums, self._weights))
        groups = {
            word: total / weight
            for word, total, weight in zip(self.question.group_words, sums, weights, strict=True)
            if weight and word != variant.word
        }
        return measured(self.question, features, groups)


def _in_parts(advance: Advance, n_parts: int) -> Advance:
    """For work that passes over the same uses several times."""
    done = 0

    def in_uses(amount: int) -> None:
        nonlocal done
        advance((done + amount) // n_parts - done // n_parts)
        done += amount

    return in_uses
