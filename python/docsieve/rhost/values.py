"""Values as they cross between R and Python; ``R/values.R`` is the other end.

Only lists, strings, numbers and arrays cross. reticulate's own conversion of data frames turns a
logical NA into True, and depends on how pandas stores its strings.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from docsieve.messages import worded

TAG = ".docsieve"

_DTYPES = {"logical": "boolean", "integer": "Int64", "double": "float64", "character": "string"}
_R_INTEGER = 2**31 - 1
_EXACT_DOUBLE = 2**53


def from_r(value: Any) -> Any:
    """An argument. R writes 30 as a float, so whole numbers become ints."""
    if isinstance(value, dict) and TAG in value:
        columns = {place: _column_from_r(**column) for place, column in enumerate(value[TAG])}
        table = pd.DataFrame(columns).set_axis(value["names"], axis=1)
        table.attrs = dict(value["attrs"])
        return table
    if isinstance(value, dict):
        return {name: from_r(item) for name, item in value.items()}
    if isinstance(value, list):
        return [from_r(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _column_from_r(
    kind: str, values: list[Any], levels: Any = None, ordered: bool = False, zone: str = "UTC"
) -> pd.Series:
    if kind == "factor":
        codes = np.array([(code or 0) - 1 for code in values], int)
        return pd.Series(pd.Categorical.from_codes(codes, levels, ordered))
    if kind in ("date", "time"):
        scale = 1e6 * (86_400 if kind == "date" else 1)
        moments = pd.Series(np.round(np.array(values, float) * scale).astype("datetime64[us]"))
        if kind == "date":
            return moments.dt.date.astype(object).where(moments.notna(), None)
        return moments.dt.tz_localize("UTC").dt.tz_convert(zone)
    if kind == "integer64":
        kind, values = "integer", [value and int(value) for value in values]
    return pd.Series(values, dtype=_DTYPES[kind])


def to_r(value: Any) -> Any:
    """A result. What has no plain form, such as a `Project`, stays the Python object.

    A table's ``attrs`` become attributes of the data frame.
    """
    if isinstance(value, pd.Series):
        value = value.reset_index()
    if isinstance(value, pd.DataFrame):
        columns = [_column_to_r(column) for _, column in value.items()]
        names = [str(name) for name in value.columns]
        attrs = {str(name): _attribute_to_r(item) for name, item in value.attrs.items()}
        return {TAG: columns, "names": names, "n": len(value), "attrs": attrs}
    if isinstance(value, Mapping) or hasattr(value, "_asdict"):
        items = value if isinstance(value, Mapping) else value._asdict()
        return {str(name): to_r(item) for name, item in items.items()}
    if isinstance(value, list | tuple):
        return [to_r(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and abs(value) > _R_INTEGER:
        return float(value)
    return _text(value) if isinstance(value, str | PurePath) else value


def _attribute_to_r(value: Any) -> Any:
    """Equally long rows of numbers become a matrix."""
    with suppress(ValueError):  # the rows differ in length
        if isinstance(value, list) and (rows := np.array(value)).ndim == 2:
            return rows.astype(float) if rows.dtype.kind in "if" else to_r(value)
    return to_r(value)


def _column_to_r(column: pd.Series) -> dict[str, Any]:
    present = column.dropna()
    about: dict[str, Any] = {"present": column.notna().to_numpy(bool)}
    if isinstance(column.dtype, pd.CategoricalDtype):
        about |= {"levels": list(map(_text, column.cat.categories)), "ordered": column.cat.ordered}
        return about | {"kind": "factor", "values": present.cat.codes.to_numpy(float) + 1}
    inferred = pd.api.types.infer_dtype(present)
    if inferred == "integer":
        largest = max(map(abs, present.tolist()), default=0)
        if largest > _EXACT_DOUBLE:  # R's numbers would lose digits
            inferred = "string"
        elif largest > _R_INTEGER:
            inferred = "floating"
    match inferred:
        case "boolean":
            return about | {"kind": "logical", "values": present.to_numpy(float)}
        case "integer":
            return about | {"kind": "integer", "values": present.to_numpy(float)}
        case "floating" | "mixed-integer-float" | "decimal":
            return about | {"kind": "double", "values": present.to_numpy(float)}
        case "date" | "datetime" | "datetime64" if zone := _zone(present):
            moments = pd.to_datetime(present, utc=True).dt.tz_localize(None)
            seconds = moments.to_numpy("datetime64[us]").astype(np.int64) / 1e6
            if inferred == "date":
                return about | {"kind": "date", "values": seconds / 86_400}
            return about | {"kind": "time", "values": seconds, "zone": zone}
    if len(present) and all(isinstance(v, list | dict | np.ndarray) for v in present):
        return about | {"kind": "list", "values": [to_r(item) for item in present]}
    return about | {"kind": "character", "values": list(map(_text, present))}


def _zone(moments: pd.Series) -> str | None:
    """The name of their one zone. Times with mere offsets, or in several zones, have none, and
    cross as text, since in any other zone some would fall on another day."""
    some = moments if moments.dtype == object else moments.head(1)
    names = {str(getattr(moment, "tzinfo", None) or "UTC") for moment in some}
    names = names or {str(getattr(moments.dtype, "tz", "UTC"))}
    name = names.pop()
    return name if not names and re.fullmatch(r"[A-Za-z][\w/+-]*", name) else None


def _text(value: object) -> str:
    return str(worded(value)).replace("\0", " ")  # an R string cannot hold it
