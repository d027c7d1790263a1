"""Embeds sentences with a BERT encoder, and finds the nearest others of each one.

    pip install 'tokenizers>=1' huggingface_hub
    python examples/embed.py [--model NAME_OR_FOLDER] [--device DEVICE] [SENTENCE ...]

The tokens of all sentences are the rows of one array, and a Segments says where each sentence
ends. So the dense layers, which are nearly all the work, see no padding. Only attention pads."""

import argparse
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import tenon as tn

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
FILES = ["config.json", "model.safetensors", "tokenizer.json", "sentence_bert_config.json"]
SENTENCES = [
    "A man is playing the guitar.",
    "The central bank raised interest rates again on Thursday.",
    "A kitten sleeps in the sun.",
    "Borrowing is getting more expensive.",
    "Someone strums a few chords.",
    "The cat is having a nap on the warm windowsill.",
]


class Affine(NamedTuple):
    weight: tn.Array
    bias: tn.Array


class Layer(NamedTuple):
    qkv: Affine  # queries, keys and values side by side
    merge: Affine
    attention_norm: Affine
    up: Affine
    down: Affine
    output_norm: Affine


def dense(x: tn.Array, p: Affine) -> tn.Array:
    return x @ p.weight + p.bias


def layer_norm(x: tn.Array, p: Affine, epsilon: float) -> tn.Array:
    d = x - tn.mean(x, axis=-1, keepdims=True)
    return d / tn.sqrt(tn.mean(d * d, axis=-1, keepdims=True) + epsilon) * p.weight + p.bias


def gelu(x: tn.Array) -> tn.Array:
    return 0.5 * x * (1.0 + tn.erf(x * 0.5**0.5))


def attend(qkv: tn.Array, sentences: tn.Segments, heads: int) -> tn.Array:
    """Each token's mixture of the values in its own sentence."""
    batch = sentences.pad(qkv)
    count, longest, _ = batch.shape
    batch = tn.reshape(batch, (count, longest, 3, heads, -1))
    q, k, v = tn.unstack(tn.permute_dims(batch, (2, 0, 3, 1, 4)))  # sentence, head, token, feature
    scores = q @ k.mT * q.shape[-1] ** -0.5
    scores = tn.where(sentences.mask()[:, None, None, :], scores, -tn.inf)
    mixed = tn.permute_dims(tn.softmax(scores, axis=-1) @ v, (0, 2, 1, 3))
    return sentences.unpad(tn.reshape(mixed, (count, longest, -1)))


# Compiling fuses the element-wise steps between the products. All layers share one recording.
@tn.compile
def transform(
    x: tn.Array, sentences: tn.Segments, p: Layer, heads: int, epsilon: float
) -> tn.Array:
    mixed = attend(dense(x, p.qkv), sentences, heads)
    x = layer_norm(x + dense(mixed, p.merge), p.attention_norm, epsilon)
    return layer_norm(x + dense(gelu(dense(x, p.up)), p.down), p.output_norm, epsilon)


class Encoder:
    """From the tokens of each sentence to a unit vector: the direction of their mean state."""

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, tn.Array]) -> None:
        def norm(name: str) -> Affine:
            return Affine(weights[f"{name}.weight"], weights[f"{name}.bias"])

        def linear(*names: str) -> Affine:
            # The file has a row for each output. x @ w is quickest with a row for each input.
            matrix = tn.concat([weights[f"{name}.weight"] for name in names]).mT.copy(order="C")
            return Affine(matrix, tn.concat([weights[f"{name}.bias"] for name in names]))

        def layer(name: str) -> Layer:
            return Layer(
                linear(*(f"{name}.attention.self.{part}" for part in ("query", "key", "value"))),
                linear(f"{name}.attention.output.dense"),
                norm(f"{name}.attention.output.LayerNorm"),
                linear(f"{name}.intermediate.dense"),
                linear(f"{name}.output.dense"),
                norm(f"{name}.output.LayerNorm"),
            )

        self.heads, self.epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self.words = weights["embeddings.word_embeddings.weight"]
        first_type = weights["embeddings.token_type_embeddings.weight"][0]
        self.positions = weights["embeddings.position_embeddings.weight"] + first_type
        self.norm = norm("embeddings.LayerNorm")
        self.layers = [layer(f"encoder.layer.{i}") for i in range(config["num_hidden_layers"])]

    def __call__(self, tokens: Sequence[list[int]]) -> tn.Array:
        ids, sentences = tn.pack(tokens, device=self.words.device)
        places = sentences.cumulative_sum(tn.ones_like(ids)) - 1
        x = tn.take(self.words, ids, axis=0) + tn.take(self.positions, places, axis=0)
        x = layer_norm(x, self.norm, self.epsilon)
        for layer in self.layers:
            x = transform(x, sentences, layer, self.heads, self.epsilon)
        x = sentences.mean(x)
        return x / tn.linalg.vector_norm(x, axis=-1, keepdims=True)


def find(model: str) -> Path:
    """A model's folder. One that is named on the Hugging Face hub is downloaded once."""
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(model, allow_patterns=FILES))


def load(model: str, device: str = "cpu") -> Callable[[list[str]], tn.Array]:
    """A function from sentences to their embeddings."""
    from tokenizers import Tokenizer, Truncation

    folder = find(model)
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise ValueError(f"{model} is not a BERT encoder with exact GELU")
    encoder = Encoder(config, tn.load(folder / "model.safetensors", device=device))

    longest = config["max_position_embeddings"]
    if (limits := folder / "sentence_bert_config.json").exists():
        longest = json.loads(limits.read_text(encoding="utf-8"))["max_seq_length"]
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.padding, tokenizer.truncation = None, Truncation(longest)
    encode = tokenizer.compile().encode_batch
    return lambda texts: encoder([found.ids for found in encode(texts)])


def nearest(vectors: tn.Array, k: int) -> tuple[tn.Array, tn.Array]:
    """For each unit vector, the cosines and the indices of the k others that are most like it."""
    itself = tn.eye(vectors.shape[0], dtype=tn.bool, device=vectors.device)
    return tn.top_k(tn.where(itself, -tn.inf, vectors @ vectors.mT), k)


def main() -> None:
    parser = argparse.ArgumentParser(description="Finds each sentence's nearest others.")
    parser.add_argument("sentences", nargs="*", default=SENTENCES, metavar="SENTENCE")
    parser.add_argument("--model", default=MODEL, help="a name on the hub, or a folder")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    texts = options.sentences
    cosines, indices = nearest(load(options.model, options.device)(texts), min(2, len(texts) - 1))
    for text, scores, others in zip(texts, cosines.tolist(), indices.tolist(), strict=True):
        print(text)
        for score, other in zip(scores, others, strict=True):
            print(f"  {score:5.2f}  {texts[other]}")


if __name__ == "__main__":
    main()
