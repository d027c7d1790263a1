"""Generators in compiled functions advance as in the plain function, however they are reached."""

import contextlib
import copy
import gc
import sys
import weakref
from types import SimpleNamespace

import pytest
import tenon as tn
from tenon.random import Generator
from twice import contents, noise, same_as_plain

DRAWS = {
    "dropout": lambda g, x: tn.where(
        g.uniform(x.shape, dtype=x.dtype, device=x.device) < 0.5, x, 0
    ),
    "normal": lambda g, x: [g.normal(n, dtype=x.dtype, device=x.device) for n in (3, 0, 2)],
    "integers": lambda g, x: x[g.integers(0, 6, 4, device=x.device)],
    "permutation": lambda g, x: g.permutation(x),
    "choice": lambda g, x: (g.choice(x, (2, 2)), g.choice(x, 3, replace=False)),
    "weighted": lambda g, x: (g.choice(6, 5, p=x * x), g.choice(x, 2, replace=False, p=x * x)),
    "none drawn": lambda g, x: (g.choice(x, 0, replace=False, p=x * x), g.uniform(2)),
    "wide": lambda g, x: g.integers(0, 2**64, 3, dtype=tn.uint64),
    "unused": lambda g, x: [g.uniform(5), g.uniform(2)][1],
    "returned": lambda g, x: (g, g.uniform(2)),
}


@pytest.mark.parametrize("name", DRAWS)
def test_any_generator_replays_as_an_argument(name, device):
    DRAWS[name](Generator(), noise(6, 0, device))
    assert same_as_plain(DRAWS[name], lambda k: (Generator(k), noise(6, k, device))).recordings == 1


@pytest.mark.parametrize("name", DRAWS)
def test_a_generator_that_the_body_reaches_advances(name):
    plain, state, x = Generator(1), SimpleNamespace(generator=Generator(1)), noise(6, 0)
    f = tn.compile(lambda x: DRAWS[name](state.generator, x))
    for _ in range(3):
        assert contents(f(x)) == contents(DRAWS[name](plain, x))
        assert state.generator.uniform(1).tolist() == plain.uniform(1).tolist()
    assert f.recordings == 1


def test_a_rebound_variable_is_the_new_generator():
    f = tn.compile(lambda: generator.uniform(2))
    for seed in 1, 2:
        generator = Generator(seed)
        assert tn.concat([f(), f(), f()]).tolist() == tn.random.uniform(6, seed=seed).tolist()


def test_one_generator_may_be_in_several_places_and_then_not():
    def make(shared):
        def body(a, b):
            return a.uniform(2), shared.uniform(3), b[0].uniform(1), a.uniform(1), b[0]

        return body

    def run(wrap):
        shared, other, third = Generator(0), Generator(1), Generator(2)
        f = wrap(make(shared))
        pairs = (shared, shared), (other, third), (other, other), (third, shared)
        results = [f(a, [b]) for a, b in pairs]
        assert [result[-1] for result in results] == [b for _, b in pairs]
        return contents(results)

    assert run(tn.compile) == run(lambda body: body)


def test_a_recording_that_does_not_suit_draws_nothing():
    generator = Generator(0)
    f = tn.compile(lambda x: generator.uniform(x.shape))
    drawn = [f(tn.ones(n)) for n in (2, 3, 2, 3, 2)]
    assert tn.concat(drawn).tolist() == tn.random.uniform(12, seed=0).tolist()


def test_a_failed_check_leaves_the_draws_before_it():
    def body(g, x, i):
        return g.uniform(3), x[i], g.uniform(4)

    same_as_plain(body, lambda k: (Generator(k), tn.ones(2), tn.asarray([k])), calls=4)


def test_explain_does_not_advance():
    given, held = Generator(0), Generator(1)
    tn.compile(lambda g: g.uniform(3) + held.normal(3)).explain(given)
    assert contents([given, held]) == contents([Generator(0), Generator(1)])


def test_a_generator_of_the_bodys_own_starts_again_in_each_call():
    def body(x):
        generator = Generator(5)
        return generator.uniform(2) + x, generator, generator.permutation(4)

    f = same_as_plain(body, lambda k: [noise(2, k)])
    first, second = (f(noise(2, 0))[1] for _ in range(2))
    assert f.recordings == 1 and first is not second
    unseeded = tn.compile(lambda: Generator().uniform(()))
    assert len({float(unseeded()) for _ in range(4)}) == 4 and unseeded.recordings == 1


@pytest.mark.parametrize("returns", [False, True])
def test_a_generator_that_is_made_on_first_use_goes_on(returns):
    state = SimpleNamespace(generator=None)

    @tn.compile
    def f():
        state.generator = state.generator or Generator(3)
        return state.generator.uniform(2), returns and state.generator

    results = [f() for _ in range(4)]
    assert tn.concat([x for x, _ in results]).tolist() == tn.random.uniform(8, seed=3).tolist()
    assert f.recordings == 1 and all(kept is (returns and state.generator) for _, kept in results)


def test_a_body_may_keep_an_argument_once_but_not_in_each_call():
    state, generator = SimpleNamespace(), Generator(0)
    f = tn.compile(lambda g: setattr(state, "generator", g))
    f(generator)
    drawn = tn.concat([state.generator.uniform(1), generator.uniform(1)])
    assert drawn.tolist() == tn.random.uniform(2, seed=0).tolist()
    with pytest.raises(ValueError, match="keeps"):
        f(generator)


def test_a_recording_does_not_keep_an_argument_alive():
    f, generator = tn.compile(lambda g: g.uniform(1)), Generator()
    f(generator), f(generator)
    gone = weakref.ref(generator)
    del generator
    assert gone() is None and f.recordings == 1


def test_replays_leak_nothing():
    def body(g, segments, i):
        own = Generator(1)
        return own, segments.expand(g.uniform(2)[i]), tn.pack([own.normal(2)]), g, segments

    f, given = tn.compile(body), (Generator(), tn.Segments([1, 2]))

    def usage():
        for i in [0, 1], [0, 2], [1, 1]:
            with contextlib.suppress(IndexError):
                f(*given, tn.asarray(i))
        gc.collect()
        counted = map(sys.getrefcount, (*given, Generator, tn.Segments))
        return tn.Device("cpu").counters()["bytes_in_use"], *counted

    assert usage() == usage() and f.recordings == 1


def test_a_copy_in_the_body_is_refused():
    with pytest.raises(ValueError, match="compiled function cannot copy"):
        tn.compile(lambda g: copy.copy(g).uniform(1))(Generator())
