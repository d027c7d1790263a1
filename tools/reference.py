"""Prints docs/c-api.md, which is made from the comments and declarations of include/tenon.h."""

import re
from collections.abc import Iterator
from pathlib import Path

HEADER = Path(__file__).resolve().parent.parent / "include" / "tenon.h"
# A comment at the start of a line, and the declarations up to the next one.
ENTRY = re.compile(r"^/\*(.*?)\*/\n(.*?)(?=^/\*|\Z)", re.DOTALL | re.MULTILINE)
CODE_IN_PROSE = re.compile(r"(?<![`\w])((?:tn|TN|TENON)_\w+(?:\([^()]*\))?|_into)")


def prose(comment: str) -> str:
    text = re.sub(r"^ \* ?", "", comment, flags=re.MULTILINE).strip()
    return CODE_IN_PROSE.sub(r"`\1`", re.sub(r"([*<>\[|~])", r"\\\1", text))


def declarations(code: str) -> str:
    """The C form of a block, without the attributes and with each prototype on one line."""
    code = re.sub(r"#ifdef __cplusplus\n.*?#else\n|#endif\n", "", code, flags=re.DOTALL)
    prototype = re.compile(r"TN_(?:API|CHECKED) ([^;]*;)")
    return prototype.sub(lambda found: " ".join(found[1].split()), code).strip()


def paragraphs(header: str) -> Iterator[str]:
    opening = ENTRY.match(header)
    assert opening
    body = header[header.index("/* ---- ") : header.rindex("#ifdef __cplusplus")]
    titles = re.findall(r"^/\* ---- (.*?)(?: \*/)?$", body, flags=re.MULTILINE)
    yield "# C API reference"
    yield "Made from `include/tenon.h` by `python tools/reference.py > docs/c-api.md`."
    yield prose(opening[1].split("\n *\n", 1)[1])
    anchors = (re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles)
    yield " · ".join(f"[{title}](#{anchor})" for title, anchor in zip(titles, anchors, strict=True))
    for comment, code in ENTRY.findall(body):
        text = comment
        if comment.startswith(" ---- "):
            title, _, text = comment.removeprefix(" ---- ").partition("\n")
            yield f"## {title.strip()}"
        if text.strip():
            yield prose(text)
        if code.strip():
            yield f"```h\n{declarations(code)}\n```"


if __name__ == "__main__":
    print("\n\n".join(paragraphs(HEADER.read_text(encoding="utf-8"))))
