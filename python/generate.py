"""Writes the extension's entry points and its type stub, from interface.pyi and tenon.h.

Usage: generate.py INTERFACE HEADER C_FOLDER STUB

For each function f of the interface, calls.c gets an entry point that binds the arguments, converts
each by its annotation, and calls py_f, which calls.h declares and a file in src/ defines. The
element-wise operations are taken from the header, and their py_f is written here too.

Two things are read from the package beside the interface: the methods of Array that _methods.py
defines, which are forwarded to it, and which module publishes a function _f as f.
"""

import ast
import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Converter:
    """How an annotation becomes a C value."""

    function: str
    type: str
    omitted: str = ""  # the value that stands for None; without one the function sees None itself
    by_address: bool = False


OPERAND = Converter("py_to_operand", "const tn_array *", "tn_none()")
CONVERTERS = {
    "ArrayLike": OPERAND,
    "Output": Converter("py_to_output", "tn_array *", "NULL"),
    "Iterable[ArrayLike]": Converter("py_to_operands", "py_list", by_address=True),
    "RaggedArrays": Converter("py_to_ragged_operands", "py_list", by_address=True),
    "Iterable[Output]": Converter("py_to_outputs", "py_list", by_address=True),
    "Shape": Converter("py_to_shape", "py_shape", by_address=True),
    "Axes": Converter("py_to_axes", "py_axes", by_address=True),
    "Axes | None": Converter("py_to_axes_or_all", "py_axes", by_address=True),
    "Axis": Converter("py_to_axis", "int", "TN_FLAT"),
    "Diagonal": Converter("py_to_diagonal", "int64_t"),
    "DTypeLike": Converter("py_to_dtype", "tn_dtype", "TN_DEFAULT_DTYPE"),
    "DTypeLike | Array": Converter("py_to_dtype_of", "tn_dtype"),
    "DeviceLike": Converter("py_to_device", "tn_device *", "NULL"),
    "Placement": Converter("py_to_placement", "tn_device *"),
    "PaddedLength": Converter("py_to_padded_length", "int64_t", "TN_DEFAULT_LENGTH"),
    "Copying": Converter("py_to_copying", "tn_copying"),
    "bool": Converter("py_to_bool", "bool"),
    "int": Converter("py_to_integer", "int64_t"),
    "float": Converter("py_to_double", "double"),
}
# The types whose object counts as the first operand of its methods, so that a list among the
# arguments goes to its device; and the function that counts it.
RECEIVERS = {"Segments": "py_count_segments"}
# The functions whose list is first offered as it is to py_try_f, which may decline.
SHORTCUTS = {"concat", "stack", "split_into", "stack_padded", "unstack_padded_into"}
FAST_PARAMETERS = "PyObject *self, PyObject *const *vector, Py_ssize_t count, PyObject *keywords"
PLAIN_PARAMETERS = "PyObject *self, PyObject *args, PyObject *kwargs"


@dataclass
class Parameter:
    name: str
    annotation: str
    default: ast.expr | None


@dataclass
class Conversion:
    """The C code for one parameter."""

    type: str
    statements: list[str]
    by_address: bool = False


def convert(parameter: Parameter, given: str, choices: list[str]) -> Conversion:
    """Declares the parameter's C variable and fills it from the object `given`, which is NULL if
    the argument was left out. A parameter with no converter is passed on as an object, or NULL for
    None."""
    name, annotation = parameter.name, parameter.annotation
    default = ast.literal_eval(parameter.default) if parameter.default else None
    optional = annotation.endswith(" | None") and annotation not in CONVERTERS
    bare = annotation.removesuffix(" | None") if optional else annotation
    converter = CONVERTERS.get(bare)
    extra = ""
    if choices:
        converter = Converter("py_to_choice", "int", "-1")
        extra = f", (const char *const[]){{{', '.join(map(json.dumps, choices))}, NULL}}"
        default = default and choices.index(default)
    if converter is None or (optional and not converter.omitted):
        keeps_none = parameter.default is None or default is not None
        value = given if keeps_none else f"{given} == Py_None ? NULL : {given}"
        return Conversion("PyObject *", [f"PyObject *{name} = {value};"])

    def step(source: str) -> str:
        return f'if (!{converter.function}(&call, "{name}", {source}, &{name}{extra})) goto done;'

    lines = [f"{converter.type} {name};"]
    if parameter.default is None:
        lines.append(step(given))
    elif default is None and not optional:
        lines.append(step(f"{given} ? {given} : Py_None"))
    else:
        if default is None or converter is OPERAND:
            # The header gives tn_none() the meaning of each such default.
            lines.append(f"if (!{given}) {name} = {converter.omitted};")
        elif default == ():
            lines.append(f"if (!{given}) {name}.count = 0;")
        elif converter.by_address:
            lines.append(f"if (!{given}) {name} = ({converter.type}){{1, {{{default}}}}};")
        else:
            lines.append(f"if (!{given}) {name} = {json.dumps(default)};")
        if optional:
            lines.append(f"else if ({given} == Py_None) {name} = {converter.omitted};")
        lines.append(f"else {step(given)}")
    return Conversion(converter.type, lines, converter.by_address)


def choices_of(annotation: str) -> list[str]:
    """The strings of a Literal, which lists them in the order of the header's enumeration."""
    return re.findall(r"'(\w+)'", annotation) if annotation.startswith("Literal[") else []


def parameters_of(arguments: ast.arguments, skip: int) -> list[Parameter]:
    """The parameters after self or cls. One that gathers positional arguments comes as a tuple."""
    positional = arguments.posonlyargs + arguments.args
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    pairs = list(zip(positional, defaults, strict=True))[skip:]
    pairs += [(arguments.vararg, None)] if arguments.vararg else []
    pairs += zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    parameters = []
    for argument, default in pairs:
        assert argument.annotation is not None
        annotation = ast.unparse(argument.annotation)
        if argument is arguments.vararg:
            annotation = f"Iterable[{annotation}]"
        parameters.append(Parameter(argument.arg, annotation, default))
    return parameters


def text_signature(node: ast.FunctionDef, receiver: str, skip: int) -> str:
    """The parameter list in the form that inspect reads from a docstring."""
    bare = ast.parse(ast.unparse(node)).body[0]
    assert isinstance(bare, ast.FunctionDef)
    for argument in ast.walk(bare.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    parts = [part for part in ast.unparse(bare.args).split(", ") if part][skip:]
    if receiver:
        parts = [receiver, *([] if "/" in parts else ["/"]), *parts]
    return f"({', '.join(parts)})"


def is_class_method(node: ast.FunctionDef) -> bool:
    return any(ast.unparse(decorator) == "classmethod" for decorator in node.decorator_list)


def docstring(node: ast.FunctionDef | ast.ClassDef) -> str:
    return ast.get_docstring(node) or ""


@dataclass
class Writer:
    """Collects calls.h and calls.c."""

    forwarded: set[str]
    homes: dict[str, str]
    header: list[str] = field(default_factory=list)
    source: list[str] = field(default_factory=list)
    keywords: dict[str, int] = field(default_factory=dict)

    def signature(self, node: ast.FunctionDef, skip: int) -> str:
        """The initialiser of a py_signature."""
        parameters = parameters_of(node.args, skip)
        keys = [self.keywords.setdefault(p.name, len(self.keywords)) for p in parameters]
        gathers = node.args.vararg is not None
        positional = len(node.args.posonlyargs + node.args.args) - skip
        return (
            f"{{.count = {len(parameters)}, .positional = {positional}, "
            f".unnamed = {max(len(node.args.posonlyargs) - skip, int(gathers))}, "
            f".required = {sum(p.default is None for p in parameters)}, "
            f".gathers = {json.dumps(gathers)}, .keywords = py_keywords, "
            f".keys = {{{', '.join(map(str, keys or [0]))}}}}}"
        )

    def shortcut(self, symbol: str, name: str, declared: list[str], passed: list[str]) -> list[str]:
        """The statements that try a shortcut, given the parameters that follow the list."""
        first = f"py_call *call, PyObject **result, PyObject *{name}"
        self.header.append(f"py_outcome py_try_{symbol}({first}, {', '.join(declared)});")
        attempt = f"py_try_{symbol}(&call, &result, given[0], {', '.join(passed)})"
        return [
            f'if (!(given[0] = py_listed(&call, "{name}", given[0]))) goto done;',
            f"if (!call.huge_integers && {attempt} != PY_DECLINED) goto done;",
        ]

    def entry_point(self, node: ast.FunctionDef, symbol: str, label: str, owner: str) -> None:
        skip = int(bool(owner))
        parameters = parameters_of(node.args, skip)
        conversions = {
            p.name: convert(p, f"given[{i}]", choices_of(p.annotation))
            for i, p in enumerate(parameters)
        }
        declared = ["py_call *call", *["PyObject *self"] * skip]
        passed = ["&call", *["self"] * skip]
        for name, c in conversions.items():
            declared.append(f"const {c.type} *{name}" if c.by_address else f"{c.type} {name}")
            passed.append(f"&{name}" if c.by_address else name)
        self.header.append(f"PyObject *py_{symbol}({', '.join(declared)});")

        # A list may be borrowed, so no Python code may run after its conversion.
        body = [line for c in conversions.values() if c.type != "py_list" for line in c.statements]
        if symbol in SHORTCUTS:
            body += self.shortcut(symbol, parameters[0].name, declared[2:], passed[2:])
        body += [line for c in conversions.values() if c.type == "py_list" for line in c.statements]
        if owner in RECEIVERS and node.name != "__new__" and not is_class_method(node):
            body.insert(0, f"{RECEIVERS[owner]}(&call, self);")
        operands = [name for name, c in conversions.items() if c.type == OPERAND.type]
        if operands:
            dtype = "dtype" if "dtype" in conversions else "TN_DEFAULT_DTYPE"
            lists = [f"&{name}" for name, c in conversions.items() if c.type == "py_list"]
            body.append(
                f"if (call.huge_integers && !py_admit_huge(&call, {dtype}, {(*lists, 'NULL')[0]}, "
                f"TN_ARRAYS({', '.join(operands)}))) goto done;"
            )
        lines = [
            f"static const py_signature signature = {self.signature(node, skip)};",
            f"PyObject *given[{max(len(parameters), 1)}] = {{0}}, *result = NULL;",
            "py_call call;",
            f'py_begin(&call, "{label}");',
            "if (!py_bind(&call, &signature, vector, count, keywords, given)) goto done;",
            *body,
            f"result = py_{symbol}({', '.join(passed)});",
            "done: return py_end(&call, result);",
        ]
        self.source += [f"static PyObject *enter_{symbol}({FAST_PARAMETERS}) {{"]
        self.source += [f"    {line}" for line in lines] + ["}"]

    def method(self, node: ast.FunctionDef, owner: str) -> str:
        """Writes the code for a function or a method, and returns its PyMethodDef."""
        skip = int(bool(owner))
        symbol = f"{owner.lower()}_{node.name.strip('_')}".strip("_")
        if node.args.kwarg:
            self.header.append(f"PyObject *py_{symbol}({PLAIN_PARAMETERS});")
            target, flags = f"py_{symbol}", "METH_VARARGS"
        elif owner == "Array" and node.name in self.forwarded:
            target, flags = f"forward_{node.name}", "METH_VARARGS"
            self.source += [
                f"static PyObject *{target}({PLAIN_PARAMETERS}) {{",
                "    static PyObject *function;",
                f'    return py_forward(&function, "{node.name}", self, args, kwargs);',
                "}",
            ]
        else:
            label = owner if node.name == "__new__" else node.name
            if owner in RECEIVERS and label != owner:  # as the library's messages name it
                label = f"{owner.lower()}.{label}"
            self.entry_point(node, symbol, label if owner else label.strip("_"), owner)
            target, flags = f"enter_{symbol}", "METH_FASTCALL"
        receiver = "$self" if owner else "$module"
        if is_class_method(node):
            receiver, flags = "$type", f"{flags} | METH_CLASS"
        signature = text_signature(node, receiver, skip)
        name = node.name[1:] if not owner and node.name in self.homes else node.name
        doc = json.dumps(f"{name}{signature}\n--\n\n{docstring(node)}")
        cast = "(PyCFunction)(void (*)(void))"
        return f'{{"{name}", {cast}{target}, {flags} | METH_KEYWORDS, {doc}}}'

    def table(self, declaration: str, rows: list[str]) -> None:
        self.header.append(f"extern {declaration}[];")
        self.source += [f"{declaration}[] = {{", *(f"    {row}," for row in rows), "    {0}};"]

    def type(self, node: ast.ClassDef) -> None:
        name = node.name.lstrip("_")
        prefix, doc = f"py_{name.lower()}", docstring(node)
        if name in RECEIVERS:
            self.header.append(f"void {RECEIVERS[name]}(py_call *call, PyObject *self);")
        methods, getters = [], []
        for item in node.body:
            if not isinstance(item, ast.FunctionDef) or not docstring(item):
                continue
            if item.decorator_list and not is_class_method(item):
                getter = f"{prefix}_get_{item.name.strip('_').lower()}"
                self.header.append(f"PyObject *{getter}(PyObject *self, void *closure);")
                setter = "NULL"
                if f"@{item.name}.setter" in ast.unparse(node):
                    setter = f"{prefix}_set_{item.name}"
                    self.header.append(
                        f"int {setter}(PyObject *self, PyObject *value, void *closure);"
                    )
                text = json.dumps(docstring(item))
                getters.append(f'{{"{item.name}", {getter}, {setter}, {text}, NULL}}')
            elif item.name == "__new__":
                row = self.method(item, name)
                self.header.append(f"PyObject *{prefix}_construct({PLAIN_PARAMETERS});")
                self.source += [
                    f"PyObject *{prefix}_construct({PLAIN_PARAMETERS}) {{",
                    f"    static PyMethodDef method = {row};",
                    "    return py_construct(&method, self, args, kwargs);",
                    "}",
                ]
                doc = f"{name}{text_signature(item, '', 1)}\n--\n\n{doc}\n\n{docstring(item)}"
            else:
                methods.append(self.method(item, name))
        self.table(f"PyMethodDef {prefix}_methods", methods)
        self.table(f"PyGetSetDef {prefix}_getters", getters)
        self.header.append(f"extern char {prefix}_doc[];")
        self.source.append(f"char {prefix}_doc[] = {json.dumps(doc)};")

    def module(self, tree: ast.Module) -> None:
        functions, published = [], []
        for node in tree.body:
            if isinstance(node, ast.FunctionDef) and node.name in self.homes:
                published.append(f'{{"{self.homes[node.name]}", {self.method(node, "")}}}')
            elif isinstance(node, ast.FunctionDef):
                functions.append(self.method(node, ""))
            elif isinstance(node, ast.ClassDef) and docstring(node):
                self.type(node)
        self.table("PyMethodDef py_functions", functions)
        self.table("py_published py_published_functions", published)
        self.table("py_keyword py_keywords", [f'{{"{name}", NULL}}' for name in self.keywords])


def elementwise(header: str) -> tuple[list[str], list[str]]:
    """The stubs and the C definitions of the operations in the header's element-wise section."""
    section = header.split("/* ---- Element-wise operations")[1].split("/* ---- ")[0]
    declaration = r"/\* ((?:(?!\*/).)*) \*/\s*TN_CHECKED tn_array \*tn_(\w+)\(([^)]*)\);"
    stubs, definitions = [], []
    for comment, name, declared in re.findall(declaration, section, re.DOTALL):
        operands = re.findall(r"\*(\w+)", declared)
        annotated = ", ".join(f"{operand}: ArrayLike" for operand in operands)
        doc = re.sub(r"\n \* ", " ", comment)
        stubs.append(
            f"\ndef {name}({annotated}, /, *, out: Output | None = None) -> Array:\n"
            f'    """{doc}"""\n'
        )
        passed = ", ".join(operands)
        definitions.append(
            f"PyObject *py_{name}(py_call *call, {declared}, tn_array *out) {{\n"
            f"    return PY_EITHER(call, out, tn_{name}, tn_{name}_into, {passed});\n}}"
        )
    if len(stubs) != section.count("TN_CHECKED tn_array *"):
        sys.exit("generate.py: an element-wise operation in the header has no comment of its own")
    return stubs, definitions


def read_package(package: Path) -> tuple[set[str], dict[str, str]]:
    """The Writer's `forwarded` and `homes`."""
    forwarded = re.findall(r"^def (\w+)", (package / "_methods.py").read_text("utf-8"), re.M)
    homes = {
        f"_{name}": f"tenon.{path.stem}"
        for path in package.glob("[a-z]*.py")
        for name in re.findall(r"from \._tenon import _(\w+) as \1\b", path.read_text("utf-8"))
    }
    return set(forwarded), homes


def update(path: Path, text: str) -> None:
    """Leaves an unchanged file alone, so that nothing is rebuilt."""
    if not path.exists() or path.read_text("utf-8") != text:
        path.write_text(text, "utf-8")


def main() -> None:
    interface, header, folder, stub = map(Path, sys.argv[1:])
    stubs, definitions = elementwise(header.read_text("utf-8"))
    text = interface.read_text("utf-8") + "\n# Element-wise operations\n" + "".join(stubs)
    writer = Writer(*read_package(interface.parent / "tenon"))
    writer.module(ast.parse(text))
    notice = "/* Written by generate.py. */"
    includes = ['#include "arguments/bind.h"', '#include "import/operands.h"']
    declarations = [notice, "#pragma once", *includes, *writer.header, ""]
    source = [notice, '#include "calls.h"', *definitions, *writer.source, ""]
    update(folder / "calls.h", "\n".join(declarations))
    update(folder / "calls.c", "\n".join(source))
    update(stub, text)


if __name__ == "__main__":
    main()
