"""Turns a file's bytes into text, and searches a large file's without making text of them."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import chardet
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from analytics.reading.options import Unclear

Bytes: TypeAlias = NDArray[np.uint8]
SEARCH_BYTES = 2**18  # searched at a time, so that they stay in the processor's cache
SIGNATURE_BYTES = 2**13  # enough to show another kind of file, or a declared encoding


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, with every line ended alike, and the name of its encoding."""
    encoding = encoding or _detect(content, len(content))
    if encoding is None:
        raise Unclear(
            "The file does not hold text. Check that its name ends as it should, such as in .xlsx, "
            "or choose its encoding."
        )
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise Unclear(f"Line {line:,} is not {encoding} text. Choose another encoding.") from None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff").rstrip("\x1a\0"), encoding


def read_utf8(path: Path, encoding: str | None, notes: list[str]) -> Bytes:
    """The text that `decode` gives, as UTF-8. Most files are that already, and need no decoding."""
    # Arrow's own memory, which it can then use again for the columns.
    content = np.frombuffer(pa.allocate_buffer(path.stat().st_size), np.uint8)
    with path.open("rb") as file:
        content = content[: file.readinto(content.data)]
    body = content[3:] if content[:3].tobytes() == codecs.BOM_UTF8 else content
    if encoding in (None, "utf-8") and _is_plain_utf8(body):
        if not (returns := occurrences(body, "\r")):
            return body
        if returns == occurrences(body, "\r\n"):
            return _drop_returns(body)
    text, found = decode(content.tobytes(), encoding)
    if not (encoding or text.isascii() or found.lower().startswith("utf")):
        notes.append(f"Read as {found}. If letters look wrong, choose another encoding.")
    return as_bytes(text)


def as_bytes(text: str) -> Bytes:
    return np.frombuffer(text.encode(), np.uint8)


def as_text(content: Bytes) -> str:
    """The text of some UTF-8, without a last letter that is cut in two."""
    return str(content.data, "utf-8", "ignore")


def occurrences(content: Bytes, text: str) -> int:
    """How often a few characters occur. This is up to ten times as fast as `bytes.count`."""
    wanted, total = text.encode(), 0
    for block in _blocks(content, overlap=len(wanted) - 1):
        found = block == wanted[0]
        for shift, byte in enumerate(wanted[1:], 1):
            found = found[:-1] & (block[shift:] == byte)
        total += int(np.count_nonzero(found))
    return total


def _detect(content: bytes, max_bytes: int) -> str | None:
    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(content, max_bytes=max_bytes, encoding_era=era)["encoding"]


def _blocks(content: Bytes, overlap: int = 0) -> Iterator[Bytes]:
    for start in range(0, len(content), SEARCH_BYTES):
        yield content[start : start + SEARCH_BYTES + overlap]


def _is_plain_utf8(content: Bytes) -> bool:
    """Whether it is UTF-8 with no control code but white space, as other encodings have those."""
    if _detect(content[: 2 * SIGNATURE_BYTES].tobytes(), SIGNATURE_BYTES) not in ("ascii", "utf-8"):
        return False
    # White space is 9 to 13. A byte wraps round, so only 14 to 31 are under 18 once 14 is taken.
    if any(block.min() < 9 or (block - 14).min() < 18 for block in _blocks(content)):
        return False
    ends = pa.py_buffer(np.array([0, len(content)], np.int64))
    try:
        pa.LargeStringArray.from_buffers(1, ends, pa.py_buffer(content)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _drop_returns(content: Bytes) -> Bytes:
    """Drop the carriage returns that Windows ends its lines with, in place."""
    end = 0
    for block in _blocks(content):
        kept = block.tobytes().replace(b"\r", b"")
        content.data[end : end + len(kept)] = kept
        end += len(kept)
    return content[:end]
