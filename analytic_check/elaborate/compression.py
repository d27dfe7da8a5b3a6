"""Numbers in evidence, as the base64 of a zlib stream that holds only so many of them for each of its bytes."""

import zlib

from analytic_check import limits
from analytic_check.errors import NotProved, require
from analytic_check.kernel import Field, binary_json

_NUMBERS_PER_BYTE = 64  # so that a small certificate cannot demand much work


def _most_numbers(content: bytes) -> int:
    return min(limits.CELLS, _NUMBERS_PER_BYTE * len(content))


def compressed(raw: bytes, itemsize: int, level: int) -> str:
    content = zlib.compress(raw, level)
    if len(raw) > _most_numbers(content) * itemsize:
        packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
        content = packer.compress(raw) + packer.flush()
    return binary_json(content)


def decompressed(stream: Field, itemsize: int, place: str) -> bytes:
    """`place` names the evidence in messages."""
    content, unpacker = stream.binary(), zlib.decompressobj()
    try:
        raw = unpacker.decompress(content, _most_numbers(content) * itemsize + 1)
    except zlib.error:
        raise NotProved(f"{place} is not a compressed tree") from None
    whole = unpacker.eof and not unpacker.unused_data and len(raw) % itemsize == 0
    require(whole, f"{place} is cut short, or holds more cells than its size allows")
    return raw
