"""Packs buffers into one arena. Two may share bytes if they are never in use together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

ALIGNMENT = 16


@dataclass(eq=False)
class Buffer:
    """Bytes in use from step `first` to step `last` of the schedule, both included."""

    name: str
    role: str
    size: int
    first: int
    last: int
    offset: int = 0

    @property
    def end(self) -> int:
        """The offset just past it."""
        return self.offset + self.size

    @property
    def alignment(self) -> int:
        """What its offset is a multiple of. Saved history meets only `memcpy`, and no kernel."""
        return 4 if self.role == "history" else ALIGNMENT


# A buffer that overwrites another as it is written: that other, and how many bytes after its start.
Overlays = Mapping[Buffer, tuple[Buffer, int]]


def round_up(value: int, multiple: int) -> int:
    """Return the least multiple that is not below `value`."""
    return -(-value // multiple) * multiple


def allocate(buffers: Sequence[Buffer], overlays: Overlays) -> None:
    """Give each buffer in turn the lowest offset at which it meets no earlier one.

    Buffers that overlay each other are placed together, when the first of them has its turn.
    """
    groups: dict[Buffer, dict[Buffer, int]] = {}
    for buffer in buffers:
        root, distance = buffer, 0
        while root in overlays:
            root, step = overlays[root]
            distance += step
        groups.setdefault(root, {})[buffer] = distance
    placed: list[Buffer] = []
    for group in groups.values():
        base = _lowest_base(group, placed)
        for buffer, distance in group.items():
            buffer.offset = base + distance
        placed += group


def _lowest_base(group: Mapping[Buffer, int], placed: Sequence[Buffer]) -> int:
    """The lowest aligned offset from which each member, at its distance, meets nothing."""
    forbidden = [
        (rival.offset - distance - member.size, rival.end - distance)
        for member, distance in group.items()
        for rival in placed
        if rival.first <= member.last and member.first <= rival.last
    ]
    alignment = max(member.alignment for member in group)
    base = round_up(-min(group.values()), alignment)
    for low, high in sorted(forbidden):
        if low < base < high:
            base = round_up(high, alignment)
    return base
