"""What an op costs in work with Python objects, and plain sentences on why a line has such ops and how to lose them."""

import ast
from collections import Counter
from collections.abc import Iterator

from autoc.compiler.ir.ops import Call, Op
from autoc.compiler.lower import primitives
from autoc.compiler.lower.docstrings import source_text
from autoc.compiler.lower.module import Module
from autoc.compiler.semantics import types
from autoc.compiler.semantics.symbols import CFunction, CGlobal
from autoc.tools.annotate.model import Variable

# topic -> (the cost of one op, the names of its primitives)
TOPICS = {
    "call": (8, ["call", "call method", "call star"]),
    "arithmetic": (5, [*primitives.OPERATOR_NAMES.values(), "neg", "pos", "invert", "compare", "test", "append to"]),
    "attribute": (3, ["attribute", "set attribute"]),
    "item": (3, ["item", "set item", "index", "set index", "unsigned index", "set unsigned index"]),
    "key": (3, ["key", "set key", "contains", "put", "add to set"]),
    "slice": (5, ["slice", "index slice", "set slice"]),
    "iteration": (2, ["next", "next member"]),
    "global": (1, ["global"]),
    "box": (2, ["box"]),
    "unbox": (1, ["to int", "to float", "to number", "to complex", "to character", "to chars"]),
    "view": (8, ["acquire"]),
    "display": (4, ["list", "tuple", "dict", "dict of", "record", "set"]),
    "text": (4, ["format", "join", "percent"]),
    "function": (8, ["function", "generator"]),
}
_TOPIC_OF = {name: topic for topic, (_, names) in TOPICS.items() for name in names}
_FREE = ("poll", "call C", "quick call", "show", "box bool", "unless builtin", "method unless")
_C_TYPES = {"int": "long", "float": "double", "bool": "bint"}
_TRIFLE = 2
_MOST_SENTENCES = 2
_LONGEST_QUOTE = 40


def _topic(op: Op) -> str:
    name = op.primitive.name if isinstance(op, Call) else ""
    first = name.partition(" ")[0]
    return _TOPIC_OF.get(name) or (_TOPIC_OF[first] if first in ("box", "compare", "test", "format") else "")


def cost_of(op: Op) -> int:
    """Nothing for plain C and for a guess that holds; about one for each few nanoseconds otherwise."""
    if not isinstance(op, Call) or not op.primitive.gil or op.primitive.name in _FREE:
        return 0
    if op.primitive.borrows or (op.quiet and op.primitive.pure):
        return int(op.primitive.borrows)
    return TOPICS[_topic(op)][0] if _topic(op) else 1 if op.primitive.pure else 3


def _quoted(node: ast.AST | None, otherwise: str = "a value") -> str:
    text = source_text(node, "") if isinstance(node, ast.expr) else ""
    return f"`{text}`" if 0 < len(text) <= _LONGEST_QUOTE and "`" not in text else otherwise


def _operands(node: ast.AST | None) -> Iterator[ast.AST]:
    """The leaves of an arithmetic expression."""
    if isinstance(node, ast.BinOp | ast.UnaryOp | ast.Compare | ast.AugAssign | ast.Assign):
        for part in ast.iter_child_nodes(node):
            yield from _operands(part)
    elif isinstance(node, ast.Name | ast.Subscript | ast.Attribute | ast.Call):
        yield node


def _subject(node: ast.AST | None, kind: type[ast.Subscript | ast.Attribute]) -> ast.Subscript | ast.Attribute | None:
    """The subscript or attribute that an op stands for. A store may have the whole statement as its node."""
    return next((part for part in _operands(node) if isinstance(part, kind)), None)


class Adviser:
    """Each topic has a method that gives its sentence for one op, or "" if it has nothing useful to say."""

    def __init__(self, module: Module, variables: dict[str, Variable], in_loop: bool) -> None:
        self.module, self.variables, self.in_loop = module, variables, in_loop
        self.cython = module.cython

    def explain(self, ops: list[Op]) -> list[str]:
        costs: Counter[str] = Counter()
        for op in filter(cost_of, ops):
            if (topic := _topic(op)) and not op.quiet and (sentence := getattr(self, f"_{topic}")(op.site.node)):
                costs[sentence] += cost_of(op)
        conversions = {self._box(None), self._unbox(None)}  # these follow from the other causes, if there are any
        causes = [sentence for sentence, _ in costs.most_common() if sentence not in conversions]
        return (causes or list(costs))[:_MOST_SENTENCES] or [
            "This is work on Python objects that no declaration would remove."] * (sum(map(cost_of, ops)) > _TRIFLE)

    def _declaration(self, c_type: str, name: str) -> str:
        if self.module.program.pure:
            return f"`{name}: cython.{c_type}`"
        return f"`{c_type} {name}`"

    def _class_of(self, node: ast.AST | None) -> str:
        variable = self.variables.get(node.id) if isinstance(node, ast.Name) else None
        if variable and variable.origin:
            return variable.type
        return self.module.guesses.class_name(node) if node else ""

    def _arithmetic(self, node: ast.AST | None) -> str:
        operands = list(_operands(node))
        for operand in operands:
            if isinstance(operand, ast.Attribute) and self.cython:  # its guess may rest on the name alone
                continue
            if (kind := self._class_of(operand)) in ("str", "bytes", "list", "tuple", "set", "dict", "instance"):
                grows = isinstance(node, ast.AugAssign) and kind in ("str", "bytes", "tuple") and self.in_loop
                return (f"The operator works on {_quoted(operand)}, which is no number, so a type would gain little."
                        + " Collecting the pieces in a list and joining them once avoids the copies." * grows)
            if kind == "bigint":
                return f"{_quoted(operand, 'A number')} may not fit in 64 bits, so it stays a Python object."
        # One that nothing is known about is the likeliest cause.
        for operand in sorted(operands, key=lambda operand: bool(self._class_of(operand))):
            if cause := self._why_an_object(operand):
                return f"The arithmetic is on Python objects, because {cause}"
        return "The arithmetic is on Python objects, because its result may not fit in a C number."

    def _why_an_object(self, node: ast.AST) -> str:
        quoted, guess = _quoted(node), self.module.guesses.number(node)
        if not self.cython:
            if guess:
                return ""
            holder = "it" if isinstance(node, ast.Name) and node.id in self.variables else "a variable that holds it"
            return f"the type of {quoted} is not known. If it is an `int` or a `float`, annotate {holder}."
        match node:
            case ast.Name(name) if name in self.variables:
                if self.variables[name].origin in ("declared", "inferred") and not self.variables[name].is_object:
                    return ""
                known = self.variables[name].type.removeprefix("Python ")
                example = self._declaration(_C_TYPES.get(known) or _C_TYPES.get(guess, "double"), name)
                return f"{quoted} has no C type. Declare one, such as {example}."
            case ast.Name(name) if not isinstance(self.module.program.namespace.symbols.get(name), CGlobal):
                return f"{quoted} is a Python global. Give it a C type, or pass it in as a typed parameter."
            case ast.Subscript(value) if not self._is_c(value):
                return (f"the items of {_quoted(value, 'the container')} are objects. Assign the item to a C variable "
                        "first, or use a typed memoryview.")
            case ast.Attribute(value) if self._class_of(value) in ("", "instance"):
                return f"{quoted} is a Python attribute. Assign it to a C variable first, or use a `cdef class`."
            case ast.Call(function) if not isinstance(self.module.program.namespace.lookup(function), CFunction):
                return f"{_quoted(function, 'the call')} returns an object. Assign its result to a C variable first."
        return ""

    def _is_c(self, node: ast.AST) -> bool:
        variable = self.variables.get(node.id) if isinstance(node, ast.Name) else None
        return variable is not None and not variable.is_object and variable.origin != "guessed"

    def _call(self, node: ast.AST | None) -> str:
        if not isinstance(node, ast.Call):
            return ""
        guesses, callee = self.module.guesses, _quoted(node.func, "A function")
        start = f"{callee} is called through Python, with objects for its arguments and result."
        own = guesses.callees(node)
        if guesses.is_class(node.func):
            return f"{callee} makes a Python instance." + " A `cdef class` or a struct costs less." * self.cython
        if not self.cython:
            if own:
                return (f"{callee} needs a frame for each call. A function of this module needs none if it has plain "
                        "positional parameters, and only computes, uses builtin containers and calls others like it.")
            return start + " Move the call out of the loop, or give it more to do at once, if you can." * self.in_loop
        if known := guesses.known_function(node.func):
            module = "cython.cimports.libc.math import" if self.module.program.pure else "libc.math cimport"
            return f"{start} If C has it too, `from {module} {known.rpartition('.')[2]}` calls that directly."
        if own and all(scope.parent and scope.parent.kind == "module" for scope in own):
            return f"{start} Make it {'`@cython.ccall`' if self.module.program.pure else '`cpdef`'}, with C types."
        if own and isinstance(node.func, ast.Attribute):
            return f"{start} A `cpdef` method of a `cdef class` is called directly if the variable has that type."
        return start + " Move the call out of the loop, or give it more to do at once, if you can." * self.in_loop

    def _attribute(self, node: ast.AST | None) -> str:
        found = _subject(node, ast.Attribute)
        if found is None:
            return ""
        start, owner = f"{_quoted(found, 'An attribute')} is looked up by name.", _quoted(found.value, "its object")
        if self._class_of(found.value) not in ("", "instance") or (
                isinstance(found.value, ast.Name) and found.value.id not in self.variables):
            return start + " Read it into a variable before the loop." * self.in_loop
        if self.cython:
            return f"{start} It is a C field if {owner} is declared as a `cdef class` that has it."
        return f"{start} That is fastest for a plain attribute, if {owner} is annotated with a class of this module."

    def _item(self, node: ast.AST | None) -> str:
        found = _subject(node, ast.Subscript)
        if found is None:
            return ""
        kind, container = self._class_of(found.value), _quoted(found.value, "the container")
        if kind == "dict":
            return self._key(node)
        if not self.cython:
            return "" if kind else f"The type of {container} is not known. Annotate it, as in `list[float]`."
        name = found.value.id if isinstance(found.value, ast.Name) else "values"
        index = getattr(found, "slice", None)
        axes = ", ".join(":" * (len(index.elts) if isinstance(index, ast.Tuple) else 1))
        return (f"Each item of {container} goes through a Python object. If they are numbers in an array, a typed "
                f"memoryview such as {self._declaration(f'double[{axes}]', name)} reads them in place.")

    def _key(self, node: ast.AST | None) -> str:
        return "This searches a container, by hashing or comparing objects. A type would gain little."

    def _slice(self, node: ast.AST | None) -> str:
        return f"{_quoted(_subject(node, ast.Subscript), 'A slice')} makes a new object. Indexes into the whole do not."

    def _iteration(self, node: ast.AST | None) -> str:
        source = getattr(node, "iter", node)
        if not isinstance(source, ast.expr):
            return "A container is converted item by item."
        if self.cython:
            return (f"Each trip takes a Python object from {_quoted(source, 'an iterator')}. A `range` with a C "
                    "integer, over a typed memoryview if there are items, makes a C loop.")
        if self._class_of(source):
            return ""
        return (f"Each trip asks {_quoted(source, 'an iterator')} for an object. A loop over a `range`, or over what "
                "is annotated as a list, tuple, str or dict, need not.")

    def _global(self, node: ast.AST | None) -> str:
        if not self.in_loop or not isinstance(node, ast.Name) or not self.module.guesses.number(node):
            return ""
        return f"The global `{node.id}` is looked up on each trip. Copy it to a local variable before the loop."

    def _box(self, node: ast.AST | None) -> str:
        if isinstance(node, ast.Return) or not self.in_loop:
            return "A number becomes a Python object here, once for each call. That seldom matters."
        return "A number becomes a Python object on each trip, because what takes it needs one."

    def _unbox(self, node: ast.AST | None) -> str:
        if self.in_loop:
            return "A Python object becomes a C value on each trip."
        return "Python objects become C values here, once for each call. That seldom matters."

    def _view(self, node: ast.AST | None) -> str:
        return "A memoryview acquires its buffer on each trip. Take the view before the loop." * self.in_loop

    def _display(self, node: ast.AST | None) -> str:
        is_tuple = isinstance(node, ast.Tuple) and self.cython and self.in_loop
        return (f"{_quoted(node, 'This')} makes a new container{' on each trip' * self.in_loop}."
                + f" A C tuple such as `({types.DOUBLE}, {types.DOUBLE})` makes none." * is_tuple)

    def _text(self, node: ast.AST | None) -> str:
        return "This formats a new string. A type would gain little."

    def _function(self, node: ast.AST | None) -> str:
        if not isinstance(node, ast.Lambda | ast.GeneratorExp):
            return ""
        return "This makes a function or generator object each time. A plain loop needs none."
