"""A library with CUDA memory, streams and DLPack's exchange table, on the stand-in driver.

test_streams.py runs this in a process of its own. The stand-in runs queued work only when something
waits for it, so a missing order between two streams gives a wrong value every time.
"""

import ctypes as c
import sys
import weakref

import producer
import tenon as tn

driver = c.CDLL(sys.argv[1])
TASK = c.CFUNCTYPE(None, c.c_void_p)
CUDA, NON_BLOCKING = 2, 1
alive = []  # what the driver and Tenon point to


def call(name, *args):
    assert getattr(driver, name)(*args) == 0, name


def made(name, *args):
    handle = c.c_void_p()
    call(name, c.byref(handle), *args)
    return handle


class Place:
    """One of the library's devices, with a current stream."""

    def __init__(self, number):
        self.number, self.context = number, made("cuDevicePrimaryCtxRetain", number)
        self.stream = c.c_void_p()

    def __enter__(self):
        call("cuCtxPushCurrent_v2", self.context)

    def __exit__(self, *_):
        made("cuCtxPopCurrent_v2")

    def switch_stream(self):
        with self:
            self.stream = made("cuStreamCreate", NON_BLOCKING)

    def queue(self, work):
        alive.append(TASK(lambda _: work()))
        with self:
            call("standin_enqueue", self.stream, alive[-1], None, c.c_size_t(0))


@c.PYFUNCTYPE(c.c_int, c.py_object, c.POINTER(c.c_void_p))
def managed_from_object(tensor, result):
    result[0] = c.addressof(tensor.managed)
    return 0


@c.PYFUNCTYPE(c.c_int, c.py_object, c.POINTER(producer.Tensor))
def tensor_from_object(tensor, result):
    result[0] = tensor.description
    return 0


@c.PYFUNCTYPE(c.c_int, c.c_int32, c.c_int32, c.POINTER(c.c_void_p))
def current_stream(_, number, result):
    result[0] = places[number].stream.value
    questions.append(number)
    return 0


class Table(c.Structure):
    _fields_ = (("version", c.c_uint32 * 2), ("older", c.c_void_p), ("functions", c.c_void_p * 5))


FUNCTIONS = None, managed_from_object, None, tensor_from_object, current_stream
TABLE = Table((1, 3), None, tuple(f and c.cast(f, c.c_void_p) for f in FUNCTIONS))
TABLE_NAME = b"dlpack_exchange_api"


class Parameter:
    """Two int32 values. Like PyTorch's parameters, it refuses __dlpack__."""

    __dlpack_c_exchange_api__ = producer.new_capsule(c.addressof(TABLE), TABLE_NAME, None)

    def __init__(self, place):
        with place:
            address = made("cuMemAlloc_v2", c.c_size_t(8)).value
        self.place, self.values = place, (c.c_int32 * 2).from_address(address)
        tensor = producer.Tensor(address, (CUDA, place.number), 1, 0, 32, 1, producer.integers([2]))
        self.description = tensor
        self.managed = producer.Versioned((1, 0), None, producer.DELETER(), 0, tensor)
        alive.append(self)

    def __dlpack_device__(self):
        return CUDA, self.place.number

    def __dlpack__(self, **_):
        raise BufferError("a parameter cannot be exported")

    def fill(self, *values):
        self.place.queue(lambda: self.values.__setitem__(slice(None), values))
        return self

    def tolist(self):
        """The values as the current stream sees them."""
        seen = []
        self.place.queue(lambda: seen.extend(self.values))
        with self.place:
            call("cuStreamSynchronize", self.place.stream)
        return seen


class Storage:
    pass


class Tensor(Parameter):
    """As with PyTorch's tensors, its memory belongs to a storage that it may let go of."""

    def __init__(self, place):
        super().__init__(place)
        self.storage = Storage()

    def is_neg(self):
        return False

    is_conj = is_neg

    def untyped_storage(self):
        return self.storage


def check_storages(place, device):
    for keep in lambda pieces: tn.Joint(pieces).read, lambda pieces: tn.asarray(pieces[0]).copy:
        pieces = [Tensor(place).fill(n, 1) for n in range(9)]
        assert tn.concat(pieces)[::2].tolist() == list(range(9))
        read, storage = keep(pieces), weakref.ref(pieces[0].storage)
        pieces[0].storage = None
        device.synchronize()
        assert storage() is not None and read()[:2].tolist() == [0, 1]
        del read
        device.synchronize()
        assert storage() is None


def check_a_call(place, device):
    pieces = [Parameter(place).fill(1, 2), Parameter(place).fill(3, 4)]
    assert tn.concat(pieces).tolist() == [1, 2, 3, 4]

    whole = tn.asarray([5, 6, 7, 8], dtype=tn.int32, device=device)
    pieces[0].fill(0, 0)
    questions.clear()
    waits = device.counters()["waits"]
    tn.split_into(pieces, whole)
    assert (device.counters()["waits"], questions) == (waits, [place.number])
    assert [piece.tolist() for piece in pieces] == [[5, 6], [7, 8]]


def check_a_joint(place, device):
    pieces = [Parameter(place), Parameter(place)]
    joint = tn.Joint(pieces)
    place.switch_stream()
    pieces[0].fill(1, 2)
    pieces[1].fill(3, 4)
    assert joint.read().tolist() == [1, 2, 3, 4]
    joint.write(tn.asarray([5, 6, 7, 8], dtype=tn.int32, device=device))
    assert [piece.tolist() for piece in pieces] == [[5, 6], [7, 8]]


def check_a_lazy_sequence(place, _):
    class Lazy:
        def __len__(self):
            return 1

        def __getitem__(self, index):
            return Parameter(place).fill(*[(8, 9)][index])

    assert tn.concat(Lazy(), out=Parameter(place)).tolist() == [8, 9]


call("cuInit", 0)
places, questions = [Place(0), Place(1)], []
for place in places:
    # The first turn is on the legacy default stream, and the joint then moves to a side stream.
    for check in check_a_call, check_a_joint, check_a_call, check_a_lazy_sequence, check_storages:
        with places[0]:  # the library's current device
            check(place, tn.Device(f"cuda:{place.number}"))
print("ordered")
