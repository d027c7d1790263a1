"""examples/embed.py, on a small model with random weights, beside plain NumPy in float64."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest
import tenon as tn
from safetensors.numpy import save_file
from scipy import special
from tokenizers import Padding, Tokenizer, models, pre_tokenizers

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "embed.py"
WORDS, WIDTH, HEADS, INNER, LAYERS, LONGEST, EPSILON = 30, 24, 3, 40, 2, 12, 1e-3
CONFIG = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "num_hidden_layers": LAYERS,
    "num_attention_heads": HEADS,
    "max_position_embeddings": LONGEST,
    "layer_norm_eps": EPSILON,
}


def random_weights():
    shapes = {
        "embeddings.word_embeddings.weight": (WORDS, WIDTH),
        "embeddings.position_embeddings.weight": (LONGEST, WIDTH),
        "embeddings.token_type_embeddings.weight": (2, WIDTH),
    }
    parts = {"embeddings.LayerNorm": (WIDTH,)}
    for layer in (f"encoder.layer.{i}" for i in range(LAYERS)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            parts[f"{layer}.attention.{name}"] = (WIDTH, WIDTH)
        parts[f"{layer}.intermediate.dense"] = (INNER, WIDTH)
        parts[f"{layer}.output.dense"] = (WIDTH, INNER)
        parts[f"{layer}.attention.output.LayerNorm"] = parts[f"{layer}.output.LayerNorm"] = (WIDTH,)
    for name, shape in parts.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    rng = np.random.default_rng(0)
    return {
        name: rng.normal(name.endswith("Norm.weight"), 0.3, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


WEIGHTS = random_weights()


def reference(tokens):
    """One sentence, and one head at a time."""
    w = {name: x.astype(np.float64) for name, x in WEIGHTS.items()}

    def dense(x, name):
        return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + EPSILON)
        return x * w[f"{name}.weight"] + w[f"{name}.bias"]

    x = w["embeddings.word_embeddings.weight"][tokens]
    x += w["embeddings.position_embeddings.weight"][: len(tokens)]
    x = norm(x + w["embeddings.token_type_embeddings.weight"][0], "embeddings.LayerNorm")
    for layer in (f"encoder.layer.{i}" for i in range(LAYERS)):
        parts = [
            np.hsplit(dense(x, f"{layer}.attention.self.{name}"), HEADS)
            for name in ("query", "key", "value")
        ]
        heads = [
            special.softmax(q @ k.T / np.sqrt(WIDTH / HEADS), axis=1) @ v
            for q, k, v in zip(*parts, strict=True)
        ]
        x += dense(np.hstack(heads), f"{layer}.attention.output.dense")
        x = norm(x, f"{layer}.attention.output.LayerNorm")
        y = dense(x, f"{layer}.intermediate.dense")
        x = norm(
            x + dense(y * special.ndtr(y), f"{layer}.output.dense"), f"{layer}.output.LayerNorm"
        )
    return x.mean(0) / np.linalg.norm(x.mean(0))


@pytest.fixture
def folder(tmp_path):
    """A model whose words are the numbers below WORDS. Like MiniLM's, its tokenizer would pad."""
    tokenizer = Tokenizer(models.WordLevel({str(i): i for i in range(WORDS)}, "0"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.padding = Padding(length=LONGEST)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    save_file(WEIGHTS, tmp_path / "model.safetensors")
    return tmp_path


def sentences(lengths):
    rng = np.random.default_rng(1)
    tokens = [rng.integers(0, WORDS, n) for n in lengths]
    return [" ".join(map(str, x)) for x in tokens], np.stack(
        [reference(x[:LONGEST]) for x in tokens]
    )


def test_ragged_sentences_are_embedded_as_each_is_alone(folder, device):
    embed = runpy.run_path(str(EXAMPLE))["load"](str(folder), device.name)
    # The second batch has the first one's count, total and longest, so it replays.
    for lengths in ([5, 1, 20, 7, 2], [2, 12, 3, 9, 1]):
        texts, expected = sentences(lengths)
        found = embed(texts)
        assert (found.dtype, found.device) == (tn.float32, device)
        np.testing.assert_allclose(found.tolist(), expected, rtol=0, atol=1e-5)


def test_the_example_prints_each_sentences_nearest(folder, monkeypatch, capsys):
    texts, vectors = sentences([3, 8, 5, 1, 6])
    monkeypatch.setattr("sys.argv", ["embed.py", "--model", str(folder), *texts])
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    expected = []
    for text, cosines in zip(texts, vectors @ vectors.T, strict=True):
        expected += [text, *(f"  {cosines[i]:5.2f}  {texts[i]}" for i in np.argsort(-cosines)[1:3])]
    assert capsys.readouterr().out.splitlines() == expected


def test_a_model_of_another_kind_is_refused(folder):
    (folder / "config.json").write_text(json.dumps(CONFIG | {"hidden_act": "relu"}))
    with pytest.raises(ValueError, match="not a BERT encoder"):
        runpy.run_path(str(EXAMPLE))["load"](str(folder))
