"""How a stub spells types: the Python values that a C type takes and gives, and the imports that this needs."""

import ast
import builtins
from collections.abc import Collection

from autoc.compiler.lower.docstrings import source_text
from autoc.compiler.semantics import types
from autoc.compiler.semantics.memoryviews import MemoryView
from autoc.compiler.semantics.symbols import Namespace
from autoc.compiler.semantics.types import Type

_ITEM_COUNTS = {"list": 1, "set": 1, "frozenset": 1, "dict": 2, "type": 1, "tuple": 1}


class Speller:
    def __init__(self, namespace: Namespace, body: list[ast.stmt], defined: Collection[str],
                 members: Collection[str]) -> None:
        """`defined` are the stub's own top-level names, and `members` those in its classes."""
        self.namespace, self.defined = namespace, defined
        self.import_of = _imports(body)
        self.taken = {*defined, *members}
        self.imports: set[str] = set()

    def name(self, module: str, name: str) -> str:
        """A name from another module, qualified if the stub has one of its own like it."""
        statement = f"from {module} import {name}"
        if name in self.taken or self.import_of.get(name, statement) != statement:
            alias = f"_{module.replace('.', '_')}"
            self.imports.add(f"import {module} as {alias}")
            return f"{alias}.{name}"
        if module != "builtins":
            self.imports.add(statement)
        return name

    def builtin(self, name: str) -> str:
        return self.name("builtins", name)

    def anything(self) -> str:
        return self.name("typing", "Any")

    def of(self, kind: Type, taken: bool = False) -> str:
        """What a value of this type becomes in Python; if `taken`, what can become one."""
        if isinstance(kind, types.Void):
            return "None"
        if isinstance(kind, types.Object):
            return self._object(kind)
        if isinstance(kind, types.Enum) and kind.python_module and not taken:
            return self._class(kind.python_module, kind.origin.name)
        if isinstance(kind, types.Number):
            if types.is_character(kind):
                return f"{self.builtin('str')} | {self.builtin('int')}" if taken else self.builtin("str")
            return self.builtin("bool" if types.is_bool(kind) else "int" if isinstance(kind, types.Int) else
                                "float" if isinstance(kind, types.Float) else "complex")
        if isinstance(kind, types.Reference):
            return self.of(kind.target, taken)
        if isinstance(kind, types.CppType) and kind.python_form:
            return self._cpp(kind, taken)
        if types.is_chars(kind):
            return self._string(taken)
        if isinstance(kind, types.Array):
            container = self.name("collections.abc", "Iterable") if taken else self.builtin("list")
            return f"{container}[{self.of(kind.target, taken)}]"
        if isinstance(kind, types.CTuple):
            return f"{self.builtin('tuple')}[{', '.join(self.of(item, taken) for item in kind.items)}]"
        if type(kind) is types.Struct:
            container = self.name("collections.abc", "Mapping") if taken else self.builtin("dict")
            return f"{container}[{self.builtin('str')}, {self.anything()}]"
        return self.anything()

    def _cpp(self, kind: types.CppType, taken: bool) -> str:
        form = kind.python_form
        if form in ("bytes", "complex"):
            return self._string(taken) if form == "bytes" else self.builtin(form)
        wider = taken and {"list": "Iterable", "set": "Iterable", "dict": "Mapping"}.get(form)
        container = self.name("collections.abc", wider) if wider else self.builtin(form)
        return f"{container}[{', '.join(self.of(item, taken) for item in kind.items)}]"

    def _string(self, taken: bool) -> str:
        directives = self.namespace.directives
        if taken:
            names = ["bytes", "bytearray"] + ["str"] * bool(directives["c_string_encoding"])
            return " | ".join(map(self.builtin, names))
        return self.builtin(str(directives["c_string_type"]).replace("unicode", "str"))

    def _class(self, module: str, name: str) -> str:
        if module == self.namespace.name:
            return name if name in self.defined else self.anything()
        return self.name(module.replace("__builtin__", "builtins"), name)

    def _object(self, kind: types.Object) -> str:
        if isinstance(kind, types.Extension):
            return self._class(kind.module, kind.origin.name)
        name = kind.origin.name
        # Before Python 3.12, no type covers the objects that have a buffer.
        if isinstance(kind, MemoryView) or kind.type_object is None or not hasattr(builtins, name):
            return self.anything()
        items = [self.of(item) for item in kind.arguments] or [self.anything()] * _ITEM_COUNTS.get(name, 0)
        items += ["..."] * (name == "tuple" and (kind.variadic or not kind.arguments))
        return self.builtin(name) + f"[{', '.join(items)}]" * bool(items)

    def annotation(self, node: ast.expr) -> str | None:
        """An annotation as it stands, if type checkers can read it."""
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            try:
                node = ast.parse(node.value.strip(), mode="eval").body
            except SyntaxError:
                return None
        return self.written(node) if _is_type(node) else None

    def written(self, node: ast.expr) -> str | None:
        """An expression as it stands, if every name in it means something in the stub."""
        names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)} - set(self.defined)
        unknown = [name for name in names if name not in self.import_of and not hasattr(builtins, name)]
        if unknown:
            return None
        self.use(names)
        return source_text(node, "") or None

    def use(self, names: Collection[str]) -> None:
        for name in names:
            self.imports.update(filter(None, self.import_of.get(name, "").split("\n")))


def _is_type(node: ast.expr) -> bool:
    match node:
        case ast.Subscript(base, index):
            name, items = getattr(base, "attr", getattr(base, "id", "")), getattr(index, "elts", [index])
            if name == "Callable" and items and isinstance(items[0], ast.List):
                items = [*items[0].elts, *items[1:]]
            return name in ("Literal", "Annotated") or (not isinstance(index, ast.List) and all(map(_is_type, items)))
        case ast.BinOp(left, ast.BitOr(), right):
            return _is_type(left) and _is_type(right)
        case ast.Constant(value):
            return value is None or value is ...
    return isinstance(node, ast.Name | ast.Attribute)


def _imports(body: list[ast.stmt]) -> dict[str, str]:
    """For each imported name, the statements that bind it."""
    found: dict[str, str] = {}
    for node in body:
        if isinstance(node, ast.Import):
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                if alias.name.partition(".")[0] != "cython":
                    found[name] = f"{found.get(name, '')}\n{ast.unparse(ast.Import([alias]))}".lstrip()
        elif isinstance(node, ast.ImportFrom) and (node.module or "").partition(".")[0] not in ("cython", "__future__"):
            for alias in node.names:
                statement = ast.ImportFrom(node.module, [alias], node.level)
                found.setdefault(alias.asname or alias.name, ast.unparse(statement))
    return found
