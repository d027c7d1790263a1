"""CUDA memory passes to and from PyTorch and CuPy, in order with their streams.

These tests need an NVIDIA GPU. test_streams.py covers the ordering on the stand-in driver.
"""

import gc

import pytest
import tenon as tn

SIZE = 1 << 20
SPIN = 200_000_000  # clock cycles, about 0.1 s: ample for a stream that does not wait to overtake


@pytest.fixture(scope="module")
def cuda():
    found = [device for device in tn.devices() if device.name.startswith("cuda")]
    if not found:
        pytest.skip("there is no NVIDIA GPU")
    return found[0]


@pytest.fixture(scope="module")
def torch(cuda):
    module = pytest.importorskip("torch")
    if not module.cuda.is_available():
        pytest.skip("PyTorch has no CUDA")
    return module


@pytest.fixture(scope="module")
def cupy(cuda):
    return pytest.importorskip("cupy")


@pytest.fixture(params=["default stream", "side stream"])
def torch_stream(torch, request):
    side = request.param == "side stream"
    with torch.cuda.stream(torch.cuda.Stream() if side else torch.cuda.default_stream()):
        yield
    torch.cuda.synchronize()


@pytest.fixture(params=["default stream", "side stream"])
def cupy_stream(cupy, request):
    side = request.param == "side stream"
    with cupy.cuda.Stream(non_blocking=True) if side else cupy.cuda.Stream.null:
        yield
    cupy.cuda.Device().synchronize()


def twice():
    """The first turn compiles kernels, which takes long enough to hide a race."""
    return 1.0, 2.0


def keep_busy(device):
    """Queues tens of milliseconds of work on Tenon's stream."""
    x = tn.ones((4096, 4096), dtype=tn.float32, device=device)
    for _ in range(20):
        tn.matmul(x, x)


@pytest.mark.parametrize("name", ["bool", "int64", "float16", "bfloat16", "float32", "complex64"])
@pytest.mark.parametrize("enter", [tn.asarray, tn.from_dlpack])
def test_torch_memory_makes_the_round_trip(torch, cuda, name, enter):
    x = torch.arange(24, device="cuda").to(getattr(torch, name)).reshape(4, 6)[1:, ::2].T
    shared = enter(x, copy=False)
    back = torch.from_dlpack(shared)
    assert (shared.device, shared.tolist()) == (cuda, x.tolist())
    assert (back.data_ptr(), back.stride(), back.dtype) == (x.data_ptr(), x.stride(), x.dtype)


def test_a_call_waits_for_torchs_stream(torch, torch_stream):
    pieces = [torch.zeros(SIZE, device="cuda") for _ in range(3)]
    for value in twice():
        torch.cuda._sleep(SPIN)
        for piece in pieces:
            piece.fill_(value)
        assert bool(tn.all(tn.concat(pieces) == value))


def test_torchs_stream_waits_for_a_call_and_the_host_does_not(torch, torch_stream, cuda):
    out = torch.zeros(SIZE, device="cuda")
    for value in twice():
        x = tn.full(SIZE, value, dtype=tn.float32, device=cuda)
        keep_busy(cuda)
        before = cuda.counters()["waits"]
        tn.negative(x, out=out)
        waits = cuda.counters()["waits"] - before
        assert bool((out == -value).all())
    assert waits == 0


def test_torchs_stream_waits_for_an_export(torch, torch_stream, cuda):
    x = tn.zeros(SIZE, dtype=tn.float32, device=cuda)
    for value in twice():
        keep_busy(cuda)
        x[...] = value
        assert bool((torch.from_dlpack(x) == value).all())


def test_a_torch_parameter_is_an_operand_and_an_output(torch, torch_stream):
    parameter = torch.nn.Parameter(torch.ones(SIZE, device="cuda"))
    assert float(tn.sum(parameter)) == SIZE
    tn.multiply(parameter, 3, out=parameter)
    assert bool((parameter == 3).all())


def test_a_joint_of_torch_parameters_keeps_in_step(torch, torch_stream, cuda):
    model = torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.Linear(256, 8)).cuda()
    joint = tn.Joint(list(model.parameters()), axis=None)
    for value in twice():
        torch.cuda._sleep(SPIN)
        for parameter in model.parameters():
            torch.nn.init.constant_(parameter, value)
        flat = joint.read()
        assert bool(tn.all(flat == value))
        keep_busy(cuda)
        joint.write(-flat)
        assert all(bool((parameter == -value).all()) for parameter in model.parameters())


def test_a_compiled_step_over_torch_parameters_keeps_in_step(torch, torch_stream):
    @tn.compile
    def step(parameters, rate):
        for parameter in parameters:
            parameter -= rate * parameter

    model = torch.nn.Sequential(torch.nn.Linear(256, 256), torch.nn.Linear(256, 8)).cuda()
    parameters = list(model.parameters())
    for value in 4.0, *twice():  # the first call records
        torch.cuda._sleep(SPIN)
        for parameter in parameters:
            torch.nn.init.constant_(parameter, value)
        step(parameters, 0.25)
        assert all(bool((parameter == 0.75 * value).all()) for parameter in parameters)
    assert step.recordings == 1


def test_a_tensor_may_be_off_torchs_current_device(torch):
    if torch.cuda.device_count() < 2:
        pytest.skip("there is only one GPU")
    x = torch.zeros(SIZE, device="cuda:1")
    for value in twice():
        with torch.cuda.device(1):
            torch.cuda._sleep(SPIN)
            x.fill_(value)
        with torch.cuda.device(0):
            doubled = tn.add(x, x)
            assert torch.cuda.current_device() == 0
        assert doubled.device == "cuda:1" and bool(tn.all(doubled == 2 * value))


def test_a_release_leaves_torchs_graph_capture_intact(torch, cuda):
    exported = torch.from_dlpack(tn.ones(SIZE, dtype=tn.float32, device=cuda))
    imported = tn.asarray(torch.ones(SIZE, device="cuda"))
    counter = torch.zeros(1, device="cuda")
    counter += 1
    cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        counter += 1
        del exported, imported
        gc.collect()
        counter += 1
    graph.replay()
    graph.replay()
    assert counter.item() == 5
    assert float(tn.sum(tn.ones(SIZE, dtype=tn.float32, device=cuda))) == SIZE


def test_a_call_waits_for_a_replay_of_torchs_graph(torch, torch_stream):
    x = torch.zeros(SIZE, device="cuda")
    x += 0
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x += 1
    for value in twice():
        torch.cuda._sleep(SPIN)
        graph.replay()
        assert bool(tn.all(tn.equal(x, value)))


def spin(cupy):
    code = """extern "C" __global__ void spin(long long cycles) {
        for (long long start = clock64(); clock64() - start < cycles;) {}
    }"""
    cupy.RawKernel(code, "spin")((1,), (1,), (cupy.int64(SPIN),))


@pytest.mark.parametrize("name", ["bool", "int64", "float16", "float32", "complex64"])
@pytest.mark.parametrize("enter", [tn.asarray, tn.from_dlpack])
def test_cupy_memory_makes_the_round_trip(cupy, cuda, name, enter):
    x = cupy.arange(24).astype(name).reshape(4, 6)[1:, ::2].T
    shared = enter(x, copy=False)
    back = cupy.from_dlpack(shared)
    assert (shared.device, shared.tolist()) == (cuda, x.tolist())
    assert (back.data.ptr, back.strides, back.dtype) == (x.data.ptr, x.strides, x.dtype)


def test_a_call_runs_between_cupys_earlier_and_later_work(cupy, cupy_stream, cuda):
    x, out = cupy.zeros(SIZE, "float32"), cupy.zeros(2 * SIZE, "float32")
    for value in twice():
        spin(cupy)
        x.fill(value)
        tn.concat([x, x], out=out)
        assert bool((out == value).all())


def test_cupys_stream_waits_for_an_export(cupy, cupy_stream, cuda):
    x = tn.zeros(SIZE, dtype=tn.float32, device=cuda)
    for value in twice():
        keep_busy(cuda)
        x[...] = value
        assert bool((cupy.from_dlpack(x) == value).all())


def test_one_call_takes_torchs_and_cupys_arrays(torch, cupy, torch_stream, cupy_stream):
    first, second = torch.zeros(SIZE, device="cuda"), cupy.zeros(SIZE, "float32")
    for value in twice():
        torch.cuda._sleep(SPIN)
        first.fill_(value)
        spin(cupy)
        second.fill(value)
        tn.add(first, second, out=first)
        assert bool((first == 2 * value).all())
