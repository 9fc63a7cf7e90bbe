"""The data files of Stata, SPSS and R. A labelled value is read as its label."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pyembed._errors import InputError
from pyembed._extras import require
from pyembed._unpacking import open_bytes


def stata_table(path: Path) -> pd.DataFrame:
    return _table(path, "Stata", pd.read_stata)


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
    return pd.DataFrame(plain)


def _numbers(values: Any) -> Any:
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def _dates(days: Any, attributes: Mapping[str, Any]) -> Any:
    return np.floor(_numbers(days)).astype("M8[D]").astype("M8[s]")


def _times(seconds: Any, attributes: Mapping[str, Any]) -> Any:
    zone = str(next(iter(attributes.get("tzone", ())), "")) or "UTC"
    moments = pd.Series(np.floor(_numbers(seconds)).astype("M8[s]"))
    return moments.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None).to_numpy()


def _labelled(values: Any, attributes: Mapping[str, Any]) -> Any:
    labels = attributes.get("labels")
    names = (
        {}
        if labels is None
        else dict(
            zip(labels.values.tolist(), labels.coords[labels.dims[0]].values.tolist(), strict=True)
        )
    )
    return np.array([names.get(value, value) for value in np.ma.asarray(values).tolist()], object)


def _quanteda(texts: Any, attributes: Mapping[str, Any]) -> pd.DataFrame:
    variables = attributes["docvars"].drop(columns=["docid_", "segid_"], errors="ignore")
    return pd.DataFrame(
        variables.rename(columns={"docname_": "doc_id"}).assign(text=np.asarray(texts))
    )
