"""The data files of Stata, SPSS and R. A labelled value is read as its label."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from dateutil import tz

from pyembed._errors import InputError
from pyembed._extras import require
from pyembed._unpacking import open_bytes
from pyembed.reading.values import CELL


def stata_table(path: Path) -> pd.DataFrame:
    def read(content: io.BytesIO) -> Any:
        # pandas would make categories, which cannot share a label.
        reader: Any = pd.read_stata(content, convert_categoricals=False, iterator=True)
        with reader:
            table, labels = reader.read(), reader.value_labels()
            for name, own in zip(table, reader._lbllist, strict=True):
                if own in labels and table[name].dtype.kind in "iuf":
                    table[name] = _with_labels(table[name].tolist(), labels[own])
        return table

    return _table(path, "Stata", read)


def spss_table(path: Path) -> pd.DataFrame:
    require("pyreadstat")
    import pyreadstat

    return _table(path, "SPSS", lambda x: pyreadstat.read_sav(x, apply_value_formats=True)[0])


def rds_table(path: Path) -> pd.DataFrame:
    require("rdata")
    import rdata

    classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "Date": _dates, "POSIXct": _times}
    classes |= {"haven_labelled": _labelled, "corpus": _quanteda}

    def read(content: io.BytesIO) -> Any:
        parsed = rdata.parser.parse_data(content.getvalue(), extension=".rds")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Missing constructor")  # as for a tibble
            found = rdata.conversion.convert(parsed, classes, default_encoding="utf-8")
        is_texts = isinstance(found, np.ndarray) and found.ndim == 1
        return pd.DataFrame({"text": found}) if is_texts else found

    return _table(path, "RDS", read)


def _table(path: Path, kind: str, read: Callable[[io.BytesIO], Any]) -> pd.DataFrame:
    with open_bytes(path) as stream:
        content = io.BytesIO(stream.read())
    try:
        table = read(content)
    except Exception as error:  # each library has many kinds of its own
        raise InputError(f"{path} cannot be read as {kind} ({error}). Save it again.") from None
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"{path} holds no data frame. Save the texts and their variables as one.")
    plain = {
        str(name): column.astype(object).where(column.notna(), None).infer_objects()
        for name, column in table.reset_index(drop=True).items()
    }
    # A column in which only some values have a label is typed as a file's cells are.
    mixed = [
        x
        for x, own in plain.items()
        if str in (kinds := set(map(type, own.dropna()))) and kinds & {int, float}
    ]
    return pd.DataFrame(
        plain | {x: plain[x].map(_spelled, na_action="ignore").astype(CELL) for x in mixed}
    )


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
    pairs = (
        ()
        if labels is None
        else zip(labels.values.tolist(), labels.coords[labels.dims[0]].values.tolist(), strict=True)
    )
    return _with_labels(np.ma.asarray(values).tolist(), dict(pairs))


def _quanteda(texts: Any, attributes: Mapping[str, Any]) -> pd.DataFrame:
    variables = attributes["docvars"].drop(columns=["docid_", "segid_"], errors="ignore")
    return pd.DataFrame(
        variables.rename(columns={"docname_": "doc_id"}).assign(text=np.asarray(texts))
    )
