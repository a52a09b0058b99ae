"""The case weight of a SAV file, which pyreadstat neither reports nor sets.

The header names the weight by its place among the dictionary's variable records, in which a long
text takes several places (PSPP Developers Guide, "System File Format").
"""

import io
import struct
from typing import BinaryIO

LAYOUT_AT, WEIGHT_AT, RECORDS_AT = 64, 76, 176
VARIABLE_RECORD, NUMERIC = 2, 0


def find_weight(file: BinaryIO) -> int | None:
    """Which of the numeric variables is the weight, counting from 0."""
    order, places = _numeric_places(file)
    file.seek(WEIGHT_AT)
    (place,) = struct.unpack(f"{order}i", file.read(4))
    return places.index(place) if place in places else None


def switch_on_weight(content: bytes, numeric_variable: int) -> bytes:
    order, places = _numeric_places(io.BytesIO(content))
    place = struct.pack(f"{order}i", places[numeric_variable])
    return content[:WEIGHT_AT] + place + content[WEIGHT_AT + 4 :]


def _numeric_places(file: BinaryIO) -> tuple[str, list[int]]:
    """The file's byte order, and the place of each numeric variable's record, from 1."""
    file.seek(LAYOUT_AT)
    order = "<" if file.read(1) != b"\0" else ">"
    file.seek(RECORDS_AT)
    kinds = []
    while len(record := file.read(32)) == 32:
        record_type, kind, labelled, missing_codes = struct.unpack_from(f"{order}4i", record)
        if record_type != VARIABLE_RECORD:
            break
        kinds.append(kind)
        (label,) = struct.unpack(f"{order}I", file.read(4)) if labelled else (0,)
        file.seek(-(-label // 4) * 4 + 8 * abs(missing_codes), io.SEEK_CUR)
    return order, [place for place, kind in enumerate(kinds, 1) if kind == NUMERIC]
