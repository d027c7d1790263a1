"""What a compiled function takes and returns, and when it records anew."""

import collections
import copy
import dataclasses
import gc
import inspect
import pickle
import runpy
import threading
import types
import warnings
import weakref
from pathlib import Path

import numpy as np
import pytest
import tenon as tn
from twice import contents, noise, same_as_plain

Pair = collections.namedtuple("Pair", "first second")


def adam(parameters, gradients, means, squares, rate):
    for p, g, m, v in zip(parameters, gradients, means, squares, strict=True):
        m *= 0.9
        m += 0.1 * g
        v *= 0.999
        v += 0.001 * g * g
        p -= rate * m / (tn.sqrt(v) + 1e-8)


@tn.compile
def double(x):
    """Twice x."""
    return x + x


def test_adam_over_a_list_is_one_recording_of_one_plan(device):
    def arguments(k):
        lists = [[noise(i % 7, 100 * k + 10 * j + i, device) for i in range(9)] for j in range(4)]
        return *lists[:3], [x * x for x in lists[3]], 0.1 / (1 + k)

    step = same_as_plain(adam, arguments)
    assert step.recordings == 1
    assert " in 1 plan" in step.explain(*arguments(0))


def test_a_replay_does_not_run_the_body():
    runs = []
    f = tn.compile(lambda x: runs.append(1) or x + 1)
    assert [f(tn.asarray([k])).tolist() for k in range(3)] == [[1], [2], [3]]
    assert runs == [1]


def test_arguments_and_results_nest():
    def body(pair, table, *rest, scale):
        total = pair.first + pair.second[1][0] * table["w"] + rest[0]
        return {"sum": Pair(total * scale, [table[3], None]), (1, 2): ("text", rest[1], 5)}

    def arguments(k):
        a, b, c, d = (noise(4, 4 * k + i) for i in range(4))
        return Pair(a, [7, (b,)]), collections.OrderedDict({"w": c, 3: 0.5 * k}), d, True

    f = tn.compile(body)
    for k in range(3):
        assert contents(f(*arguments(k), scale=k / 4)) == contents(body(*arguments(k), scale=k / 4))
    assert f.recordings == 1


def test_keywords_in_another_order_or_by_position_give_the_same():
    f = tn.compile(lambda a, b: a - b)
    a, b = tn.asarray([5]), tn.asarray([3])
    for _ in range(2):
        results = f(a, b), f(a, b=b), f(a=a, b=b), f(b=b, a=a), f.__call__(b=b, a=a)
        assert [x.tolist() for x in results] == [[2]] * 5


def test_each_call_has_new_results():
    f = tn.compile(lambda x: (x + 1, tn.zeros(2), [tn.asarray([1, 2])]))
    results = [f(tn.asarray([k])) for k in range(4)]
    for _, zeros, literal in results:
        zeros += 1
        literal[0] += 1
    assert [(a.tolist(), b.tolist(), c[0].tolist()) for a, b, c in results] == [
        ([k + 1], [1, 1], [2, 3]) for k in range(4)
    ]


def test_a_result_that_is_an_argument_or_a_view_stays_one():
    def body(x):
        y = x * 2
        return x, x[1:], y, y[::-1]

    f = tn.compile(body)
    for _ in range(3):
        x = tn.zeros(3)
        same, tail, y, flipped = f(x)
        tail += 1
        y[0] = 7
        assert same is x
        assert (x.tolist(), flipped.tolist()) == ([0, 1, 1], [0, 0, 7])


@pytest.mark.parametrize(
    "other",
    [
        lambda: tn.ones((2, 3), dtype=tn.int32),
        lambda: tn.ones((3, 2), dtype=tn.float32),
        lambda: tn.ones((3, 2), dtype=tn.float32).mT,
        lambda: tn.ones((2, 6), dtype=tn.float32)[:, ::2],
        lambda: tn.broadcast_to(tn.ones((2, 3), dtype=tn.float32), (2, 3)),
        lambda: tn.ones((0, 3), dtype=tn.float32),
    ],
)
def test_another_dtype_shape_stride_or_writability_is_not_replayed(other):
    def body(x):
        x += 1
        return x * 2

    f = same_as_plain(body, lambda k: [noise((2, 3), k)])
    same_as_plain(body, lambda k: [other()], compiled=f)


def test_another_address_or_alignment_is_replayed(device):
    f = same_as_plain(lambda x: x * x + 1, lambda k: [noise(5000, k, device)[k : k + 4500]], 5)
    assert f.recordings == 1


def test_another_device_records_anew(gpu):
    f = tn.compile(lambda x: x + 1)
    assert [f(tn.ones(2, device=d)).device for d in ("cpu", gpu) * 2] == ["cpu", gpu] * 2


@pytest.mark.parametrize(
    "values",
    [(1, True, 1.0, 1 + 0j), (0j, complex(0, -0.0)), ("a", b"a", None), ((1,), [1], (True,))],
    ids=str,
)
def test_plain_values_count_by_type_and_value(values):
    f = tn.compile(lambda x, value: (x + 1, value.__class__, value))
    for value in values * 2:
        assert repr(f(tn.ones(1), value)[1:]) == repr((type(value), value))
    assert f.recordings == len(values)


def test_equal_values_that_are_other_objects_share_a_recording():
    f = tn.compile(lambda x, n, part, dtype, name: tn.astype(x[part] + n, dtype))
    for _ in range(3):
        result = f(tn.arange(4), int("1000"), slice(1, 3), tn.int16, "".join("ab"))
        assert result.tolist() == [1001, 1002]
    assert f.recordings == 1


@pytest.mark.parametrize("gaps", [(20, 0), (0, 20), (1, -1, 0, 2, 20, 1)], ids=str)
def test_arguments_may_come_to_overlap(device, gaps):
    def body(a, b):
        a += b
        b *= 2
        return a + b

    def arguments(k):
        x = noise(40, k, device)
        return x[5:15], x[5 + gaps[k] : 15 + gaps[k]]

    same_as_plain(body, arguments, len(gaps))


def test_an_argument_may_overlap_what_the_body_holds():
    def run(wrap):
        held = tn.arange(8.0)

        @wrap
        def f(x):
            x += 1
            return held[:4] * x

        return [f(x).tolist() for x in (tn.zeros(4), held[:4], held[2:6], tn.ones(4), held[:4])]

    assert run(tn.compile) == run(lambda f: f)


def test_a_joint_counts_by_its_members(device):
    def body(joint):
        joint.write(joint.read() * 2)
        return joint, tn.sum(joint.read())

    def arguments(k):
        return [tn.Joint([noise((n, 2), k + n, device) for n in (1, 3, 2)], None)]

    f = same_as_plain(body, arguments)
    assert f.recordings == 1
    same_as_plain(body, lambda k: [tn.Joint([noise(n, k, device) for n in (2, 1, 3)])], 2, f)


def test_numpy_arrays_are_written_in_place_and_its_scalars_are_arrays():
    @tn.compile
    def f(x, scale):
        assert type(x) is type(scale) is tn.Array
        x *= scale
        return x + 1

    for k in range(3):
        x = np.arange(3, dtype=np.float32)
        assert f(x, np.float32(k)).tolist() == [1, 1 + k, 1 + 2 * k]
        assert x.tolist() == [0, k, 2 * k]
    assert f(tn.ones(3, dtype=tn.float32), np.float32(2)).tolist() == [3, 3, 3]
    assert f.recordings == 1


def test_torch_parameters_are_updated_in_place():
    torch = pytest.importorskip("torch")

    @tn.compile
    def descend(parameters, gradients, rate):
        for p, g in zip(parameters, gradients, strict=True):
            p -= rate * g

    parameters = [torch.nn.Parameter(torch.ones(n)) for n in (1, 2)]
    for rate in 0.5, 0.25, 0.125:
        descend(parameters, [torch.ones(n) for n in (1, 2)], rate)
    assert [p.tolist() for p in parameters] == [[0.125], [0.125] * 2]
    assert descend.recordings == 1


def test_another_librarys_array_is_returned_only_if_it_is_not_new():
    held = np.zeros(2)
    f = tn.compile(lambda x: tn.add(x, 1, out=held))
    assert f(tn.ones(2)) is f(tn.ones(2)) is held
    with pytest.raises(ValueError, match="new array of another library"):
        tn.compile(lambda x: (x + 1, held * 2))(tn.ones(2))


@dataclasses.dataclass
class Box:
    item: object


@dataclasses.dataclass(frozen=True)
class Sealed:
    item: object


@pytest.mark.parametrize(
    "body",
    [
        lambda x, s: Box(x),
        lambda x, s: [Box(s * 2)],
        lambda x, s: Sealed(x + 1),
        lambda x, s: types.SimpleNamespace(y=x + 1),
        lambda x, s: lambda g: g * x,
        lambda x, s: (x + k for k in range(2)),
        lambda x, s: {1, 2},
    ],
)
def test_a_new_object_that_a_replay_would_not_make_is_no_result(body):
    with pytest.raises(TypeError, match=r"returns a new \w+, which a replay would not make"):
        tn.compile(body)(tn.ones(1), 0.5)


def test_a_value_or_an_older_object_may_be_a_result():
    older = Box(1)
    f = same_as_plain(
        lambda x, s: (older, Sealed(s), slice(1, s), x.dtype, x.device, np.float32(2)),
        lambda k: [tn.ones(1), k // 2 / 2],
        4,
    )
    assert f(tn.ones(1), 0.5)[0] is older


class Attributes(dict):
    def __init__(self, **items):
        super().__init__(items)
        self.__dict__ = self


class Scaled(dict):
    def __init__(self, x, scale):
        self["x"], self.scale = x, scale


@pytest.mark.parametrize("kind", [Attributes, Scaled])
def test_the_attributes_of_a_dict_are_arguments_and_results_too(kind):
    f = tn.compile(lambda d: kind(x=d["x"] * d.scale, scale=d.scale + 1))
    for k in range(4):
        result = f(kind(x=tn.full(1, 2.0 + k), scale=tn.full(1, float(k))))
        assert (result["x"].tolist(), result.scale.tolist()) == ([(2 + k) * k], [k + 1])
    assert f.recordings == 1
    with pytest.raises(ValueError, match="changed which items d holds"):
        tn.compile(lambda d: setattr(d, "scale", 3))(kind(x=tn.ones(1), scale=2))


class Layers(list):
    @tn.compile
    def apply(self, x):
        return x * self[0]


@pytest.mark.parametrize("kind", [Layers, collections.deque, set, collections.UserDict])
def test_a_container_whose_changes_would_not_be_seen_is_refused(kind):
    with pytest.raises(TypeError, match=f"items is a {kind.__name__}, in which a later call"):
        tn.compile(lambda items: len(items))(kind())


def test_such_a_container_may_have_compiled_methods():
    assert Layers([2]).apply(tn.ones(1)).tolist() == [2]


def test_an_array_that_is_given_twice_is_one_object():
    def body(parameters):
        for p in {id(p): p for p in parameters}.values():
            p += 1

    same_as_plain(body, lambda k: [[noise(2, k)] * 2 if k % 2 else [noise(2, k), noise(2, 9)]], 4)


def test_a_numpy_string_is_a_plain_value():
    same_as_plain(lambda x, name: x * len(name), lambda k: [noise(2, k), np.str_("a" * k)])
    with pytest.raises(TypeError, match=r"^compile: an argument"):
        double(np.array(["a"]))


def test_a_write_to_what_was_copied_on_import_is_refused():
    @tn.compile
    def increment(x):
        x += 1

    increment(np.zeros(2))
    swapped = np.zeros(2, dtype=np.dtype(np.float64).newbyteorder())
    with pytest.raises(ValueError, match=r"copied on import \(x\)"):
        increment(swapped)
    assert double(swapped + 1).tolist() == [2, 2]


@pytest.mark.parametrize("make", [iter, lambda xs: (x for x in xs), lambda xs: {0: xs[0]}.values()])
def test_an_iterator_is_refused(make):
    with pytest.raises(TypeError, match=r"xs\['all'\] is a .*pass a list"):
        tn.compile(lambda xs: [x + 1 for x in xs["all"]])({"all": make([tn.ones(1)])})


@pytest.mark.parametrize(
    "change",
    [
        lambda xs: xs.append(xs[0]),
        lambda xs: xs.__setitem__(0, xs[0] + 1),
        lambda xs: xs[1].update(a=xs[0]),
        lambda xs: xs[1].clear(),
    ],
)
def test_a_body_that_leaves_other_items_in_a_container_is_refused(change):
    with pytest.raises(ValueError, match="changed which items xs"):
        tn.compile(change)([tn.ones(1), {"a": tn.ones(1)}])


def test_an_item_may_be_updated_in_place():
    @tn.compile
    def f(state):
        state["count"] += 1

    state = {"count": tn.zeros(1)}
    for _ in range(3):
        f(state)
    assert state["count"].tolist() == [3]


class Counter:
    def __init__(self):
        self.total = tn.zeros(2)

    @tn.compile
    def add(self, x):
        self.total += x
        return self


def test_a_method_records_for_each_object_and_keeps_none_alive():
    a, b = Counter(), Counter()
    for _ in range(3):
        assert a.add(tn.ones(2)) is a
        Counter.add(b, tn.full(2, 2.0))
    assert (a.total.tolist(), b.total.tolist(), a.add.recordings) == ([3, 3], [6, 6], 2)
    assert "add" in a.add.explain(tn.ones(2))
    gone = weakref.ref(a)
    del a
    assert (gone(), b.add.recordings) == (None, 1)


def test_a_recording_keeps_no_array_argument_alive():
    f = tn.compile(lambda xs: xs[0] + xs[1])
    for _ in range(2):
        xs = [np.ones(3), np.ones(3)]
        gone = weakref.ref(xs[0])
        f(xs)
        del xs
        assert gone() is None


def test_a_function_in_a_cycle_is_collected():
    def make():
        @tn.compile
        def f(x):
            return x + f.recordings

        f(tn.ones(1))
        return weakref.ref(f)

    gone = make()
    gc.collect()
    assert gone() is None


def test_recordings_are_bounded_and_those_in_use_stay():
    runs = []
    f = tn.compile(lambda x: runs.append(x.size) or x + 1)
    for n in range(2, 300):
        f(tn.ones(1))
        f(tn.ones(n))
    assert (f.recordings, runs.count(1)) == (128, 1)


def test_a_value_that_keeps_recording_is_named_once():
    @tn.compile
    def f(x, step, name):
        return x * step

    with pytest.warns(RuntimeWarning, match="f is recorded anew for each value of step") as caught:
        assert [f(tn.ones(1), k, "same").tolist() for k in range(40)] == [[k] for k in range(40)]
    assert [warning.filename for warning in caught] == [__file__]


def test_an_object_is_named_if_each_call_has_a_new_one_but_not_if_they_last():
    f = tn.compile(lambda box: box.item + 1)
    with warnings.catch_warnings(action="error"):
        layers = [Box(tn.ones(1)) for _ in range(20)]
        assert [f(layer).tolist() for layer in layers] == [[2]] * 20
    with pytest.warns(RuntimeWarning, match="each value of box; it counts by identity"):
        for _ in range(20):
            f(Box(tn.ones(1)))


def test_it_passes_for_the_function():
    assert (double.__name__, double.__doc__) == ("double", "Twice x.")
    assert str(inspect.signature(double)) == "(x)"
    assert pickle.loads(pickle.dumps(double)) is copy.deepcopy(double) is double
    with pytest.raises(TypeError, match="missing 1 required positional argument"):
        double()
    with pytest.raises(TypeError, match="function must be callable, not int"):
        tn.compile(3)


def test_a_compiled_function_inside_another_is_part_of_it():
    f = same_as_plain(lambda x: double(x * 3) - 1, lambda k: [noise(5, k)])
    assert f.explain(noise(5, 0)).startswith("3 steps in 1 plan")


def test_threads_share_a_function_while_others_record():
    f = tn.compile(lambda x, k: tn.sum(x * k + 1))
    wrong = []

    def work(thread):
        for turn in range(300):
            n = 40_000 + (thread + turn) % 5
            if float(f(tn.ones(n), float(turn))) != n * (turn + 1):
                wrong.append((thread, turn))

    threads = [threading.Thread(target=work, args=(k,)) for k in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert wrong == []


def test_another_thread_computes_plainly_during_a_recording():
    seen = []

    @tn.compile
    def f(x):
        other = threading.Thread(target=lambda: seen.append((float(tn.sum(ones)), double(ones))))
        other.start()
        other.join()
        return x + 1

    ones = tn.ones(3)
    assert f(ones).tolist() == f(ones).tolist() == [2, 2, 2]
    assert [(total, x.tolist()) for total, x in seen] == [(3, [2, 2, 2])]


def test_explain_names_what_is_not_fused_and_writes_nothing():
    held = tn.zeros((3, 3))

    def body(x):
        held[...] = x
        x += 1
        return tn.exp(x @ x) + 1

    f, x = tn.compile(body), tn.ones((3, 3))
    text = f.explain(x)
    assert "fused: exp, add" in text
    assert "matrix product" in text
    assert (x.tolist(), held.tolist(), f.recordings) == ([[1] * 3] * 3, [[0] * 3] * 3, 0)


def test_the_example_optimizer_reaches_the_loss_of_torch_adamw():
    pytest.importorskip("torch")
    runpy.run_path(
        str(Path(__file__).parents[3] / "examples" / "torch_optimizer.py"), run_name="__main__"
    )
