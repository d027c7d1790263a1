"""No input crashes the interpreter or leaks, and long calls let other threads run."""

import contextlib
import functools
import gc
import inspect
import random
import subprocess
import sys
import threading
import tracemalloc
import weakref

import numpy as np
import pytest
import tenon as tn


class Meddler:
    """An integer or an array that empties a list when it is looked at."""

    def __init__(self, victim):
        self.victim = victim

    def __index__(self):
        self.victim.clear()
        return 0

    def __dlpack_device__(self):
        return 1, 0

    def __dlpack__(self, **options):
        self.victim.clear()
        return np.ones(2).__dlpack__(**options)


def test_a_list_may_be_emptied_while_its_items_are_converted():
    arrays = [tn.ones(2) for _ in range(1000)]
    arrays[500] = Meddler(arrays)
    assert tn.concat(arrays).tolist() == [1] * 2000


def test_a_list_may_be_emptied_by_a_later_argument():
    arrays = [tn.ones(2) for _ in range(1000)]
    with pytest.raises(ValueError):
        tn.concat(arrays, axis=Meddler(arrays))


def test_a_shape_or_a_nested_list_may_shrink_while_it_is_read():
    shape = [2, 2, 2]
    shape[0] = Meddler(shape)
    with pytest.raises(IndexError):
        tn.zeros(shape)

    class Emptying(int):
        def __float__(self):
            numbers.clear()
            return 1.0

    numbers = [1.0, Emptying(), 3.0]
    with pytest.raises(IndexError):
        tn.asarray(numbers)


def test_a_list_may_be_replaced_while_another_thread_joins_it():
    arrays, done = [tn.ones(50_000) for _ in range(8)], threading.Event()

    def replace():
        while not done.is_set():
            arrays[:] = [tn.ones(50_000) for _ in range(8)]

    thread = threading.Thread(target=replace)
    thread.start()
    try:
        sums = {float(tn.sum(tn.concat(arrays))) for _ in range(30)}
    finally:
        done.set()
        thread.join()
    assert sums == {400_000}


def test_subclasses_of_builtins_count_as_their_bases():
    kinds = {base: type("Derived", (base,), {}) for base in (int, float, complex, list, tuple, str)}
    x = tn.asarray(kinds[list]([kinds[int](1), kinds[float](2)]), dtype=kinds[str]("float32"))
    joined = tn.concat(kinds[tuple]([x, x * kinds[complex](1j)]), **{kinds[str]("axis"): 0})
    assert (joined.tolist(), joined.dtype) == ([1, 2, 1j, 2j], tn.complex64)


def run(program):
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)


def test_a_long_chain_of_owners_is_released_without_recursion():
    run("""
import numpy, tenon
x = tenon.zeros(1)
for _ in range(100_000):
    x = tenon.asarray(memoryview(x))
for _ in range(100_000):
    x = tenon.from_dlpack(numpy.from_dlpack(x))
del x
assert tenon.Device("cpu").counters()["bytes_in_use"] == 0
""")


def test_the_interpreter_may_end_with_borrowed_memory_and_queued_work(device):
    run(f"""
import sys, tenon
sys.kept = tenon.asarray(bytearray(8)).__dlpack__(), tenon.Joint([bytearray(8)])
sys.queued = tenon.ones(100_000, dtype=tenon.float32, device="{device}")
assert "numpy" not in sys.modules
""")


def lets_others_run(call, tries):
    """Whether another thread gets the GIL during calls, if the interpreter never hands it over."""
    ran, started = [], threading.Lock()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    started.acquire()
    thread = threading.Thread(target=lambda: ran.append(started.acquire()))
    thread.start()
    try:
        started.release()
        return any(call() is None or ran for _ in range(tries))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_only_long_calls_let_go_of_the_gil():
    short, long, column = tn.ones(256), tn.ones(1_000_000), tn.ones((2100, 1), dtype=tn.int8)
    pieces, joint = [short[:8]] * 5000, tn.Joint([long])
    few, many, generator = tn.Segments([200, 56]), tn.Segments([1000] * 1000), tn.random.Generator()
    for call in lambda: few.sum(short), lambda: generator.normal(256):
        assert not lets_others_run(call, 200)
    for call in lambda: short + short, lambda: tn.concat(pieces), lambda: long[::2]:
        assert not lets_others_run(call, 200)
    for call in (
        lambda: long + 1,
        lambda: column + column.T,
        lambda: tn.concat([long, long]),
        lambda: tn.arange(1_000_000),
        joint.read,
        many.mask,
        lambda: few.pad(short, length=1_000_000),
        lambda: generator.permutation(100_000),
    ):
        assert lets_others_run(call, 5000)


def test_a_factorisation_is_long_by_its_arithmetic():
    small, large = tn.eye(6), tn.eye(100)
    for function in tn.linalg.inv, tn.linalg.qr, tn.linalg.eigh:
        function(small)  # the first may look at files
        assert not lets_others_run(functools.partial(function, small), 200)
        assert lets_others_run(functools.partial(function, large), 5000)


def arguments():
    """Values of every kind, right and wrong, none of which asks for much time or memory."""
    x = tn.reshape(tn.arange(6.0), (2, 3))
    return [
        *(x, x.T, x[0], x[0, 0], x > 2, x[:0], tn.asarray([1, 0]), tn.asarray(1), x * 1j),
        *(np.ones(3), np.ones((2, 3), ">f4"), np.float32(2), np.array(["a"]), b"ab"),
        *([x, x], (x[0], np.ones(3)), [x, None], [], (), [[1, 2], [3]], [1, 2], (0, 1), (3, 2)),
        *(0, 1, -1, 2, 2**63 - 1, -(2**63), 2**64, 10**400, 1.5, float("nan"), 1j, True, None),
        *(tn.float32, tn.bool, tn.bfloat16, "cpu", "F", "\ud800", ..., slice(1), {}, object(), int),
    ]


def call_at_random(values, seed, rounds):
    rng = random.Random(seed)
    unsafe = {"load", "save", "configure"}  # these reach beyond the test
    functions = [f for name, f in vars(tn).items() if inspect.isbuiltin(f) and name not in unsafe]
    functions += [tn.Joint, tn.DType, tn.random.uniform, tn.random.normal]
    functions += [f for f in vars(tn.linalg).values() if inspect.isbuiltin(f)]
    for owner in tn.Segments([1, 0, 1]), tn.random.Generator(0):
        methods = (getattr(owner, name) for name in dir(owner) if not name.startswith("_"))
        functions += [type(owner), *filter(inspect.isbuiltin, methods)]
    x = values[0]
    functions += [x.astype, x.reshape, x.copy, x.__dlpack__, x.__getitem__, x.__setitem__]
    functions += [x.__radd__, x.__imul__, x.__matmul__, x.__lt__, x.__format__, x.__reduce_ex__]
    for function in functions:
        parameters = inspect.signature(function).parameters.values()
        for _ in range(rounds):
            args, kwargs = [], {}
            for parameter in parameters:
                value = rng.choice(values[:9] if not args and rng.random() < 0.6 else values)
                if parameter.default is parameter.empty:
                    args.append(value)
                elif rng.random() < 0.3:
                    kwargs[parameter.name] = value
            expected = ValueError, TypeError, IndexError, OverflowError, BufferError, MemoryError
            with contextlib.suppress(*expected, AttributeError):
                function(*args, **kwargs)


def test_calls_with_arbitrary_arguments_neither_crash_nor_leak():
    values = arguments()
    watched = [value for value in values if isinstance(value, tn.Array | np.ndarray | list)]
    watched += [tn.Array, tn.float32, tn.Device("cpu")]

    def usage():
        gc.collect()
        return [tn.Device("cpu").counters()["bytes_in_use"], *map(sys.getrefcount, watched)]

    call_at_random(values, seed=1, rounds=300)
    before = usage()
    tracemalloc.start()
    call_at_random(values, seed=2, rounds=300)
    gc.collect()
    sys._clear_type_cache()  # it keeps the names of attributes that were looked up
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert usage() == before
    assert kept < 30_000


def test_a_borrowed_buffer_is_returned():
    owner = bytearray(8)
    x = tn.asarray(owner)[::2]
    with pytest.raises(BufferError):
        owner.clear()
    gone = weakref.ref(x)
    del x
    owner.clear()
    assert gone() is None
