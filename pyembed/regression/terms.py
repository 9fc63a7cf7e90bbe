"""From a regression's variables, or its formula, to its terms."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyembed._checks import strings
from pyembed._errors import InputError, counted, quoted
from pyembed._limits import MAX_LEVELS, MAX_TERMS
from pyembed.bias.formulas import Matrix
from pyembed.corpus.corpus import Corpus
from pyembed.corpus.grouping import crossings
from pyembed.corpus.originals import Integers
from pyembed.corpus.variables import label_of_value
from pyembed.reading.columns import find_column

INTERCEPT = "Intercept"
NEW_TERMS = "new terms"  # in a typed formula's design's attrs
_NAME = re.compile(r"`([^`]+)`|(?<![\w'\"])([^\W\d]\w*)\b(?!\s*(?:\(|=[^=]))")
_BAR = re.compile(r"\|(?![^(]*\))")  # outside brackets


class Formula(NamedTuple):
    variables: list[str]
    fixed: list[str]  # the variables whose every value has an intercept of its own
    # From documents, one for each use, to a column for each term. R gives its own.
    terms: Callable[[Integers], pd.DataFrame]
    text: str = ""  # as it was typed, without the fixed effects


def variables_table(corpus: Corpus) -> pd.DataFrame:
    """An empty cell is missing."""
    table = corpus.table
    if "year" not in table and not np.isnan(corpus.years).all():
        table = table.assign(year=corpus.years)
    return table.rename(columns=str)


def labels_of(column: pd.Series[Any]) -> pd.Series[Any]:
    """As text, with a factor's levels in their order and any others sorted."""
    codes, distinct = pd.factorize(column.astype(object))
    spelled = np.array([label_of_value(value) or None for value in distinct] + [None], object)
    labels = pd.Series(spelled[codes], column.index, object, column.name)
    levels = sorted(set(spelled) - {None})
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = [
            x for x in dict.fromkeys(map(label_of_value, column.cat.categories)) if x in levels
        ]
    return labels.astype(pd.CategoricalDtype(levels))


def formula_of(variables: Any, table: pd.DataFrame, argument: str = "variables") -> Formula:
    if isinstance(variables, Formula):
        return variables
    if isinstance(variables, str) and "~" in variables:
        return _parsed(variables, table, argument)
    typed = strings(variables, "variables")
    if not typed:
        raise InputError("Give a formula, or at least one column of the corpus, as `variables`.")
    names = {name: find_column(list(table), name, "variables", "The corpus") for name in typed}

    def terms(documents: Integers) -> pd.DataFrame:
        found = (x for name, own in names.items() for x in _terms(name, table[own].iloc[documents]))
        return pd.DataFrame({INTERCEPT: np.ones(len(documents)), **dict(found)})

    return Formula(list(names.values()), [], terms)


def _numbers_in(column: pd.Series[Any]) -> pd.Series[Any] | None:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return None
    numbers = pd.to_numeric(labels_of(column).astype(object), errors="coerce").astype(float)
    return numbers if np.isfinite(numbers).all() else None


def is_categorical(column: pd.Series[Any]) -> bool:
    return _numbers_in(column) is None


def check_levels(name: str, column: pd.Series[Any]) -> None:
    labels = labels_of(column)
    if (n := labels.nunique()) < 2:
        raise InputError(
            f"{name!r} does not vary where the words are used. Leave it out of the regression."
        )
    if n > MAX_LEVELS and _numbers_in(column) is None:
        is_text = pd.to_numeric(labels.astype(object), errors="coerce").isna()
        example = labels.iloc[int(is_text.to_numpy().argmax())]
        raise InputError(
            f"{name!r} has {n:,} values, such as {example!r}, but can have {MAX_LEVELS} unless all "
            "are numbers. For speakers, use `cluster`, or a fixed effect after a bar in a formula."
        )


def _terms(name: str, column: pd.Series[Any]) -> Iterator[tuple[str, Matrix]]:
    if (numbers := _numbers_in(column)) is not None:
        yield name, (numbers - numbers.mean()).to_numpy(float)
        return
    labels = labels_of(column)
    first, *others = labels.cat.categories
    for level in others:
        yield f"{name}: {level} against {first}", (labels == level).to_numpy(float)


class _NewTerms(NamedTuple):
    """The same terms for other rows: with the same knots, and the same levels."""

    specification: Any
    like: pd.DataFrame

    def __deepcopy__(self, _: Any) -> _NewTerms:
        return self

    def __call__(self, data: pd.DataFrame) -> Matrix:
        from formulaic.errors import DataMismatchWarning, FormulaicError

        rows = pd.DataFrame(index=range(len(data)))
        for name, like in self.like.items():
            column = data[find_column(list(data), str(name), "data", "The table")].reset_index(
                drop=True
            )
            labels = labels_of(column).astype(object)
            if isinstance(like.dtype, pd.CategoricalDtype):
                own = labels.where(labels.isin(like.cat.categories)).astype(like.dtype)
            else:
                own = (
                    column if column.dtype.kind in "ib" else pd.to_numeric(labels, errors="coerce")
                )
            if (is_wrong := own.isna().to_numpy()).any():
                row = int(is_wrong.argmax())
                raise InputError(
                    f"Row {row + 1:,} of `data` has {column[row]!r} as {name}, which the "
                    "regression does not know."
                )
            rows[name] = own
        try:
            with warnings.catch_warnings(action="error", category=DataMismatchWarning):
                return np.asarray(self.specification.get_model_matrix(rows, context={}), float)
        except (DataMismatchWarning, FormulaicError, ValueError) as error:
            raise InputError(f"`data` lies outside the regression's own: {error}") from None


def _parsed(typed: str, table: pd.DataFrame, argument: str) -> Formula:
    import formulaic

    left, _, right = typed.partition("~")
    own, *rest = _BAR.split(right)
    if left.strip() or len(rest) > 1:
        raise InputError(
            "The word is the outcome, so a formula starts with ~ and has at most one bar, before "
            "the fixed effects: '~ party * year | speaker'."
        )
    fixed = [name.strip(" `") for part in rest for name in part.split("+")]

    def misread(error: Exception) -> InputError:
        cause = str(error).strip().partition("\n")[0]
        return InputError(
            f"The formula {typed!r} cannot be worked out: {cause} The corpus has the variables "
            f"{quoted(table, 30)}."
        )

    try:
        formula = formulaic.Formula(own)
    except (formulaic.errors.FormulaicError, SyntaxError) as error:
        raise misread(error) from None
    # formulaic does not list the variables inside a spline.
    named = {*map(str, formula.required_variables), *map("".join, _NAME.findall(own))}
    variables = [name for name in table if name in named]

    def terms(documents: Integers) -> pd.DataFrame:
        rows = table[variables].iloc[documents].reset_index(drop=True)
        for name, column in list(rows.items()):
            numbers = _numbers_in(column)
            rows[name] = labels_of(column) if numbers is None else numbers
            if column.dtype.kind in "ib":
                rows[name] = column  # so that a term is named 1950, and not 1950.0
        try:
            matrix = formula.get_model_matrix(rows, context={}, na_action="ignore")
        except (formulaic.errors.FormulaicError, TypeError, ValueError) as error:
            raise misread(error) from None
        design = pd.DataFrame(matrix)
        design.attrs[NEW_TERMS] = _NewTerms(matrix.model_spec, rows[:0])
        return design

    columns = [find_column(list(table), name, argument, "The corpus") for name in fixed]
    return Formula(variables, columns, terms, own.strip())


def subgroups_of(variables: pd.DataFrame) -> Integers | None:
    """Where the formula compares speakers, they are no sample of speakers, and so no clusters."""
    labels = [labels_of(x).cat.codes for _, x in variables.select_dtypes(exclude="number").items()]
    return crossings([np.asarray(x, np.int64) for x in labels]) if labels else None


def design_of(formula: Formula, rows: pd.DataFrame, documents: Integers) -> pd.DataFrame:
    """`rows` have the variables of the uses."""
    for name in formula.variables:
        check_levels(name, rows[name])
    design = formula.terms(documents)
    if not 0 < (n_terms := design.shape[1] - (INTERCEPT in design)) <= MAX_TERMS:
        raise InputError(
            f"The formula has {counted(n_terms, 'term')}, but can have 1 to {MAX_TERMS}. Fixed "
            "effects, after a bar, do not count."
        )
    if broken := [name for name, column in design.items() if not np.isfinite(column).all()]:
        raise InputError(f"The term {broken[0]!r} is not a finite number in every document.")
    return design
