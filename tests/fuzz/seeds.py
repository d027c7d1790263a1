"""Writes the fuzzers' seeds, by the formats' descriptions, into FOLDER/TARGET for each target."""

import io
import json
import struct
import sys
import zipfile
from pathlib import Path
from unittest import mock


def npy(descr, shape, size, *, fortran=False, version=1):
    header = f"{{'descr': {descr!r}, 'fortran_order': {fortran}, 'shape': {shape}, }}\n".encode()
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + bytes(range(size))


def npz(members, method):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            with archive.open(name, "w", force_zip64=True) as member:
                member.write(content)
    return file.getvalue()


def safetensors(*entries):
    header, end = {"__metadata__": {"note": 'a "{" \u00e9', "step": [1]}}, 0
    for name, dtype, shape, size in entries:
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [end, end + size]}
        end += size
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + bytes(range(end))


ARRAYS = [
    npy("<f4", (2, 3), 24),
    npy(">c16", (), 16, version=2),
    npy(">f2", (2, 1, 2), 8, fortran=True, version=3),
    npy("|b1", "(3L,)", 3),
    npy("<i8", (0, 2**40), 0),
    npy("float32", (1,), 4),
    npy("|u1", (1,) * 32, 1),
    npy([("a", "<i4")], (1,), 4),
]
MEMBERS = {"a.npy": ARRAYS[0], "folder/": b"", "folder/\u6a29.npy": ARRAYS[3]}
ARCHIVES = [
    npz(MEMBERS, zipfile.ZIP_STORED),
    npz(MEMBERS, zipfile.ZIP_DEFLATED),
    npz({}, zipfile.ZIP_STORED),
    safetensors(("a", "U8", [3], 3), ("b\n", "BF16", [2, 2], 8), ("c", "F64", [0], 0)),
    safetensors(("x", "C64", [], 8)),
]
with mock.patch.object(zipfile, "ZIP64_LIMIT", 1):
    ARCHIVES.append(npz(MEMBERS, zipfile.ZIP_STORED))

MIXED = [
    npz(MEMBERS | {"text.npy": npy("<U1", (1,), 4), "notes": b"{}"}, zipfile.ZIP_STORED),
    safetensors(("q", "F8_E4M3", [2], 2), ("x", "I16", [1], 2)),
    ARCHIVES[0] + ARCHIVES[1],
    # Longer than the input: the zeros that the target appends complete it.
    npy("<f8", (10000,), 0),
]

for target, seeds in {
    "npy": ARRAYS,
    "archive": ARCHIVES,
    "file": ARRAYS + ARCHIVES + MIXED,
}.items():
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(seeds):
        (folder / f"seed-{index}").write_bytes(seed)
