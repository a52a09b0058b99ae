"""Reads and sets the case weight of a SAV file, which pyreadstat cannot do.

The header names the weight by its position among the dictionary's variable records, of which a long
text takes several (PSPP Developers Guide, "System File Format").
"""

import io
import struct
from typing import BinaryIO

LAYOUT_AT, WEIGHT_AT, RECORDS_AT = 64, 76, 176
VARIABLE_RECORD, NUMERIC = 2, 0


def find_weight(file: BinaryIO) -> int | None:
    """Which of the numeric variables is the weight, counting from 0."""
    order, positions = _numeric_records(file)
    file.seek(WEIGHT_AT)
    (position,) = struct.unpack(f"{order}i", file.read(4))
    return positions.index(position) if position in positions else None


def switch_on_weight(content: bytes, numeric_variable: int) -> bytes:
    order, positions = _numeric_records(io.BytesIO(content))
    position = struct.pack(f"{order}i", positions[numeric_variable])
    return content[:WEIGHT_AT] + position + content[WEIGHT_AT + 4 :]


def _numeric_records(file: BinaryIO) -> tuple[str, list[int]]:
    """The file's byte order, and the position of each numeric variable's record, from 1."""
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
    return order, [position for position, kind in enumerate(kinds, 1) if kind == NUMERIC]
