"""The groups of what inference needs: single functions, and the encoder of examples/embed.py."""

from pathlib import Path

import numpy as np

from .model import Array, Group, Input, Row, Target
from .programs import COMPILE
from .workloads import by, spell

SCIPY = "from scipy import special"
GELU = """
def f(a):
    return 0.5 * a * (1.0 + xp.erf(a * 0.5**0.5))
"""


def beside_torch(name: str, shape: tuple[int, ...], tenon: str, torch: str, scipy: str) -> Row:
    """NumPy lacks these functions, so with SciPy's help it only gives the right result."""
    return Row(
        f"{name}, {by(shape)}",
        {"a": Input(shape, values="real")},
        {"tenon": tenon, "torch": torch},
        reference=scipy,
        setup={"numpy": SCIPY, "tenon": GELU + COMPILE},
        slack=1e-5,
    )


def top_k(k: int, shape: tuple[int, ...]) -> Row:
    """Both find the indices too, but PyTorch's are not defined among equal values."""
    forms = f"xp.top_k(a, {k})[0]", f"a.topk({k})[0]", f"-xp.sort(-a)[..., :{k}]"
    return beside_torch(f"top {k}", shape, *forms)


def functions() -> Group:
    softmax = "xp.softmax(a, axis=-1)", "a.softmax(-1)", "special.softmax(a, -1)"
    gelu = "f(a)", "xp.nn.functional.gelu(a)", "a * special.ndtr(a)"
    rows = [
        *(beside_torch("softmax", s, *softmax) for s in [(30720, 40), (4096, 512), (64, 100_000)]),
        *(beside_torch("GELU", s, *gelu) for s in [(40, 1536), (1280, 1536)]),
        top_k(10, (64, 100_000)),
    ]
    return Group(rows, [Target(worst=1)])


# ---- The encoder

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "embed.py"
LAYERS, HEADS, WIDTH, INNER, WORDS, EPSILON = 6, 12, 384, 1536, 30522, 1e-12
CONFIG = {"num_hidden_layers": LAYERS, "num_attention_heads": HEADS, "layer_norm_eps": EPSILON}


def minilm_weights() -> dict[str, Array]:
    """Random weights with the names and shapes of all-MiniLM-L6-v2's."""
    rng = np.random.default_rng(0)
    shapes: dict[str, tuple[int, ...]] = {
        "embeddings.word_embeddings": (WORDS, WIDTH),
        "embeddings.position_embeddings": (512, WIDTH),
        "embeddings.token_type_embeddings": (2, WIDTH),
        "embeddings.LayerNorm": (WIDTH,),
    }
    layer = {f"attention.self.{name}": (WIDTH, WIDTH) for name in ("query", "key", "value")} | {
        "attention.output.dense": (WIDTH, WIDTH),
        "attention.output.LayerNorm": (WIDTH,),
        "intermediate.dense": (INNER, WIDTH),
        "output.dense": (WIDTH, INNER),
        "output.LayerNorm": (WIDTH,),
    }
    shapes |= {f"encoder.layer.{i}.{name}": layer[name] for i in range(LAYERS) for name in layer}
    weights = {}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = 0.05 * rng.standard_normal(shape, np.float32) + (
            len(shape) == 1
        )
        if not name.endswith("_embeddings"):
            weights[f"{name}.bias"] = 0.05 * rng.standard_normal(shape[0], np.float32)
    return weights


MODEL = f"""
from {__name__} import CONFIG, EPSILON, EXAMPLE, HEADS, LAYERS, WIDTH, minilm_weights
w = {{name: xp.asarray(x, copy=True) for name, x in minilm_weights().items()}}
"""
TENON_ENCODER = """
import runpy
f = runpy.run_path(str(EXAMPLE))["Encoder"](CONFIG, w)
"""
# For the peers, given dense, norm, attend and gelu.
PEER_ENCODER = """
def encode(tokens, mask):
    x = w["embeddings.word_embeddings.weight"][tokens]
    x += w["embeddings.position_embeddings.weight"][: tokens.shape[-1]]
    x += w["embeddings.token_type_embeddings.weight"][0]
    x = norm(x, "embeddings.LayerNorm")
    for layer in (f"encoder.layer.{i}." for i in range(LAYERS)):
        parts = [dense(x, f"{layer}attention.self.{name}") for name in ("query", "key", "value")]
        q, k, v = (part.reshape(*tokens.shape, HEADS, -1).swapaxes(1, 2) for part in parts)
        y = attend(q, k, v, mask[:, None, None]).swapaxes(1, 2).reshape(x.shape)
        x = x + dense(y, layer + "attention.output.dense")
        x = norm(x, layer + "attention.output.LayerNorm")
        y = gelu(dense(x, layer + "intermediate.dense"))
        x = norm(x + dense(y, layer + "output.dense"), layer + "output.LayerNorm")
    x = (x * mask[..., None]).sum(1)
    return x / xp.sqrt((x * x).sum(1))[:, None]
"""
TORCH_ENCODER = """
F = xp.nn.functional
dense = lambda x, name: F.linear(x, w[name + ".weight"], w[name + ".bias"])
norm = lambda x, name: F.layer_norm(x, (WIDTH,), w[name + ".weight"], w[name + ".bias"], EPSILON)
attend, gelu = F.scaled_dot_product_attention, F.gelu

@xp.inference_mode()
def f(sentences):
    tokens = xp.nn.utils.rnn.pad_sequence(sentences, True, -1)
    return encode(tokens, tokens >= 0)
"""
NUMPY_ENCODER = """
from scipy import special
dense = lambda x, name: x @ w[name + ".weight"].T + w[name + ".bias"]
attend = lambda q, k, v, mask: special.softmax(q @ k.mT / q.shape[-1] ** 0.5, -1) @ v
gelu = lambda x: x * special.ndtr(x)
f = lambda sentences: xp.concat([encode(x[None], x[None] >= 0) for x in sentences])

def norm(x, name):
    x = (x - x.mean(-1, keepdims=True)) / xp.sqrt(x.var(-1, keepdims=True) + EPSILON)
    return x * w[name + ".weight"] + w[name + ".bias"]
"""


def encoder() -> Group:
    setup = {
        "tenon": MODEL + TENON_ENCODER,
        "torch": MODEL + PEER_ENCODER + TORCH_ENCODER,
        "numpy": MODEL + PEER_ENCODER + NUMPY_ENCODER,
    }
    inputs = {"sentences": Input((-40,), "int64", "indices", count=64, scale=WORDS)}
    call = "f(sentences)"
    code = dict.fromkeys(("tenon", "torch"), call)
    row = Row("64 sentences of 1..40 tokens", inputs, code, reference=call, setup=setup, slack=1e-5)
    return Group([row], [Target(worst=1.5)])


# ---- The rest

NUMPY_LEFT_PADDING = """
lengths = xp.fromiter(map(len, xs), int)
longest = lengths.max()
out = xp.zeros((len(xs), longest), xs[0].dtype)
out[xp.arange(longest, 0, -1) <= lengths[:, None]] = xp.concat(xs)
"""
GENERATORS = {
    "tenon": "g = xp.random.Generator(1)",
    "numpy": "g = xp.random.default_rng(1)",
    "torch": "g = xp.Generator().manual_seed(1)",
}


def distinct(x: Array) -> list[Array]:
    return [np.unique(x)]


def draws() -> list[Row]:
    """Each library has its own stream, so only what was drawn at all is compared."""

    def row(name: str, *forms: str) -> Row:
        code = dict(zip(GENERATORS, forms, strict=False))
        inputs = {"p": Input((100,), "float64", "ones")}
        setup = {who: f"{source}\np = p / 100" for who, source in GENERATORS.items()}
        return Row(name, inputs, code, setup=setup, invariants=distinct)

    n = 1_000_000
    return [
        row(
            f"integers, {n}",
            f"g.integers(0, 1000, ({n},))",
            f"g.integers(0, 1000, {n})",
            f"xp.randint(1000, ({n},), generator=g)",
        ),
        row(f"permutation, {n}", *[f"g.permutation({n})"] * 2, f"xp.randperm({n}, generator=g)"),
        row(
            f"choice by 100 weights, {n}",
            f"g.choice(100, ({n},), p=p)",
            f"g.choice(100, {n}, p=p)",
            f"xp.multinomial(p, {n}, True, generator=g)",
        ),
    ]


def rest() -> Group:
    rows = [
        beside_torch(
            name, (4096, 512), f"xp.{name}(a, axis=-1)", f"a.{name}(-1)", f"special.{name}(a, -1)"
        )
        for name in ("log_softmax", "logsumexp")
    ]
    rows += [
        beside_torch(
            "softmax axis 0",
            (4096, 512),
            "xp.softmax(a, axis=0)",
            "a.softmax(0)",
            "special.softmax(a, 0)",
        ),
        beside_torch("sigmoid", (1_000_000,), "xp.sigmoid(a)", "a.sigmoid()", "special.expit(a)"),
        beside_torch("erf", (1_000_000,), "xp.erf(a)", "a.erf()", "special.erf(a)"),
        top_k(10, (4_000_000,)),
        top_k(1000, (16, 100_000)),
        top_k(8, (4096, 64)),
    ]
    left = spell(
        "xp.stack_padded(xs, side='left')",
        NUMPY_LEFT_PADDING,
        "xp.nn.utils.rnn.pad_sequence(xs, True, padding_side='left')",
    )
    rows.append(
        Row("left padding, 4,000 rows of up to 60", {"xs": Input((-60,), count=4000)}, left)
    )
    return Group(rows + draws(), [Target()])
