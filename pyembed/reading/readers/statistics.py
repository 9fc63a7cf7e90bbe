"""The data files of Stata, SPSS and R. A labelled value is read as its label."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from dateutil import tz

from pyembed._errors import InputError
from pyembed._extras import require
from pyembed._unpacking import for_library
from pyembed.reading.values import CELL


def stata_table(path: Path) -> pd.DataFrame:
    with for_library(path, "Stata") as content:
        # pandas would make categories, which cannot share a label.
        reader: Any = pd.read_stata(content, convert_categoricals=False, iterator=True)
        with reader:
            table, labels = reader.read(), reader.value_labels()
    for name, own in zip(table, reader._lbllist, strict=True):
        if own in labels and table[name].dtype.kind in "iuf":
            table[name] = _with_labels(table[name].tolist(), labels[own])
    return _plain(table)


def spss_table(path: Path) -> pd.DataFrame:
    require("pyreadstat")
    import pyreadstat

    with for_library(path, "SPSS") as content:
        return _plain(pyreadstat.read_sav(content, apply_value_formats=True)[0])


def rds_table(path: Path) -> pd.DataFrame:
    require("rdata")
    import rdata

    classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "Date": _dates, "POSIXct": _times}
    classes |= {"haven_labelled": _labelled, "corpus": _quanteda}
    with for_library(path, "RDS") as content, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing constructor")  # as for a tibble
        parsed = rdata.parser.parse_data(content.getvalue(), extension=".rds")
        found = rdata.conversion.convert(parsed, classes, default_encoding="utf-8")
    if isinstance(found, np.ndarray) and found.ndim == 1:
        found = pd.DataFrame({"text": found})
    if not isinstance(found, pd.DataFrame):
        raise InputError(f"{path} holds no data frame. Save the texts and their variables as one.")
    return _plain(found)


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({str(x): _values(own) for x, own in table.reset_index(drop=True).items()})


def _values(column: pd.Series[Any]) -> pd.Series[Any]:
    """A column in which only some values have a label is typed as a file's cells are."""
    column = column.astype(object).where(column.notna(), None)
    if str in (kinds := set(map(type, column))) and kinds & {int, float}:
        return column.map(_spelled, na_action="ignore").astype(CELL)
    return column.infer_objects()


def _spelled(value: Any) -> str:
    return value if isinstance(value, str) else str(value).removesuffix(".0")


def _with_labels(values: list[Any], labels: Mapping[Any, str]) -> Any:
    return pd.array([labels.get(value, value) for value in values], object)


def _numbers(values: Any) -> Any:
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def _dates(days: Any, attributes: Mapping[str, Any]) -> Any:
    return np.floor(_numbers(days)).astype("M8[D]").astype("M8[s]")


def _times(seconds: Any, attributes: Mapping[str, Any]) -> Any:
    # Without a zone, R shows the time of the computer that it runs on.
    zone = str(next(iter(attributes.get("tzone", ())), "")) or tz.gettz()
    moments = pd.Series(np.floor(_numbers(seconds)).astype("M8[s]"))
    return moments.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None).to_numpy()


def _labelled(values: Any, attributes: Mapping[str, Any]) -> Any:
    labels = attributes.get("labels")
    names = {} if labels is None else {code: x for x, code in labels.to_series().items()}
    return _with_labels(np.ma.asarray(values).tolist(), names)


def _quanteda(texts: Any, attributes: Mapping[str, Any]) -> pd.DataFrame:
    variables = attributes["docvars"].drop(columns=["docid_", "segid_"], errors="ignore")
    return pd.DataFrame(
        variables.rename(columns={"docname_": "doc_id"}).assign(text=np.asarray(texts))
    )
