"""A checksum on whatever is cached, so that a damaged file reads as one that is not there."""

import zlib


def with_checksum(content: bytes) -> bytes:
    return _checksum(content) + content


def verified(stored: bytes) -> memoryview | None:
    content = memoryview(stored)[4:]
    return content if content and stored[:4] == _checksum(content) else None


def _checksum(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(4)
