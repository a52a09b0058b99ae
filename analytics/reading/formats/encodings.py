"""Turns a file's bytes into text."""

import chardet

from analytics.reading.options import Unclear


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, with every line ended alike, and the name of its encoding."""
    if not encoding:
        era = chardet.EncodingEra.MODERN_WEB
        encoding = chardet.detect(content, max_bytes=len(content), encoding_era=era)["encoding"]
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
