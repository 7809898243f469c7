"""Sets of small numbers as the bits of an integer."""

from collections.abc import Iterable, Iterator


def members(bits: int) -> Iterator[int]:
    """The positions of the bits that are set, ascending."""
    digits = bin(bits)[:1:-1]
    position = digits.find("1")
    while position >= 0:
        yield position
        position = digits.find("1", position + 1)


def from_members(positions: Iterable[int]) -> int:
    listed = list(positions)
    data = bytearray(max(listed, default=0) // 8 + 1)
    for position in listed:
        data[position >> 3] |= 1 << (position & 7)
    return int.from_bytes(data, "little")


def without(bits: int, others: int) -> int:
    """Returns `bits & ~others`, without the slow negative number in between."""
    return bits ^ (bits & others)
