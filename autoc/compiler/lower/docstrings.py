"""Docstrings, with what the directives embedsignature and autotestdict make of them."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping, Sequence

from autoc.compiler.lower.builder import Builder
from autoc.compiler.lower.parameters import parameters_for
from autoc.compiler.semantics import types
from autoc.compiler.semantics.program import position
from autoc.compiler.semantics.scopes import Scope, parameters_of
from autoc.compiler.semantics.types import OBJECT, Parameter, Type
from autoc.compiler.syntax import nodes

Def = ast.FunctionDef | ast.AsyncFunctionDef | nodes.CFunctionDef
# In a cdef class these are no attributes, or not with their own docstrings.
_SLOTS_ONLY = frozenset({"__cinit__", "__dealloc__", "__richcmp__", "__nonzero__", "__bool__", "__len__",
                         "__contains__", "__getbuffer__", "__releasebuffer__"})


def docstring(b: Builder, body: list[ast.stmt]) -> str | None:
    match body[:1]:
        case [ast.Expr(ast.Constant(str(doc)))] if b.program.request.optimize < 2:
            return doc
    return None


def source_text(node: ast.expr, otherwise: str) -> str:
    """An expression as Python spells it, if it can."""
    for part in ast.walk(node):
        if isinstance(part, ast.Lambda) or type(part).__module__ == nodes.__name__:
            return otherwise
        if isinstance(part, ast.Constant):
            part.kind = None
    try:
        return ast.unparse(node)
    except ValueError:  # an integer with too many digits, or an f-string that this version cannot spell
        return otherwise


class Signatures:
    """Puts signatures at the top of docstrings, if the directives ask for that."""

    def __init__(self, b: Builder, directives: Mapping[str, object]) -> None:
        self.b = b
        self.string_type = str(directives["c_string_type"])
        # A clinic signature is for functions that have no other; ours always do.
        self.format = directives["embedsignature.format"] if directives["embedsignature"] else "clinic"

    def _joined(self, signature: str, doc: str | None) -> str | None:
        if self.format == "clinic":
            return doc
        import textwrap  # few modules need it

        first, _, rest = (doc or "").expandtabs().partition("\n")
        text = f"{first}\n{textwrap.dedent(rest)}".strip()
        return f"{signature}\n\n{text}" if text else signature

    def _type(self, kind: Type) -> str:
        if isinstance(kind, types.Object):
            return kind.name
        if self.format == "python":
            if types.is_chars(kind) or types.is_character(kind):
                return self.string_type.replace("unicode", "str") if types.is_chars(kind) else "str"
            for family, name in ((types.Int, "int"), (types.Float, "float"), (types.Complex, "complex")):
                if type(kind) is family and not types.is_bool(kind):
                    return name
        return "bool" if types.is_bool(kind) else str(kind)

    def _parameter(self, parameter: Parameter, annotation: ast.expr | None) -> str:
        text, note = parameter.name, annotation and source_text(annotation, "...")
        if parameter.type is not OBJECT and self.format == "python":
            note = note or self._type(parameter.type)
        elif parameter.type is not OBJECT:
            text = f"{self._type(parameter.type)} {text}".replace("* ", "*")
        text += f": {note}" if note else ""
        return text + (f"{' = ' if note else '='}{source_text(parameter.default, '...')}" if parameter.default else "")

    def _parameters(self, node: Def, parameters: Sequence[Parameter]) -> list[str]:
        written: Sequence[nodes.CParam | ast.arg] = (
            node.type.params if isinstance(node, nodes.CFunctionDef) else parameters_of(node.args))
        if self.format == "python" and self.b.scope.kind == "class" and parameters and parameters[0].type is types.TYPE:
            parameters = [parameters[0]._replace(type=OBJECT), *parameters[1:]]
        texts = [self._parameter(known, each.annotation) for known, each in zip(parameters, written, strict=True)]
        if not isinstance(node, nodes.CFunctionDef):
            arguments = node.args
            last = [f"**{texts.pop()}"] if arguments.kwarg else []
            star = [f"*{texts.pop()}"] if arguments.vararg else ["*"] * bool(arguments.kwonlyargs)
            if arguments.posonlyargs:
                texts.insert(len(arguments.posonlyargs), "/")
            split = len(texts) - len(arguments.kwonlyargs)
            texts = [*texts[:split], *star, *texts[split:], *last]
        return texts

    def _qualified(self, name: str) -> str:
        scope = self.b.scope
        return f"{scope.class_name}.{name}" if scope.kind == "class" and self.format == "c" else name

    def of_function(self, node: Def, parameters: Sequence[Parameter], returns: Type = OBJECT) -> str | None:
        """`parameters` are as written, so `self` has no type."""
        doc, scope = docstring(self.b, node.body), self.b.scope
        in_extension = isinstance(scope.node, nodes.CClassDef)
        if self.format == "clinic" or scope.frame.kind != "module" or isinstance(scope.node, nodes.CProperty) or (
                in_extension and node.name == "__init__" and self.format == "c"):
            return doc
        result = source_text(node.returns, "...") if node.returns else returns is not OBJECT and self._type(returns)
        if in_extension and any(isinstance(each, ast.Name) and each.id == "property" for each in node.decorator_list):
            return self._joined(f"{self._qualified(node.name)}: {result}", doc) if result else doc
        listed = ", ".join(self._parameters(node, parameters))
        return self._joined(f"{self._qualified(node.name)}({listed}){f' -> {result}' if result else ''}", doc)

    def of_class(self, node: nodes.CClassDef) -> str | None:
        doc = docstring(self.b, node.body or [])
        for member in node.body or () if self.format == "c" else ():
            if isinstance(member, ast.FunctionDef) and member.name == "__init__":
                listed = self._parameters(member, parameters_for(self.b.resolver, member.args))
                return self._joined(f"{node.name}({', '.join(listed[not listed[0].startswith('*'):])})", doc)
        return doc

    def of_field(self, field: types.Field, doc: str | None) -> str | None:
        kind, text = field.type, self._type(field.type)
        if self.format == "c" and not isinstance(kind, types.Object):
            text = repr(text)
        elif self.format == "c" and isinstance(kind, types.Extension):
            text = f"{kind.module}.{text}"
        return self._joined(f"{field.name}: {text}", doc)

    def of_property(self, node: nodes.CProperty) -> str | None:
        doc = docstring(self.b, node.body)
        for member in node.body:
            if isinstance(member, ast.FunctionDef) and member.name == "__get__" and member.returns:
                return self._joined(f"{self._qualified(node.name)}: {source_text(member.returns, '...')}", doc)
        return doc


def _is_listed(scope: Scope, with_c: bool) -> bool:
    node, outer = scope.node, scope.parent
    if not isinstance(node, Def) or outer is None or outer.frame.kind != "module":
        return False
    if isinstance(node, nodes.CFunctionDef):
        return with_c or "cpdef" in node.modifiers
    return not (isinstance(outer.node, nodes.CClassDef) and node.name in _SLOTS_ONLY)


def doctests(b: Builder) -> Iterator[tuple[str, str]]:
    """The items of the module's `__test__`."""
    everything = bool(b.directives["autotestdict.all"])
    for node, scope in b.module.scopes.of.items():
        if _is_listed(scope, everything or bool(b.directives["autotestdict.cdef"])):
            assert isinstance(node, Def)
            if (doc := docstring(b, node.body)) and (everything or ">>>" in doc):
                yield f"{scope.qualified_name} (line {position(node)[1]})", doc
