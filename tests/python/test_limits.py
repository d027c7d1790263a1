"""The defaults follow the process's limits. Each test runs a program of its own."""

import os
import subprocess
import sys

import pytest

MIB = 1 << 20
PRELUDE = """
import mmap, re, resource, tenon
MIB = 1 << 20
def status(field):
    return int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
def allow(more):
    limit = status("VmSize") + more
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    return limit
def empty(size):
    return tenon.empty(size, dtype=tenon.uint8)
"""

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or "san" in os.environ.get("LD_PRELOAD", ""),
    reason="reads /proc, and a sanitizer has its own allocator",
)


def run(program, **variables):
    ours = ("TENON_THREADS", "TENON_CACHE_BYTES", "OMP_NUM_THREADS")
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    command = [sys.executable, "-c", PRELUDE + program]
    return [int(n) for n in subprocess.check_output(command, env=environment | variables).split()]


def test_omp_num_threads_counts_where_tenon_threads_is_not_set():
    program = "print(tenon.configure()['threads'])"
    [usual] = run(program)
    for value, expected in [("3", 3), (" 5 ,2", 5), ("9999", 1024), ("0", usual), ("7x", usual)]:
        assert run(program, OMP_NUM_THREADS=value) == [expected]
    assert run(program, OMP_NUM_THREADS="3", TENON_THREADS="4") == [4]


GROW = """
limit = allow(1024 * MIB)
for size in range(4, 200, 4): empty(size * MIB)
print(limit, tenon.configure()["cache_bytes"])
"""


def test_the_cache_leaves_an_address_space_limit_to_other_libraries():
    limit, cache = run(GROW + "mmap.mmap(-1, 800 * MIB)")
    assert cache <= limit // 8


def test_a_chosen_cache_is_left_as_it_is():
    assert run(GROW, TENON_CACHE_BYTES=str(900 * MIB))[1] == 900 * MIB
    assert run("tenon.configure(cache_bytes=900 * MIB)" + GROW)[1] == 900 * MIB


@pytest.mark.parametrize(("count", "size"), [(1, 513), (2, 257), (15, 33)])
def test_arrays_that_fit_at_their_exact_sizes_are_not_refused(count, size):
    program = f"""
allow({count * size + 2} * MIB)
print(len([empty({size} * MIB) for _ in range({count})]))
"""
    assert run(program) == [count]


def test_a_warm_loop_allocates_nothing_under_a_limit():
    program = """
allow(1024 * MIB)
for round in range(6):
    for sizes in [(17, 18), (19, 17), (18, 19)]: [empty(size * MIB) for size in sizes]
    print(tenon.Device("cpu").counters()["allocations"])
"""
    assert len(set(run(program)[2:])) == 1


def test_large_zeros_and_identities_are_not_touched():
    program = """
before = status("VmRSS")
x = tenon.zeros(256 * MIB, dtype=tenon.uint8)
arrays = [tenon.zeros_like(x), *(tenon.zeros(MIB) for _ in range(30))]
print(status("VmRSS") - before)
arrays.append(tenon.eye(8192))
print(status("VmRSS") - before)
"""
    zeros, identity = run(program)
    page = os.sysconf("SC_PAGESIZE")
    assert zeros < 16 * MIB and identity < 16 * MIB + 8192 * page


def test_zeros_that_were_hardly_used_are_not_touched_the_next_time_either():
    program = """
before = status("VmRSS")
for turn in range(1, 5):
    x = tenon.eye(8192, dtype=tenon.float64)[0] if turn == 3 else tenon.zeros(64 * MIB)
    print(int(tenon.sum(x[:9000])), status("VmRSS") - before)
    x[:9000] = turn
    del x
print(int(tenon.count_nonzero(tenon.zeros(64 * MIB))), 0)
"""
    output = run(program, TENON_CACHE_BYTES=str(1024 * MIB))
    assert output[::2] == [0, 0, 1, 0, 0]
    assert max(output[1::2]) < 16 * MIB + 8192 * os.sysconf("SC_PAGESIZE")


def test_a_child_does_not_hold_on_to_its_parents_large_free_blocks():
    program = """
import os
kept = tenon.ones(8 * MIB, dtype=tenon.uint8)
before = status("VmRSS")
tenon.ones(64 * MIB, dtype=tenon.uint8)
if os.fork() == 0:
    print(status("VmRSS") - before, int(tenon.sum(kept + kept)), flush=True)
    os._exit(0)
os.wait()
"""
    growth, total = run(program, TENON_CACHE_BYTES=str(256 * MIB))
    assert growth < 16 * MIB and total == 16 * MIB
