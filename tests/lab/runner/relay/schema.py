"""Cuts resource types out of a provider's schema, in its protocol-buffer encoding."""

from collections.abc import Iterator

LENGTH_DELIMITED = 2


def cut_down(reply: bytes, maps: set[int], types: set[str]) -> bytes:
    """`maps` are the numbers of the fields that map a type's name to its schema."""
    return b"".join(
        encoded
        for number, content, encoded in _fields(reply)
        if number not in maps or _key(content) in types
    )


def _key(entry: bytes) -> str:
    return next(content for number, content, _ in _fields(entry) if number == 1).decode()


def _fields(message: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    start = 0
    while start < len(message):
        tag, at = _integer(message, start)
        if tag & 7 != LENGTH_DELIMITED:
            raise ValueError(f"field {tag >> 3} of the schema is no message or string")
        length, at = _integer(message, at)
        yield tag >> 3, message[at : at + length], message[start : at + length]
        start = at + length


def _integer(message: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while message[at] & 0x80:
        value |= (message[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | message[at] << shift, at + 1
