"""DLPack in both directions: every field is honoured, and a deleter runs once, after last use."""

import ctypes
import threading
import weakref

import numpy as np
import producer
import pytest
import tenon as tn
from drawing import assert_same, drawn
from producer import LegacyProducer, Producer

both_forms = pytest.mark.parametrize("form", [Producer, LegacyProducer])


def test_an_array_whose_buffer_raises_a_type_error_comes_by_dlpack():
    class LikeCuPy(producer.RefusingBuffer, Producer):
        pass

    source = LikeCuPy((2, 3))
    with pytest.raises(TypeError, match="has no len"):
        memoryview(source)
    assert tn.asarray(source, copy=False).tolist() == [[0, 1, 2], [3, 4, 5]]
    tn.negative(tn.ones((2, 3), dtype=tn.int32), out=source)
    assert tn.concat([source]).tolist() == [[-1] * 3] * 2
    with pytest.raises(TypeError, match="has no len"):
        tn.asarray(producer.RefusingBuffer())


@both_forms
@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"shape": (2, 3)}, [[0, 1, 2], [3, 4, 5]]),
        ({"shape": (2,), "offset": 8}, [2, 3]),
        ({"shape": (3,), "strides": (-1,), "offset": 12}, [3, 2, 1]),
        ({"shape": (), "offset": 4}, 1),
        ({"shape": (2,), "skew": 1}, [0, 1]),
    ],
)
def test_an_import_honours_every_field(form, fields, expected):
    source = form(**fields)
    assert tn.from_dlpack(source).tolist() == expected
    assert source.deleted == 1


@both_forms
def test_the_deleter_waits_for_the_last_view(form):
    source = form((6,))
    view = tn.from_dlpack(source)[::2]
    exported = np.from_dlpack(view)
    del view
    assert source.deleted == 0
    del exported
    assert source.deleted == 1


def test_a_read_only_import_is_refused_as_out_through_views_too():
    source = Producer((6,), flags=producer.READ_ONLY)
    with pytest.raises(ValueError, match="read-only"):
        tn.add(1, 2, out=tn.from_dlpack(source)[1, ...])
    assert source.deleted == 1
    with pytest.raises(ValueError, match="read-only"):
        tn.negative(tn.ones(6, dtype=tn.int32), out=source)
    assert source.deleted == 2
    assert source.memory[:24].view(np.int32).tolist() == list(range(6))


def test_misaligned_memory_is_refused_where_it_must_be_shared():
    source = Producer((2,), skew=1)
    with pytest.raises(BufferError, match="misaligned"):
        tn.from_dlpack(source, copy=False)
    with pytest.raises(ValueError, match="misaligned"):
        tn.negative(tn.ones(2, dtype=tn.int32), out=source)
    assert source.deleted == 2


@pytest.mark.parametrize("fields", [{"major": 2}, {"bits": 24}])
def test_a_refused_tensor_stays_the_producers(fields):
    source = Producer((2,), **fields)
    with pytest.raises(BufferError):
        tn.from_dlpack(source)
    assert producer.capsule_name(source.capsule) == producer.VERSIONED_NAME
    assert source.deleted == 0


def test_our_deleter_runs_on_another_thread_without_the_gil():
    owner = np.arange(4)
    alive = weakref.ref(owner)
    capsule = tn.asarray(owner).__dlpack__(max_version=(1, 0))
    managed = producer.opened(capsule)
    producer.rename_capsule(capsule, producer.USED_NAME)
    del owner, capsule
    assert alive() is not None
    # ctypes lets go of the GIL for the call.
    thread = threading.Thread(target=managed.deleter, args=[ctypes.addressof(managed)])
    thread.start()
    thread.join()
    assert alive() is None


@pytest.mark.parametrize("version", [None, (1, 0)])
def test_an_unused_capsule_releases_the_array(version):
    owner = np.arange(4)
    alive = weakref.ref(owner)
    tn.asarray(owner).__dlpack__(max_version=version)
    del owner
    assert alive() is None


def test_an_export_says_whether_it_is_read_only_or_copied():
    x = tn.broadcast_to(tn.arange(2), (2, 2))
    shared, copied = (x.__dlpack__(max_version=(1, 0), copy=copy) for copy in (None, True))
    assert producer.opened(shared).flags == producer.READ_ONLY
    assert producer.opened(copied).flags == producer.IS_COPIED
    with pytest.raises(BufferError, match="read-only"):
        x.__dlpack__()


@drawn
def test_numpy_gets_the_values_from_any_device(draw):
    a, x = draw.array()
    np.testing.assert_array_equal(np.from_dlpack(a, device="cpu"), x, strict=True)
    assert_same(tn.from_dlpack(x, device=draw.device), x)


class Wrapper:
    """Shows an array through DLPack alone."""

    def __init__(self, x):
        self.__dlpack__, self.__dlpack_device__ = x.__dlpack__, x.__dlpack_device__


def test_memory_is_shared_on_every_device(device):
    x = tn.asarray([1, 2, 3, 4], dtype=tn.float32, device=device)
    shared = tn.from_dlpack(Wrapper(x[1:]), copy=False)
    tn.add(shared, Wrapper(x[1:]), out=Wrapper(x[1:]))
    assert (shared.device, shared.tolist(), x.tolist()) == (device, [4, 6, 8], [1, 4, 6, 8])


def test_a_move_needs_a_copy(gpu):
    x = tn.zeros(2, dtype=tn.float32, device=gpu)
    with pytest.raises(BufferError, match="copy"):
        x.__dlpack__(dl_device=(1, 0), copy=False)
    with pytest.raises(BufferError, match="copy"):
        tn.from_dlpack(np.zeros(2), device=gpu, copy=False)


def test_a_stream_that_the_device_cannot_have_is_refused(device):
    x = tn.asarray([1], device=device)
    assert producer.capsule_name(x.__dlpack__(stream=-1)) == producer.LEGACY_NAME
    with pytest.raises(ValueError, match="stream"):
        x.__dlpack__(stream=0)
