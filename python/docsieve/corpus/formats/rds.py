"""R data frames saved with ``saveRDS``, through rdata. No R is needed, and no R code runs."""

import warnings
from collections.abc import Iterator
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from docsieve.corpus.columns import distinct_names, narrowed
from docsieve.corpus.files import File, decompress
from docsieve.errors import InputError

_PACKED = {b"\x1f\x8b": ".gz", b"BZ": ".bz2", b"\xfd7": ".xz"}
_SHAPING = ("class", "names", "row.names", "levels", "tzone")


def read_rds(file: File) -> pd.DataFrame:
    """A data frame, tibble or data.table, with nested frames under dotted names."""
    from rdata.parser import parse_data

    packing = _PACKED.get(file.data[:2])
    data = decompress(file, packing) if packing else file.data
    # rdata raises whatever a damaged file happens to cause, and warns of each class that it lacks.
    with file.read_as("RDS", Exception), warnings.catch_warnings(action="ignore"):
        parsed = parse_data(data, extension=".rds")
        encoding = file.encoding or parsed.extra.encoding or "utf-8"
        if "data.frame" not in _attributes(parsed.object, encoding).get("class", ()):
            raise InputError(
                f"{file.name} holds no data frame. Save one with R's saveRDS; for a quanteda "
                'corpus, convert(x, "data.frame") makes it.'
            )
        table = pd.DataFrame(dict(_columns(parsed.object, encoding)))
    return table.set_axis(range(1, len(table) + 1))


def _attributes(vector: Any, encoding: str) -> dict[str, Any]:
    """Those that shape a table. Any other may hold what rdata cannot convert, as a function."""
    from rdata.conversion import SimpleConverter

    convert = SimpleConverter(constructor_dict={}, default_encoding=encoding).convert
    attributes, pair = {}, vector.attributes
    while pair is not None and pair.tag is not None:
        value, rest = pair.value
        if (name := convert(pair.tag)) in _SHAPING:
            attributes[name] = convert(value)
        pair = rest
    return attributes


def _columns(frame: Any, encoding: str, prefix: str = "") -> Iterator[tuple[str, Any]]:
    about = _attributes(frame, encoding)
    if not prefix and np.asarray(about["row.names"]).dtype.kind == "U":
        yield "row_name", pd.array(about["row.names"], dtype="string")
    for name, vector in zip(distinct_names(about["names"]), frame.value, strict=True):
        own = _attributes(vector, encoding)
        if "data.frame" in own.get("class", ()):
            yield from _columns(vector, encoding, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", _values(vector, own, encoding).array


def _values(vector: Any, about: dict[str, Any], encoding: str) -> pd.Series:
    """One column. rdata's own frames pad every text to the longest, and misread ``integer64``."""
    from rdata.conversion import convert_char

    kind, classes = vector.info.type.name, list(about.get("class", ()))
    if kind == "STR":
        texts = [convert_char(text, default_encoding=encoding) for text in vector.value]
        return pd.Series(texts, dtype="string")
    if kind == "VEC":
        cells = (_values(cell, _attributes(cell, encoding), encoding) for cell in vector.value)
        return pd.Series(["; ".join(map(str, cell.dropna())) for cell in cells], dtype="string")
    if kind not in ("LGL", "INT", "REAL"):
        return pd.Series(dtype="string")
    numbers = pd.Series(np.ma.getdata(vector.value))
    if "integer64" in classes:
        numbers = pd.Series(numbers.to_numpy().view(np.int64), dtype="Int64")
        return numbers.mask(numbers == np.iinfo(np.int64).min)
    numbers = narrowed(numbers).mask(np.ma.getmaskarray(vector.value))
    if "factor" in classes:
        return numbers.map(dict(enumerate(about["levels"], 1))).astype("string")
    if "Date" in classes:
        return pd.to_datetime(numbers.astype(float), unit="D")
    if "POSIXct" in classes:
        moments = pd.to_datetime(numbers.astype(float), unit="s", utc=True)
        return _as_r_shows(moments, next(iter(about.get("tzone", ())), ""))
    return numbers


def _as_r_shows(moments: pd.Series, zone: str) -> pd.Series:
    """Without a zone R shows the computer's clock, and with an unknown one UTC."""
    if not zone:
        return moments.dt.tz_convert("tzlocal()").dt.tz_localize(None)
    try:
        return moments.dt.tz_convert(ZoneInfo(str(zone)))
    except (KeyError, ValueError):
        return moments
