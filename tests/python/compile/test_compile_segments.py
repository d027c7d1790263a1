"""Segments in compiled functions: other lengths of the same count, total and longest replay."""

import pickle

import pytest
import tenon as tn
from twice import contents, noise, same_as_plain

LENGTHS = [4, 0, 2, 1], [1, 4, 1, 1], [0, 0, 3, 4]
FOLDS = "sum prod mean var max min argmax argmin logsumexp cumulative_sum softmax sort argsort"
CALLS = {
    **{name: lambda s, x, name=name: getattr(s, name)(x * 2) for name in FOLDS.split()},
    "expand": lambda s, x: x - s.expand(s.mean(x)),
    "pad": lambda s, x: s.pad(x, fill=x[0, 0], side="left", length=3, truncate="left"),
    "mask": lambda s, x: s.mask(multiple=3),
    "unpad": lambda s, x: s.unpad(s.pad(x, side="left") + 1, side="left"),
    "matmul": lambda s, x: s.matmul(x, tn.reshape(x[:4], (4, 3, 1))),
    "attributes": lambda s, x: (s.lengths, s.offsets + 1, len(s), s.total, s.longest, s.device),
    "to_device": lambda s, x: s.to_device("cpu"),
}


def arguments(k, device="cpu"):
    return tn.Segments(LENGTHS[k], device=device), noise((7, 3), k, device)


@pytest.mark.parametrize("name", CALLS)
def test_other_lengths_replay(name, device):
    CALLS[name](*arguments(0, device))
    assert same_as_plain(CALLS[name], lambda k: arguments(k, device)).recordings == 1


@pytest.mark.parametrize("lengths", [[4, 3], [3, 2, 1, 1], [4, 0, 2, 2]])
def test_another_count_longest_or_total_records_anew(lengths):
    def body(s):
        return s.mask(), s.expand(tn.arange(len(s)))

    f = tn.compile(body)
    for given in LENGTHS[0], lengths, LENGTHS[1], lengths:
        assert contents(f(tn.Segments(given))) == contents(body(tn.Segments(given)))
    assert f.recordings == 2


def test_segments_may_be_nested_repeated_and_returned(device):
    def body(packed, others):
        values, segments = packed
        return {
            "mean": others["s"].mean(values),
            "packed": packed._replace(values=segments.softmax(values)),
        }

    def make(k):
        packed = tn.pack(tn.split(noise(7, k, device), LENGTHS[k]))
        return packed, {"s": arguments(2, device)[0] if k else packed.segments}

    f = same_as_plain(body, make)
    packed, others = make(1)
    assert f(packed, others)["packed"].segments is packed.segments


def test_an_array_is_not_taken_for_segments():
    f = tn.compile(lambda x: len(x))
    segments = tn.Segments([1, 2])
    assert [f(x) for x in (segments, segments.offsets, segments, [0])] == [2, 3, 2, 1]


def test_a_variables_segments_are_held_until_it_is_rebound(device):
    segments = tn.Segments([1, 2], device=device)
    f = tn.compile(lambda x: (segments.sum(x), segments))
    x = tn.asarray([1, 2, 4], device=device)
    for lengths, sums in ([1, 2], [1, 6]), ([2, 1], [3, 4]):
        segments = tn.Segments(lengths, device=device)
        for _ in range(2):
            result, returned = f(x)
            assert (result.tolist(), returned.lengths.tolist()) == (sums, lengths)


def test_a_body_may_make_segments_that_do_not_depend_on_values(device):
    def body(x, y):
        values, segments = tn.pack([x, y])
        return segments.max(values), tn.Segments([1, 4], device=device).sum(values), segments

    f = same_as_plain(body, lambda k: (noise(2, k, device), noise(3, k + 5, device)))
    assert f.recordings == 1


@pytest.mark.parametrize(
    "body",
    [
        lambda s, x: s.split(x),
        lambda s, x: s.take(x, [0]),
        lambda s, x: tn.Segments(s.lengths),
        lambda s, x: tn.Segments.from_offsets(s.offsets),
        lambda s, x: s.lengths.tolist(),
        lambda s, x: pickle.dumps(s),
        lambda s, x: tn.bincount(s.lengths),
    ],
)
def test_what_needs_the_lengths_on_the_host_is_refused(body, device):
    with pytest.raises(ValueError, match="compiled function"):
        tn.compile(body)(*arguments(0, device))


def test_segments_may_be_printed_and_explained():
    f = tn.compile(lambda s, x: (repr(s), s.sum(x)))
    assert f(*arguments(0))[0] == "Segments([4, 0, 2, 1])"
    assert "segments" in f.explain(*arguments(1))


def test_a_recording_does_not_keep_an_arguments_memory():
    f, cpu = tn.compile(lambda s: s.mask()), tn.Device("cpu")
    before = cpu.counters()["bytes_in_use"]
    for _ in range(2):
        f(tn.Segments([1] * 100_000))
    assert f.recordings == 1 and cpu.counters()["bytes_in_use"] < before + 100_000
