"""A trend's methods that check its score against labelled passages."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyembed._checks import flag, one_of, seed_number, whole_number
from pyembed._errors import InputError
from pyembed._files import PathLike
from pyembed._parallel import one_blas_thread
from pyembed.results.answers import Answer, about
from pyembed.results.questions import source_of
from pyembed.trend.data import GIVEN, TrendData
from pyembed.trend.engines.given import Given, given_trend
from pyembed.validation.drawing import Passages
from pyembed.validation.sheets import Labels, drawn_ids, read_labels, sheet_path
from pyembed.validation.validating import draw_sheet, forecast_text, validated

_CORRECTED = "labels"  # the measure of a corrected trend


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Answer):
    """The result of `Trend.validate`. It has all that an `Answer` has.

    Attributes
    ----------
    agreement : DataFrame
        Krippendorff's alpha between the coders, and the correlation of the score with their mean
        label, each with its interval and n_passages. It is the same as `table`.
    drift : DataFrame
        Among passages with the same label, how the score differs: its slope for a decade, and
        between the two periods and the two subgroups that differ most clearly.
    passages : DataFrame
        Each labelled passage, starting with those on which score and label disagree most.
    trend : Trend
        The trend that was validated. Its table, methods and report now say so.
    corrected : Trend
        The trend of the labels, which holds however bad the score is.
    """

    _corrected: Any = None

    @property
    def agreement(self) -> pd.DataFrame:
        return self.table

    @property
    def corrected(self) -> Any:
        if self._corrected is None:
            raise InputError(f"There is no corrected trend. {self._facts['not_random']}")
        return self._corrected


@dataclass(frozen=True, eq=False, repr=False)
class Validating(TrendData):
    def sample_passages(
        self,
        n: int,
        path: PathLike,
        *,
        after: Any = None,
        seed: int = 1,
        encoding: str = "utf-8",
        progress: bool = True,
    ) -> pd.DataFrame:
        """Draw passages at random, and write them on a sheet for coders to label.

        Every list, period and subgroup gets the same number. The sheet is shuffled, and shows no
        score, date or other variable.

        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> trend.sample_passages(300, "to_label.xlsx", progress=False).round(2)
           targets     period  n_labels  margin  margin_if_good
        0  targets  1950-1979       100     0.2            0.15
        1  targets  1980-2009       100     0.2            0.14
        2  targets  2010-2039       100     0.2            0.16

        Parameters
        ----------
        n : int
            How many passages.
        path : str or path
            A file that ends in .xlsx, .csv or .tsv. One that holds labels is never replaced.
        after : path, folder or list of those, optional
            The sheets drawn before, labelled or not. The new passages add to theirs, by their seed.
            Without it, the same trend and `seed` always give the same passages.
        encoding : str
            Of those sheets, if they are text files.
        progress : bool
            Whether to say how wide the intervals will be.

        Returns
        -------
        DataFrame
            For each period: n_labels, with any earlier ones; margin, half the width of its interval
            in standard deviations of the labels; and margin_if_good, that for a score which
            correlates with the labels at 0.8.

        See Also
        --------
        validate
        """
        n, file, seed = whole_number(n, "n"), sheet_path(path), seed_number(seed)
        earlier = None if after is None else drawn_ids(after, encoding, file)
        margins = draw_sheet(self._passages(), n, file, earlier, seed)
        if flag(progress, "progress") and sys.stderr is not None:
            print(forecast_text(margins, self.settings["level"]), file=sys.stderr, flush=True)
        return margins

    def validate(
        self,
        sheets: Any,
        *,
        scale: Any = None,
        labelled_by: str | None = None,
        encoding: str = "utf-8",
    ) -> Validation:
        """Compare the score with the labels of `sample_passages`, and correct the trend by them.

        >>> import pandas as pd
        >>> import pyembed as pe
        >>> texts = pe.load_sotu().query("year >= 1950")
        >>> trend = pe.bias_over_time(texts, "work", "women", "men", 30, model="counts")
        >>> margins = trend.sample_passages(300, "sheet.csv", progress=False)
        >>> sheet = pd.read_csv("sheet.csv")
        >>> sheet["label"] = sheet.passage.str.contains("famil|child")  # in place of coders
        >>> validation = trend.validate(sheet, labelled_by="model")
        >>> validation.corrected.table[["period", "estimate", "low", "high"]].round(2)
              period  estimate   low  high
        0  1950-1979      0.02 -0.02  0.05
        1  1980-2009      0.18  0.01  0.36
        2  2010-2039      0.02 -0.05  0.09

        Parameters
        ----------
        sheets : path, folder or DataFrame; or a list of those, or a dict of them by coder
            The sheets as they came back. They may be sorted and partly filled, with a column or a
            file for each coder. A passage's label is the mean of its coders'. If the ids are those
            of the corpus's own column id, the labels get agreement only.
        scale : optional
            The lowest and highest number, as in ``(1, 5)``; the labels in rising order; or a dict
            of each label's number. Words other than yes and no need it.
        labelled_by : {"people", "model"}, optional
            For the table, methods and report.
        encoding : str
            Of sheets that are text files.

        Returns
        -------
        Validation
            Its `agreement`, `drift`, `passages`, `plot` and `corrected` trend.

        See Also
        --------
        sample_passages, as_trend

        References
        ----------
        Angelopoulos, A. N., Duchi, J. C. and Zrnic, T. (2023). PPI++: Efficient prediction-powered
        inference. arXiv 2311.01453.
        """
        who = (
            None if labelled_by is None else one_of(labelled_by, "labelled_by", ("people", "model"))
        )
        return self._validated(self._passages(), read_labels(sheets, scale, encoding), who)

    def _passages(self) -> Passages:
        if self.settings["measure"] == _CORRECTED:
            raise InputError("This trend is corrected already. Use the one that it was made from.")
        return Passages(source_of(self).unadjusted)

    def _validated(self, passages: Passages, labels: Labels, labelled_by: str | None) -> Validation:
        with one_blas_thread():
            tables, facts, scored = validated(passages, labels)
        alpha, r = (
            tables["table"][["estimate", "low", "high"]].replace({np.nan: None}).to_numpy().tolist()
        )
        drift = tables["drift"]
        facts |= {"labelled_by": labelled_by, "alpha": alpha, "correlation": r}
        facts["drifts"] = drift.test[drift.p_value < 1 - self.settings["level"]].tolist()
        facts["is_drift_tested"] = bool(drift.p_value.notna().any())
        # Coders may be people, and get numbers.
        table = labels.table.assign(coder=pd.factorize(labels.table.coder)[0] + 1)
        facts["labels"] = table[["id", "coder", "label"]].to_dict("list")
        facts["unlabelled"] = labels.unlabelled.id.tolist()
        corrected = None
        if scored is not None:
            source, names = source_of(self), list(passages.source.inference.subjects)
            settings = {x: self.settings[x] for x in ("level", "seed")}
            settings |= {"model": GIVEN, "measure": _CORRECTED, "validation": facts}
            settings["scored"] = self._measure.title
            adjusted = None if source is passages.source else source.cells
            given = Given(scored, names, {name: [name] for name in names})
            corrected = type(self)(**given_trend(passages.source.cells, given, settings, adjusted))
        return Validation(
            tables, about(self, validation=facts), "validate", {}, facts, None, corrected
        )
