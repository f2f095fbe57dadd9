"""A .pyi for a module of the Cython language: what Python can see of it, with the types that the compiler gave it."""

import ast
import re
from collections.abc import Iterator, Sequence
from textwrap import indent

from autoc.compiler import driver
from autoc.compiler.emit.source_lines import first_line
from autoc.compiler.ir import ops
from autoc.compiler.ir.values import NOT_LITERAL, literal_of
from autoc.compiler.lower.docstrings import source_text
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.parameters import parameters_for
from autoc.compiler.semantics import directives, types
from autoc.compiler.semantics.fused import FusedDef
from autoc.compiler.semantics.resolve import Resolver
from autoc.compiler.semantics.scopes import parameters_of
from autoc.compiler.syntax import nodes
from autoc.job import Job
from autoc.tools.sources import compiling
from autoc.tools.stub_types import Speller

Def = ast.FunctionDef | ast.AsyncFunctionDef | nodes.CFunctionDef
Class = ast.ClassDef | nodes.CClassDef

MARK = "# Written by `autoc stubs`."
# What the source may do, though mypy would object.
HEADER = f'{MARK}\n# mypy: disable-error-code="assignment, import-not-found, import-untyped, misc, override, type-arg"'
_UNSEEN = ("__dealloc__", "__getbuffer__", "__releasebuffer__", "__slots__", "__test__", "__doc__", "__name__",
           "__file__", "__package__", "__path__", "__spec__", "__annotations__")
_RESULTS = {"__init__": "None", "__len__": "int", "__hash__": "int", "__int__": "int", "__index__": "int",
            "__float__": "float", "__bool__": "bool", "__contains__": "bool", "__repr__": "str", "__str__": "str"}
_BOXED = {"box int": "int", "box unsigned": "int", "box integer": "int", "box float": "float", "box bool": "bool",
          "box complex": "complex"}
_KEPT_DECORATORS = ("property", "setter", "deleter", "staticmethod", "classmethod", "abstractmethod", "overload",
                    "cached_property", "final", "dataclass", "total_ordering", "runtime_checkable")
_TYPE_MAKERS = ("TypeVar", "ParamSpec", "TypeVarTuple", "NewType")
_LONGEST_DEFAULT = 30


def stub_of(job: Job) -> str:
    if not job.cython:
        raise ValueError(f"{job.path} is plain Python, which type checkers read as it is")
    with compiling(job) as request:
        return _Stub(driver.build_ir(request)[0]).text()


def _flattened(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """With what is under `if`, `try` and the like."""
    for node in body:
        yield node
        if not isinstance(node, Def | Class | nodes.CProperty):
            for block in nodes.inner_blocks(node):
                yield from _flattened(block)


def _last_name(node: ast.expr) -> str:
    node = node.func if isinstance(node, ast.Call) else node
    return str(getattr(node, "attr", getattr(node, "id", "")))


def _literal(node: ast.expr | None) -> object:
    try:
        return ast.literal_eval(node) if node else NOT_LITERAL
    except (ValueError, TypeError):
        return NOT_LITERAL


def _block(header: str, doc: str | None, members: Sequence[str] = ()) -> str:
    if doc:
        plain = doc.replace("\n", "").isprintable() and "\\" not in doc and '"""' not in doc and doc[-1] != '"'
        members = [f'"""{doc}{chr(10) * (chr(10) in doc)}"""' if plain else repr(doc), *members]
    return f"{header}:\n{indent(chr(10).join(members), '    ')}" if members else f"{header}: ..."


def _doc(body: list[ast.stmt] | None) -> str | None:
    return ast.get_docstring(ast.Module(body or [], []))


class _Stub:
    def __init__(self, module: Module) -> None:
        self.module, self.namespace = module, module.program.namespace
        self.resolver = Resolver(module.program, self.namespace, self.namespace.directives)
        tree = module.scopes.module.node
        assert isinstance(tree, ast.Module)
        self.body = tree.body
        statements = list(_flattened(self.body))
        imported = {alias.asname or alias.name.partition(".")[0] for node in statements
                    if isinstance(node, ast.Import | ast.ImportFrom) for alias in node.names}
        self.variables = [name for name, binding in module.scopes.module.bindings.items()
                          if name not in imported and name not in self.namespace.symbols and not binding.deleted]
        defined = {*self.variables, *(node.name for node in statements if isinstance(node, Class | nodes.CFunctionDef)),
                   *(node.name for node in module.program.python_enums if isinstance(node, nodes.CEnum) and node.name)}
        members = {name for scope in module.scopes.of.values() if scope.kind == "class" for name in scope.bindings}
        members |= {name for extension in module.classes for name in extension.fields}
        self.spell = Speller(self.namespace, statements, defined, members)

    def _is_python_enum(self, node: ast.stmt) -> bool:
        return isinstance(node, nodes.CEnum) and node in self.module.program.python_enums

    def text(self) -> str:
        elsewhere = [node for node in self.module.program.python_enums if isinstance(node, ast.stmt)]
        members = self._members([*elsewhere, *self.body], None)
        for name in self.variables:
            members.setdefault(name, f"{name}: {self.spell.anything()}")
        stars = [ast.unparse(node) for node in self.body
                 if isinstance(node, ast.ImportFrom) and node.names[0].name == "*"]
        imports = sorted({*self.spell.imports, *stars}, key=lambda line: (line.startswith("from"), line))
        spaced = [f"\n{text}\n" if "\n" in text else text for name, text in members.items() if name not in _UNSEEN]
        doc = _block("", _doc(self.body)).removesuffix(": ...").removeprefix(":\n").replace("\n    ", "\n").strip()
        parts = [HEADER, doc, "\n".join(imports), "\n".join(spaced).replace("\n\n\n", "\n\n").strip()]
        return "\n\n".join(filter(None, parts)) + "\n"

    def _members(self, body: Sequence[ast.stmt], owner: Class | None) -> dict[str, str]:
        """The text for each name. The first definition counts, along with its overloads and setters."""
        found: dict[str, str] = {}
        for node in _flattened(body):
            for name, text in self._statement(node, owner):
                if name in found and (f"@{name}." in text or (text.startswith("@") and "overload\n" in text)):
                    found[name] += f"\n{text}"
                found.setdefault(name, text)
        return found

    def _statement(self, node: ast.stmt, owner: Class | None) -> Iterator[tuple[str, str]]:
        match node:
            case FusedDef(selector, copies):
                yield selector.name, self._function(selector, copies, owner)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield node.name, self._function(node, [node], owner)
            case nodes.CFunctionDef() if "cpdef" in node.modifiers:
                yield node.name, self._function(node, [node], owner)
            case nodes.CVariable(name) if "cpdef" in node.modifiers and not owner:
                kind = getattr(self.namespace.symbols.get(name), "type", None)
                if isinstance(kind, types.Function):
                    listed = [f"{each.name or f'arg{index}'}: {self._parameter_type([each], None)}"
                              for index, each in enumerate(kind.parameters)]
                    yield name, f"def {name}({', '.join(listed)}) -> {self.spell.of(kind.returns)}: ..."
            case ast.ClassDef() | nodes.CClassDef() if node in self.module.scopes.of and node.body is not None:
                yield node.name, self._class(node)
            case nodes.CProperty(name, body):
                writable = any(getattr(member, "name", "") == "__set__" for member in body)
                yield name, self._attribute(name, self.spell.anything(), writable)
            case nodes.CEnum() if self._is_python_enum(node):
                yield from self._enum(node)
            case ast.AnnAssign(ast.Name(name), annotation, value) if self._is_variable(name, owner):
                if _last_name(annotation) == "TypeAlias" and value:
                    yield name, f"{name} = {self.spell.annotation(value) or self.spell.anything()}"
                elif _last_name(annotation) == "Final":
                    yield name, self._variable(name, value, None)
                else:
                    yield name, f"{name}: {self._annotation(annotation)}{' = ...' * bool(value and owner)}"
            case ast.Assign(targets, value):
                for target in targets:
                    for part in ast.walk(target):
                        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store) and self._is_variable(
                                part.id, owner):
                            yield part.id, self._variable(part.id, value if part is target else None, owner)

    def _is_variable(self, name: str, owner: Class | None) -> bool:
        extension = self._extension(owner)
        if re.match(r"_g\d+_", name):  # the compiler's own
            return False
        return name in self.variables if owner is None else not (extension and name in extension.fields)

    def _extension(self, owner: Class | None) -> types.Extension | None:
        kind = self.resolver.named(owner.name) if isinstance(owner, nodes.CClassDef) else None
        return kind.origin if isinstance(kind, types.Extension) else None

    def _variable(self, name: str, value: ast.expr | None, owner: Class | None) -> str:
        literal = _literal(value)
        if name == "__all__" and isinstance(literal, list | tuple):
            self.spell.use(literal)
            return f"__all__ = {list(literal)!r}"
        if owner and any(_last_name(base).endswith(("Enum", "Flag")) for base in owner.bases):
            return f"{name} = {repr(literal) if isinstance(literal, int | str) else '...'}"
        is_type = isinstance(value, ast.Call) and _last_name(value) in _TYPE_MAKERS
        if value and is_type and (written := self.spell.written(value)):
            return f"{name} = {written}"
        kind = types.PYTHON_TYPES.get(type(literal).__name__, types.OBJECT)
        return f"{name}: {self.spell.of(kind)}"

    def _enum(self, node: nodes.CEnum) -> Iterator[tuple[str, str]]:
        items = self.module.program.python_enums[node]
        if node.name:
            members = [f"{item.name} = {'...' if item.value is None else item.value}" for item in items]
            base = self.spell.name("enum", "IntEnum" if node.scoped else "IntFlag")
            yield node.name, _block(f"class {node.name}({base})", node.doc, members)
        for item in () if node.scoped else items:
            yield item.name, f"{item.name}: {node.name or self.spell.builtin('int')}"

    def _attribute(self, name: str, spelling: str, writable: bool) -> str:
        if writable:
            return f"{name}: {spelling}"
        return f"@{self.spell.builtin('property')}\ndef {name}(self) -> {spelling}: ..."

    def _decorators(self, node: Def | Class) -> list[str | None]:
        """None for one whose effect is not known."""
        python = [each for each in node.decorator_list if directives.special_path(each, self.namespace) is None]
        return [source_text(each, "") if _last_name(each) in ("setter", "deleter") else
                self.spell.written(each) if _last_name(each) in _KEPT_DECORATORS else None for each in python]

    def _class(self, node: Class) -> str:
        extension, spell = self._extension(node), self.spell
        members = {field.name: self._attribute(field.name, spell.of(field.type), field.access == "public")
                   for field in (extension.fields.values() if extension else ()) if field.access}
        members = members | self._members(node.body or [], node)
        if creator := members.pop("__cinit__", None):
            members.setdefault("__init__", creator.replace("__cinit__", "__init__", 1))
        if members.pop("__richcmp__", None):
            members |= {name: f"def __{name}__(self, other: {spell.anything()}) -> {spell.anything()}: ..."
                        for name in ("lt", "le", "eq", "ne", "gt", "ge")}
        for part in () if extension else ast.walk(node):
            if isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store) and isinstance(
                    part.value, ast.Name) and part.value.id == "self":
                members.setdefault(part.attr, f"{part.attr}: {spell.anything()}")
        bases = [spell.written(base) or spell.anything() for base in node.bases]
        if extension:
            bases = [spell.of(extension.base)] + bases[1:] if extension.base else []
        bases += [f"{each.arg}={text}" for each in getattr(node, "keywords", ()) if (text := spell.written(each.value))]
        decorators = [*filter(None, self._decorators(node))]
        decorators += [spell.name("typing", "final")] if extension and extension.final else []
        header = "".join(f"@{each}\n" for each in decorators) + f"class {node.name}"
        header += f"({', '.join(bases)})" * bool(bases)
        return _block(header, _doc(node.body), [text for name, text in members.items() if name not in _UNSEEN])

    def _annotation(self, node: ast.expr) -> str:
        kind = self.resolver.annotation(node)[0]
        is_bare = isinstance(node, ast.Name) and kind is not None  # so that `list` gets its argument
        return (not is_bare and self.spell.annotation(node)) or self.spell.of(kind or types.OBJECT)

    def _parameter_type(self, copies: Sequence[types.Parameter], annotation: ast.expr | None) -> str:
        if annotation and not isinstance(annotation, ast.Name) or copies[0].type is types.OBJECT:
            choices = [annotation and self.spell.annotation(annotation)]
        else:
            choices = [None]
        if not choices[0]:
            choices = [self.spell.of(each.type, taken=True) for each in copies]
            choices += ["None"] * any(isinstance(each.type, types.Object) and not each.not_none for each in copies)
        choices += ["None"] * (_literal(copies[0].default) is None and not re.search("None|Optional", str(choices[0])))
        known = list(dict.fromkeys(map(str, choices)))
        return next((each for each in known if each.rpartition(".")[2] == "Any"), " | ".join(known))

    def _signature(self, node: Def, owner: Class | None) -> tuple[list[types.Parameter], types.Type | None]:
        if not isinstance(node, nodes.CFunctionDef):
            parameters, extension = parameters_for(self.resolver, node.args), self._extension(owner)
            if owner and extension and node.name == "__init__" and (
                    "__dataclass_fields__" in self.module.scopes.of[owner].bindings):
                parameters = [each._replace(type=field[1].type) if each.type is types.OBJECT and (
                    field := extension.field(each.name)) else each for each in parameters]
            return parameters, None
        kind = next(each.type for each in self.module.program.functions if each.definition is node)
        return kind.parameters, kind.returns

    def _function(self, node: Def, copies: Sequence[Def], owner: Class | None) -> str:
        decorators = self._decorators(node)
        if None in decorators:
            return f"{node.name}: {self.spell.anything()}"
        signatures = [self._signature(copy, owner) for copy in copies]
        is_c = isinstance(node, nodes.CFunctionDef)
        written: Sequence[nodes.CParam | ast.arg] = (
            node.type.params if isinstance(node, nodes.CFunctionDef) else parameters_of(node.args))
        texts = []
        for each, *variants in zip(written, *(parameters for parameters, _ in signatures)):
            default = variants[0].default
            shown = repr(literal) if (literal := _literal(default)) is not NOT_LITERAL else "..."
            plain = variants[0].type is types.OBJECT or type(literal).__name__ == self.spell.of(variants[0].type)
            shown = shown if len(shown) <= _LONGEST_DEFAULT and (literal is None or (
                plain and not each.annotation)) else "..."
            texts.append(f"{variants[0].name}: {self._parameter_type(variants, each.annotation)}"
                         + f" = {shown}" * bool(default))
        if owner and texts and "staticmethod" not in decorators and (is_c or _has_positional(node)):
            texts[0] = texts[0].partition(":")[0]
        if not isinstance(node, nodes.CFunctionDef):
            texts = _in_order(texts, node.args)
        scope = self.module.scopes.of[copies[0]]
        results = {self._result(copy, returns) for copy, (_, returns) in zip(copies, signatures)}
        result = results.pop() if len(results) == 1 else self.spell.anything()
        header = "".join(f"@{each}\n" for each in decorators) + "async " * (scope.coroutine and not scope.generator)
        return _block(f"{header}def {node.name}({', '.join(texts)}) -> {result}", _doc(node.body))

    def _result(self, node: Def, declared: types.Type | None) -> str:
        spell, scope = self.spell, self.module.scopes.of[node]
        if declared and declared is not types.OBJECT:
            return spell.of(declared)
        if name := _RESULTS.get(node.name.replace("__cinit__", "__init__")):
            return name if name == "None" else spell.builtin(name)
        if node.returns:
            return self._annotation(node.returns)
        if scope.generator:
            name, count = ("AsyncGenerator", 2) if scope.coroutine else ("Generator", 3)
            return f"{spell.name('collections.abc', name)}[{', '.join([spell.anything()] * count)}]"
        functions = [function for function in self.module.functions if function.name == scope.qualified_name
                     and function.from_python and function.generator == scope.coroutine
                     and first_line(function) == node.lineno]
        names = {name for function in functions for name in _returned(function)}
        if not names or "" in names:
            return spell.anything()
        return " | ".join(name if name == "None" else spell.builtin(name) for name in sorted(names, reverse=True))


def _has_positional(node: Def) -> bool:
    return not isinstance(node, nodes.CFunctionDef) and bool(node.args.posonlyargs or node.args.args)


def _in_order(texts: list[str], arguments: ast.arguments) -> list[str]:
    """From the order of a code object's variables to that of a signature, with its `/` and stars."""
    rest = iter(texts)
    only, plain, named = ([next(rest) for _ in group]
                          for group in (arguments.posonlyargs, arguments.args, arguments.kwonlyargs))
    star = [f"*{next(rest)}"] if arguments.vararg else ["*"] * bool(named)
    return [*only, *["/"] * bool(only), *plain, *star, *named, *(f"**{text}" for text in rest)]


def _returned(function: ops.Function) -> Iterator[str]:
    """The builtin class of each value that it returns, or "" where that is not certain."""
    makers: dict[object, list[ops.Op]] = {}
    for op in function.ops():
        for result in op.results:
            makers.setdefault(result, []).append(op)
    for op in function.ops():
        if isinstance(op, ops.Return) and op.arguments:
            literal = literal_of(op.arguments[0])
            if literal is None or isinstance(literal, int | float | str | bytes):
                yield "None" if literal is None else type(literal).__name__
            else:
                yield from (_BOXED.get(maker.primitive.name, "") if isinstance(maker, ops.Call) else ""
                            for maker in makers.get(op.arguments[0], [op]))
