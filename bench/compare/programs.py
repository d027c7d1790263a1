"""The groups of compiled functions. A program is written once for Tenon, and again for each peer
that has a better form of it. native/loops.c has the same programs in C."""

from .contestants import LOOP, PLAIN, TORCH_COMPILE
from .model import Group, Input, Row, Target
from .workloads import by

# ---- Each defines f, with `xp` as the library.

CHAIN = """
def f(a, b):
    return (a * b + 2.0 * a - b) * 0.5
"""
GELU = """
def f(a):
    return 0.5 * a * (1.0 + xp.tanh(0.7978845608 * (a + 0.044715 * a * a * a)))
"""
DISTANCE = """
def f(a, b):
    d = a - b
    return xp.sum(d * d)
"""
DISTANCE_BY_DOT = """
def f(a, b):
    d = a - b
    return d.dot(d)
"""
SOFTMAX = """
def f(a):
    e = xp.exp(a - xp.max(a, axis=-1, keepdims=True))
    return e / xp.sum(e, axis=-1, keepdims=True)
"""
NUMPY_SOFTMAX = """
def f(a):
    e = a - a.max(-1, keepdims=True)
    xp.exp(e, out=e)
    e /= e.sum(-1, keepdims=True)
    return e
"""
LAYER_NORM = """
def f(a, b, c):
    d = a - xp.mean(a, axis=-1, keepdims=True)
    return d / xp.sqrt(xp.mean(d * d, axis=-1, keepdims=True) + 1e-5) * b + c
"""
NUMPY_LAYER_NORM = """
def f(a, b, c):
    d = a - a.mean(-1, keepdims=True)
    d /= xp.sqrt(xp.vecdot(d, d, keepdims=True) / a.shape[-1] + 1e-5)
    d *= b
    d += c
    return d
"""
RUNGE_KUTTA = """
def lorenz(x, y, z):
    return 10.0 * (y - x), x * (28.0 - z) - y, x * y - 2.5 * z

def f(x, y, z):
    h = 0.01
    x1, y1, z1 = lorenz(x, y, z)
    x2, y2, z2 = lorenz(x + h / 2 * x1, y + h / 2 * y1, z + h / 2 * z1)
    x3, y3, z3 = lorenz(x + h / 2 * x2, y + h / 2 * y2, z + h / 2 * z2)
    x4, y4, z4 = lorenz(x + h * x3, y + h * y3, z + h * z3)
    return (
        x + h / 6 * (x1 + 2.0 * (x2 + x3) + x4),
        y + h / 6 * (y1 + 2.0 * (y2 + y3) + y4),
        z + h / 6 * (z1 + 2.0 * (z2 + z3) + z4),
    )
"""
ADAM = """
def f(parameters, gradients, means, squares, rate):
    for p, g, m, v in zip(parameters, gradients, means, squares):
        m *= 0.9
        m += 0.1 * g
        v *= 0.999
        v += 0.001 * g * g
        p -= rate * m / (xp.sqrt(v) + 1e-8)
"""
JAX_ADAM = """
def f(parameters, gradients, means, squares, rate):
    means = [0.9 * m + 0.1 * g for m, g in zip(means, gradients)]
    squares = [0.999 * v + 0.001 * g * g for v, g in zip(squares, gradients)]
    steps = [rate * m / (xp.sqrt(v) + 1e-8) for m, v in zip(means, squares)]
    return [p - step for p, step in zip(parameters, steps)], means, squares
"""
TORCH_ADAM = """
for p, gradient in zip(a, g):
    p.grad = gradient
optimizer = xp.optim.Adam(a, lr=0.1, fused=True)
"""
# PyTorch corrects the averages' bias. At this rate the loop's first step is the same as its.
ADAM_CALL = f"f(a, g, m, v, {0.001**0.5})"

# numexpr's kernels are parsed once. A literal with a point would make it compute in float64, so
# such constants are arguments.
NUMEXPR = """
from numpy import float32, vecdot

def kernel(names, text):
    return xp.NumExpr(text, [(name, float) for name in names.split()])
"""
NUMEXPR_CHAIN = """
k, half = kernel("a b half", "(a * b + 2 * a - b) * half"), float32(0.5)
f = lambda a, b: k(a, b, half)
"""
NUMEXPR_GELU = """
k = kernel("a half p q", "half * a * (1 + tanh(p * (a + q * a * a * a)))")
constants = float32(0.5), float32(0.7978845608), float32(0.044715)
f = lambda a: k(a, *constants)
"""
# Its own sum runs on one thread, and is slower than NumPy's.
NUMEXPR_DISTANCE = """
k = kernel("a b", "(a - b) ** 2")
f = lambda a, b: k(a, b).sum()
"""
NUMEXPR_SOFTMAX = """
k = kernel("a m", "exp(a - m)")
def f(a):
    e = k(a, a.max(-1, keepdims=True))
    e /= e.sum(-1, keepdims=True)
    return e
"""
NUMEXPR_LAYER_NORM = """
centre, finish = kernel("a m", "a - m"), kernel("d s b c", "d * s * b + c")
def f(a, b, c):
    d = centre(a, a.mean(-1, keepdims=True))
    return finish(d, (vecdot(d, d, keepdims=True) / a.shape[-1] + 1e-5) ** -0.5, b, c)
"""
NUMEXPR_RUNGE_KUTTA = """
dx, dy = kernel("x y", "10 * (y - x)"), kernel("x y z", "x * (28 - z) - y")
dz, move = kernel("x y z b", "x * y - b * z"), kernel("s k h", "s + h * k")
finish = kernel("s k1 k2 k3 k4 h", "s + h * (k1 + 2 * (k2 + k3) + k4)")
beta, half, whole, sixth = map(float32, (2.5, 0.005, 0.01, 0.01 / 6))
def f(*state):
    x, y, z = state
    slopes = [(dx(x, y), dy(x, y, z), dz(x, y, z, beta))]
    for h in half, half, whole:
        x, y, z = (move(s, k, h) for s, k in zip(state, slopes[-1]))
        slopes.append((dx(x, y), dy(x, y, z), dz(x, y, z, beta)))
    return [finish(*terms, sixth) for terms in zip(state, *slopes)]
"""

# The name in native/loops.c, the program, and the peers' own forms.
PROGRAMS = {
    "chain": ("chain", CHAIN, {"numexpr": NUMEXPR_CHAIN}),
    "GELU": (
        "gelu",
        GELU,
        {
            "numexpr": NUMEXPR_GELU,
            "torch": "f = lambda a: xp.nn.functional.gelu(a, approximate='tanh')",
        },
    ),
    "distance": (
        "distance",
        DISTANCE,
        {"numexpr": NUMEXPR_DISTANCE, "numpy": DISTANCE_BY_DOT, "torch": DISTANCE_BY_DOT},
    ),
    "softmax": (
        "softmax",
        SOFTMAX,
        {
            "numexpr": NUMEXPR_SOFTMAX,
            "numpy": NUMPY_SOFTMAX,
            "torch": "f = lambda a: a.softmax(-1)",
        },
    ),
    "layer norm": (
        "layer_norm",
        LAYER_NORM,
        {
            "numexpr": NUMEXPR_LAYER_NORM,
            "numpy": NUMPY_LAYER_NORM,
            "torch": "f = lambda a, b, c: xp.layer_norm(a, b.shape, b, c)",
        },
    ),
    "Runge-Kutta": ("runge_kutta", RUNGE_KUTTA, {"numexpr": NUMEXPR_RUNGE_KUTTA}),
}
COMPILE = "\nf = xp.compile(f)"
JIT = "\nimport jax\nf = jax.jit(f)"
# conda-forge's PyTorch does not link its kernels to SLEEF. Its own probe of vector code fails for
# that reason, and it would quietly generate scalar code.
INDUCTOR = """
import ctypes, pathlib, sys, torch._inductor.config
for sleef in pathlib.Path(sys.prefix).glob("lib/libsleef.so"):
    ctypes.CDLL(sleef, ctypes.RTLD_GLOBAL)
    torch._inductor.config.cpp.vec_isa_ok = True
f = xp.compile(f, dynamic=False)
"""
BESIDE_OTHERS = [Target(beside=PLAIN, worst=0.9), Target(beside=LOOP)]


def program(name: str, inputs: list[Input], result: Input, *, torch_compile: bool) -> Row:
    loop, source, forms = PROGRAMS[name]
    names = "abc"[: len(inputs)]
    setup = {"tenon": source + COMPILE, "jax": source + JIT, "numexpr": NUMEXPR + forms["numexpr"]}
    setup |= {peer: forms.get(peer, source) for peer in ("numpy", "torch")}
    setup["tenon_plain"] = source
    if torch_compile:
        # It fuses its own functions too, but would call a BLAS for the dot product.
        best = source if name == "distance" else setup["torch"]
        setup["torch_compile"] = best + INDUCTOR
    call = f"f({', '.join(names)})"
    code = dict.fromkeys(setup, call) | {"loops": loop}
    # JAX may return before it has computed. One result's end is the end of the call.
    code["jax"] = f"{call}.block_until_ready()"
    if name == "Runge-Kutta":
        code["jax"] = f"out = {call}; out[0].block_until_ready()"
    named = dict(zip(names, inputs, strict=True))
    return Row(
        f"{name}, {by(inputs[0].shape)}", named, code, setup=setup, native_out=result, slack=1e-5
    )


def compiled() -> Group:
    """torch.compile takes seconds for each function, so it runs at one size of each."""
    rows = []
    for name in ("chain", "GELU", "distance"):
        for n in (256, 10_000, 250_000, 4_000_000):
            x = Input((n,), values="real")
            inputs = [x] if name == "GELU" else [x, x]
            rows.append(program(name, inputs, x, torch_compile=n == 250_000))
    for name in ("softmax", "layer norm"):
        for shape in ((16, 128), (16384, 384)):
            x, row = Input(shape, values="real"), Input(shape[1:], values="real")
            inputs = [x] if name == "softmax" else [x, row, row]
            rows.append(program(name, inputs, x, torch_compile=shape[0] > 16))
    for n in (8, 250_000):
        x = Input((n,), values="real")
        rows.append(program("Runge-Kutta", [x, x, x], Input((3, n)), torch_compile=n == 8))
    return Group(rows, [Target(mean=3, worst=0.8), *BESIDE_OTHERS, Target(beside=TORCH_COMPILE)])


def adam_inputs(count: int, longest: int) -> dict[str, Input]:
    values = {"a": "real", "g": "whole", "m": "zeros", "v": "zeros"}
    return {name: Input((-longest,), values=kind, count=count) for name, kind in values.items()}


def adam() -> Group:
    setup = {"tenon": ADAM + COMPILE, "torch_fused": TORCH_ADAM, "tenon_plain": ADAM, "numpy": ADAM}
    code = {
        "tenon": ADAM_CALL,
        "torch_fused": "optimizer.step()",
        "tenon_plain": ADAM_CALL,
        "loops": "adam",
    }
    rows = [
        Row(
            f"{count:,} arrays of 1..{longest}",
            adam_inputs(count, longest),
            code,
            setup=setup,
            reference=ADAM_CALL,
            slack=1e-5,
        )
        for count, longest in [(300, 200), (5000, 200), (300, 30000)]
    ]
    return Group(rows, [Target(mean=10, worst=1), *BESIDE_OTHERS])


def new_shapes(count: int) -> Row:
    """GELU, on an array of another length at each call."""
    # The plain call runs first, so that what any first call costs is not taken for the recording's.
    shapes = "\nfrom itertools import cycle\nshapes = cycle(xs)"
    setup = dict.fromkeys(("numpy", "tenon_plain"), GELU + shapes)
    setup |= {"tenon": f"{GELU}{shapes}\nf(xs[0]){COMPILE}", "jax": GELU + shapes + JIT}
    call = "f(next(shapes))"
    code = {"tenon": call, "tenon_plain": call, "jax": f"{call}.block_until_ready()"}
    inputs = {"xs": Input((-10_000,), values="real", count=count)}
    return Row("GELU", inputs, code, setup=setup, reference=call, slack=1e-5)


def first_adam() -> Row:
    setup = {"tenon": ADAM + COMPILE, "tenon_plain": ADAM, "numpy": ADAM, "jax": JAX_ADAM + JIT}
    code = dict.fromkeys(("tenon", "tenon_plain"), ADAM_CALL)
    code["jax"] = f"out = jax.block_until_ready({ADAM_CALL})[0]"
    inputs = adam_inputs(250, 200)
    return Row("Adam over 250 arrays", inputs, code, setup=setup, reference=ADAM_CALL, slack=1e-5)
