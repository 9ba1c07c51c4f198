"""The arena's allocator, on arbitrary buffers."""

from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from mcu_gen.compiler.arena import ALIGNMENT, Buffer, allocate

buffers = st.lists(
    st.builds(
        lambda size, first, steps: Buffer("", "", size, first, first + steps),
        *(st.integers(1, 200), st.integers(0, 8), st.integers(0, 4)),
    ),
    min_size=2,
    max_size=12,
)


def clash(one, other):
    steps = set(range(one.first, one.last + 1)) & set(range(other.first, other.last + 1))
    return bool(steps) and one.offset < other.end and other.offset < one.end


@given(buffers)
def test_each_buffer_is_at_the_lowest_aligned_place_that_is_free(buffers):
    allocate(buffers, {})
    assert not any(clash(*pair) for pair in combinations(buffers, 2))
    for index, buffer in enumerate(buffers):
        assert buffer.offset % ALIGNMENT == 0
        for offset in range(0, buffer.offset, ALIGNMENT):
            lower = Buffer("", "", buffer.size, buffer.first, buffer.last, offset)
            assert any(clash(lower, earlier) for earlier in buffers[:index])


@given(buffers, st.lists(st.integers(-300, 300), min_size=1, max_size=3), st.randoms())
def test_overlays_keep_their_distance_and_meet_nothing_else(buffers, distances, random):
    chain = random.sample(buffers, min(len(distances) + 1, len(buffers)))
    overlays = {b: (a, d) for a, b, d in zip(chain, chain[1:], distances, strict=False)}
    allocate(buffers, overlays)
    assert all(b.offset - a.offset == distance for b, (a, distance) in overlays.items())
    assert min(buffer.offset for buffer in buffers) >= 0
    assert not any(clash(*pair) for pair in combinations(buffers, 2) if not set(pair) <= set(chain))
