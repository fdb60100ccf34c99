"""Protobuf's framing. The library takes a message whole or not at all; this lets a cut-off file be read in part."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from passlens.inputs import Buffer

VARINT, FIXED64, SIZED, FIXED32 = 0, 1, 2, 5
_SMALL = [bytes([number]) for number in range(128)]


class DamageError(Exception):
    """The bytes from `offset` on are not what a message may hold."""

    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(f"{cause} at byte {offset:,}")


def varint(number: int) -> bytes:
    if 0 <= number < 128:
        return _SMALL[number]
    number &= (1 << 64) - 1
    encoded = bytearray()
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def tag(number: int, kind: int) -> bytes:
    return varint(number << 3 | kind)


def read_varint(data: Buffer | memoryview, at: int, end: int) -> tuple[int, int]:
    if at < end and data[at] < 128:
        return data[at], at + 1
    if at + 1 < end and data[at + 1] < 128:  # With the above, the size of most nodes.
        return data[at] & 127 | data[at + 1] << 7, at + 2
    number = 0
    for place in range(at, min(at + 10, end)):
        number |= (data[place] & 127) << 7 * (place - at)
        if data[place] < 128:
            return number, place + 1
    raise cut_off(data) if at + 10 > end >= len(data) else DamageError(at, "the data is damaged")


def cut_off(data: Buffer | memoryview) -> DamageError:
    return DamageError(len(data), "the file is cut off")


def fields(data: Buffer | memoryview, at: int, end: int) -> Iterator[tuple[int, int, int, int, int]]:
    """Number, kind, offset of the tag, and start and end of the content, for each field between two offsets.

    A field that the end of the file cuts short is given too, with the end that it should have had.
    """
    present = min(end, len(data))
    while at < present:
        key, start = (data[at], at + 1) if data[at] < 128 else read_varint(data, at, present)
        kind = key & 7
        if key < 8 or kind not in (SIZED, VARINT, FIXED32, FIXED64):
            raise DamageError(at, "the data is damaged")
        if kind == SIZED:
            size, start = read_varint(data, start, present)
            stop = start + size
        else:
            stop = read_varint(data, start, present)[1] if kind == VARINT else start + (8 if kind == FIXED64 else 4)
        if stop > end > 0 and end != len(data):
            raise DamageError(at, "the data is damaged")
        yield key >> 3, kind, at, start, stop
        at = stop
    if max(at, end) > len(data):
        raise cut_off(data)


def taken_out(message: memoryview, way: Sequence[int]) -> tuple[bytes, list[memoryview]]:
    """The message without the field that these numbers lead to, and that field's contents, which are not copied."""
    rest: list[bytes | memoryview] = []
    found: list[memoryview] = []
    for number, kind, at, start, stop in fields(message, 0, len(message)):
        if (number, kind) != (way[0], SIZED):
            rest.append(message[at:stop])
        elif len(way) == 1:
            found.append(message[start:stop])
        else:
            inner, contents = taken_out(message[start:stop], way[1:])
            rest += tag(number, kind), varint(len(inner)), inner
            found += contents
    return b"".join(rest), found
