"""Tenon arrays are the chunks of a Dask array, on a cluster of two processes on loopback."""

import ctypes
import sys

import dask
import dask.array as da
import numpy as np
import pytest
import tenon as tn
from distributed import Client, LocalCluster
from drawing import assert_same

VALUES = np.random.default_rng(0).integers(-9, 9, (12, 10)).astype(np.float32)

da.register_chunk_type(tn.Array)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    if sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"):
        pytest.skip("Dask's cluster does not start under Wine")
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "processes": True,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        dask.config.set({"temporary-directory": str(tmp_path_factory.mktemp("dask"))}),
        LocalCluster(**options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def check(call, device, scheduler):
    x = da.from_array(tn.asarray(VALUES, device=device), chunks=(5, 4))
    lazy = eval(call, {"x": x, "xp": da, "whole": tn.asarray(VALUES, device=device)})
    expected = eval(call, {"x": da.from_array(VALUES, chunks=(5, 4)), "xp": da, "whole": VALUES})
    result, *blocks = dask.compute(lazy, *lazy.to_delayed().ravel(), scheduler=scheduler)
    assert {(type(block), block.device) for block in blocks} == {(tn.Array, tn.Device(device))}
    assert_same(result, expected.compute(scheduler="synchronous"), ulps=16, scale=10)


@pytest.mark.parametrize(
    "call",
    [
        "xp.concatenate([x, x * 2], axis=1)",
        "x.rechunk((7, 3))",
        "x.sum()",
        "x.sum(axis=0)",
        "x.cumsum(axis=0)",
        "x @ x.T",
    ],
)
def test_blocks_stay_tenon_arrays_across_processes(client, call):
    check(call, "cpu", client)


@pytest.mark.parametrize(
    "call",
    [
        "xp.stack([x, xp.exp(x / 9)])",
        "whole - x",
        "x.astype('int16')[1::3, [7, 0, 2]]",
        "x.reshape(-1)",
        "x.mean(axis=1)",
        "x.std()",
        "x.max(axis=0)",
        "(x > 0).any(axis=1)",
        "xp.where(x > 0, x, 0)",
        "xp.tensordot(x, x, axes=(0, 0))",
        "x.map_overlap(lambda block: block * 2, depth=1, boundary='reflect')",
    ],
)
def test_other_operations_keep_the_chunk_type(call):
    check(call, "cpu", "threads")


@pytest.mark.parametrize("call", ["x.rechunk((7, 3)).sum(axis=0)", "x.cumsum(axis=0)", "x @ x.T"])
def test_blocks_stay_on_a_gpu(gpu, call):
    check(call, gpu, "threads")
