"""A familiar name or call that Tenon spells differently says what to write."""

import functools
import inspect
import pickle
import pydoc
import re
import sys

import pytest
import tenon as tn
from tenon import _hints

X = tn.ones((2, 2))
OWNERS = [(X, _hints.ARRAY), *((sys.modules[name], h) for name, h in _hints.MODULES.items())]


@pytest.mark.parametrize(("owner", "hints"), OWNERS, ids=["Array", *_hints.MODULES])
def test_a_hinted_name_is_absent_and_what_its_hint_names_exists(owner, hints):
    for name, hint in hints.items():
        assert not hasattr(owner, name) and name not in dir(owner), name
        with pytest.raises(AttributeError, match=re.escape(f"'{name}'; write {hint}")):
            getattr(owner, name)
        for root, path in re.findall(r"\b(tenon|x|a)((?:\.\w+)+)", hint):
            functools.reduce(getattr, path.split(".")[1:], tn if root == "tenon" else X)
    with pytest.raises(AttributeError, match=r"has no attribute 'nonsense'$"):
        _ = owner.nonsense


@pytest.mark.parametrize(
    ("call", "hint"),
    [
        ("tn.array", "tenon.asarray"),
        ("tn.concatenate", "tenon.concat"),
        ("tn.dot", "a @ b"),
        ("tn.cumsum", "tenon.cumulative_sum"),
        ("tn.outer", "tenon.linalg.outer"),
        ("tn.random.randn", "tenon.random.normal"),
        ("tn.linalg.norm", "vector_norm"),
        ("tn.fft.rfft2", "rfftn(x, axes=(-2, -1))"),
        ("x.numpy()", "x.to_numpy"),
        ("tn.sum(x, (0, 1))", "write axis=(0, 1)"),
        ("tn.concat([x, x], None)", "write axis=None"),
        ("tn.concat(x, x)", "by keyword: axis=, out="),
        ("tn.diff(x, 2)", "by keyword: axis=, n="),
        ("tn.zeros(2, float)", "by keyword: dtype="),
        ("x.item(3)", "write index=3"),
        ("tn.where(x > 0)", "write nonzero(mask)"),
        ("tn.std(x, ddof=1)", "write correction="),
        ("tn.random.normal(size=3)", "write shape="),
    ],
)
def test_the_error_says_what_to_write(call, hint):
    with pytest.raises((AttributeError, TypeError), match=re.escape(hint)):
        eval(call, {"tn": tn, "x": X})


def functions(*modules):
    return [
        (module, name, value)
        for module in modules
        for name, value in vars(module).items()
        if inspect.isbuiltin(value) and not name.startswith("_")
    ]


def test_every_axis_given_by_position_is_told_its_keyword():
    for _, name, function in functions(tn, tn.linalg, tn.fft):
        parameters = inspect.signature(function).parameters.values()
        keywords = [p.name for p in parameters if p.kind is p.KEYWORD_ONLY]
        if "axis" in keywords:
            with pytest.raises(TypeError, match=f"{name}: .*axis="):
                function(*[X] * (len(parameters) - len(keywords)), 0)


def test_a_function_shows_its_own_name_and_is_pickled_by_it():
    for module, name, function in functions(tn, tn.random, tn.linalg, tn.fft):
        assert function.__name__ == name and pickle.loads(pickle.dumps(function)) is function
        assert hasattr(tn, name) or function.__module__ == module.__name__
    text = pydoc.render_doc(tn.random.normal, renderer=pydoc.plaintext)
    assert "function normal in module tenon.random" in text and "\nnormal(shape, *" in text


def test_the_hints_put_no_hook_in_the_way_of_an_arrays_attributes():
    assert tn.Array.__getattribute__ is object.__getattribute__
    assert not hasattr(tn.Array, "__getattr__")


def test_a_joint_of_unlike_shapes_says_how_to_flatten_them():
    with pytest.raises(ValueError, match=r"arrays\[1\] has shape .* axis=None"):
        tn.Joint(iter([tn.ones((2, 3)), tn.ones(3)]))
