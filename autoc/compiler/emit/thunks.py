"""Type slots that call the bodies of special methods directly.

Most special methods work without these, through the slots that CPython gives any class; a thunk only saves the look-up
and the binding of arguments. The few that Python has no equal of are `fixed`: the type has them from the start.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from autoc.compiler.emit.units import Piece
from autoc.compiler.lower.extensions import BINARY_SLOTS
from autoc.compiler.lower.module import Method, Module
from autoc.compiler.semantics.types import Extension


class Template(NamedTuple):
    """In `code`, THUNK is the thunk, FUNCTION the method's function object and BODY its body. CALL(...) calls that,
    and gives the result in the slot's form where `passes.answers` knows one."""

    slots: str
    parameters: int | None  # that the method must have, if the thunk calls its body
    code: str


_UNARY = "PyObject *THUNK(PyObject *self) { return CALL(self); }"
_BINARY = "PyObject *THUNK(PyObject *self, PyObject *other) { return CALL(self, other); }"
_VARIADIC = "THUNK(PyObject *self, PyObject *args, PyObject *kwargs)"
_CALL_VARIADIC = "ac_function_call(FUNCTION, self, args, kwargs)"
_ASSIGN = ("int THUNK(PyObject *self, PyObject *key, PyObject *value) {{ return ac_likely(value != NULL) ? "
           'CALL(self, key, value) : ac_extension_delete(self, "{}", key); }}')
_DELETE = ("int THUNK(PyObject *self, PyObject *key, PyObject *value) {{ return ac_status_of("
           'value ? ac_extension_special(self, "{}", key) : CALL(self, key)); }}')
_TERNARY = "PyObject *THUNK(PyObject *a, PyObject *b, PyObject *c) { return CALL(a, b, c); }"
_OPERATOR = ("PyObject *THUNK(PyObject *self, PyObject *other) {{ PyNumberMethods *own = Py_TYPE(self)->tp_as_number; "
             "return own && own->nb_{} == THUNK ? CALL(self, other) : Py_NewRef(Py_NotImplemented); }}")
_TRUTH = Template("Py_nb_bool", 1, "int THUNK(PyObject *self) { return CALL(self); }")
_SET_ATTRIBUTE = Template("", 3, "int THUNK(PyObject *self, PyObject *name, PyObject *value) "
                          "{ return CALL(self, name, value); }")

_DIRECT = {
    "__init__": Template("ht_type.tp_init", None,
                         f"int {_VARIADIC} {{ return ac_extension_init_status({_CALL_VARIADIC}); }}"),
    "__call__": Template("ht_type.tp_call", None, f"PyObject *{_VARIADIC} {{ return {_CALL_VARIADIC}; }}"),
    "__get__": Template("ht_type.tp_descr_get", 3, "PyObject *THUNK(PyObject *self, PyObject *o, PyObject *type) "
                        "{ return CALL(self, o ? o : Py_None, type ? type : Py_None); }"),
    "__set__": Template("ht_type.tp_descr_set", 3, _ASSIGN.format("__delete__")),
    "__getitem__": Template("as_mapping.mp_subscript", 2, _BINARY),
    "__setitem__": Template("as_mapping.mp_ass_subscript", 3, _ASSIGN.format("__delitem__")),
    "__len__": Template("as_mapping.mp_length as_sequence.sq_length", 1,
                        "Py_ssize_t THUNK(PyObject *self) { return CALL(self); }"),
    "__contains__": Template("as_sequence.sq_contains", 2, "int THUNK(PyObject *self, PyObject *item) "
                             "{ return CALL(self, item); }"),
    "__hash__": Template("ht_type.tp_hash", 1, "Py_hash_t THUNK(PyObject *self) { return CALL(self); }"),
    "__iter__": Template("ht_type.tp_iter", 1, _UNARY),
    "__next__": Template("ht_type.tp_iternext", 1, _UNARY),
    **{f"__{name}__": Template(f"ht_type.tp_{name}", 1, _UNARY) for name in ("repr", "str")},
    **{f"__{name}__": Template(f"as_async.am_{name}", 1, _UNARY) for name in ("await", "aiter", "anext")},
    **{f"__{name}__": Template(f"as_number.nb_{slot}", 1, _UNARY) for name, slot in {
        "neg": "negative", "pos": "positive", "abs": "absolute", "invert": "invert", "int": "int", "float": "float",
        "index": "index"}.items()},
    "__ipow__": Template("as_number.nb_inplace_power", 3, _TERNARY),
    **{f"__i{name}__": Template(f"as_number.nb_inplace_{slot}", 2, _BINARY)
       for name, slot in BINARY_SLOTS.items() if name not in ("divmod", "pow")},
}
# By method, and the partner that must be missing or be object's. With a reflected operator too, see `peer_rows`.
_SOLITARY = {
    **{(f"__{name}__", f"__r{name}__"): Template(f"as_number.nb_{slot}", 2, _OPERATOR.format(slot))
       for name, slot in BINARY_SLOTS.items() if name != "pow"},
    ("__delitem__", "__setitem__"): Template("as_mapping.mp_ass_subscript", 2, _DELETE.format("__setitem__")),
    ("__delete__", "__set__"): Template("ht_type.tp_descr_set", 2, _DELETE.format("__set__")),
    ("__getattr__", "__getattribute__"): Template(
        "ht_type.tp_getattro", 2, "PyObject *THUNK(PyObject *self, PyObject *name) { PyObject *found = "
        "ac_extension_attribute(self, name); return found != AC_DECLINED ? found : CALL(self, name); }"),
}
_FIXED = {
    "__bool__": _TRUTH, "__nonzero__": _TRUTH,
    "__richcmp__": Template("Py_tp_richcompare", 3, "PyObject *THUNK(PyObject *self, PyObject *other, int op) "
                            "{ return CALL(self, other, (PyObject *)(ac_convert_zero + op)); }"),
    "__getbuffer__": Template("Py_bf_getbuffer", 3, "int THUNK(PyObject *self, Py_buffer *view, int flags) "
                              "{ return ac_extension_get_buffer(BODY, self, view, flags); }"),
    "__releasebuffer__": Template("Py_bf_releasebuffer", 2, "void THUNK(PyObject *self, Py_buffer *view) "
                                  "{ ac_extension_release_buffer(BODY, self, view); }"),
}
# Under c_api_binop_methods, either operand may be the instance.
_C_OPERATORS = {f"__{name}__": Template(f"Py_nb_{slot}", 2, _BINARY) for name, slot in BINARY_SLOTS.items()} | {
    "__pow__": Template("Py_nb_power", 3, _TERNARY)}
_COMPARISONS = ("lt", "le", "eq", "ne", "gt", "ge")


class Thunks:
    def __init__(self, module: Module, definitions: list[str]) -> None:
        self.module = module
        self.definitions = definitions
        self.following: dict[str, list[Piece]] = {}  # by entry: a thunk in its body's unit can inline that
        self.names: dict[str, str] = {}  # by code, since a subclass shares those that it inherits

    def constructor(self, kind: Extension) -> str:
        """CPython lets `Base.__new__` make a subclass only if they share this, which is right if that adds nothing."""
        classes = self.module.classes  # without those that only the .pxd has
        while isinstance(base := kind.base, Extension) and base in classes and not (
                kind.fields or kind.methods or (kind in classes and "__cinit__" in classes[kind].defined)):
            kind = base
        return self._define("PyObject *THUNK(PyTypeObject *type, PyObject *args, PyObject *kwargs) "
                            f"{{ return ac_extension_new({kind.type_object}, type, args, kwargs); }}")

    def fixed_slots(self, kind: Extension) -> list[str]:
        """Rows of PyType_Slot."""
        found = self.module.classes.get(kind)
        templates = _FIXED | (_C_OPERATORS if kind.options.get("c_api_binop_methods") else {})
        slots = {template.slots: self._thunk(name, template, method) for name, template in reversed(templates.items())
                 if found and (method := found.methods.get(name))}
        return [f"{{{slot}, (void *){thunk}}}" for slot, thunk in slots.items()]

    def rows(self, kind: Extension) -> list[str]:
        """Rows of AcThunk."""
        rows = [row for name, template in _DIRECT.items() for row in self._rows(kind, name, template)]
        for (name, partner), template in _SOLITARY.items():
            if direct := self._rows(kind, name, template):
                rows += [f'{{"{partner}"}}', *direct]
        if not kind.options.get("indexed_get") and (getter := self.module.method(kind, "__getitem__", 2)):
            rows.append(_row("__getitem__", getter, "as_sequence.sq_item", "ac_extension_item"))
        rows += self._comparison(kind)
        # With a thunk in this slot, CPython would refuse object.__setattr__. The row counts for AcClass.sealed.
        setter = self.module.method(kind, "__setattr__", 3)
        return rows + [f'{{"__setattr__", &{setter.function.template}}}'] if setter else rows

    def attribute_setter(self, kind: Extension) -> str:
        method = self.module.method(kind, "__setattr__", 3)
        return self._thunk("__setattr__", _SET_ATTRIBUTE, method) if method else ""

    def peer_rows(self, kind: Extension) -> list[str]:
        """Those for an operator and its reflection together. Among bases and subclasses, the order of calls differs."""
        rows = []
        for name, slot in BINARY_SLOTS.items():
            forward, reflected = (self.module.method(kind, f"__{side}{name}__", 2) for side in ("", "r"))
            if forward and reflected and name != "pow":
                root = kind.lineage()[-1].type_object
                thunk = self._define(f"PyObject *THUNK(PyObject *a, PyObject *b) {{ return ac_is_operand_of(a, {root}) "
                                     f"? {_call(forward, 'a, b')} : {_call(reflected, 'b, a')}; }}", forward)
                rows += [f'{{"__r{name}__", &{reflected.function.template}}}',
                         _row(f"__{name}__", forward, f"as_number.nb_{slot}", thunk)]
        return rows

    def _defines(self, kind: Extension, name: str) -> bool:
        """Whether the class has this method or, through a base that is not of this module, may have."""
        return bool(kind.builtin_base) or any(
            not (found := self.module.classes.get(owner)) or name in found.defined for owner in kind.lineage())

    def _rows(self, kind: Extension, name: str, template: Template) -> list[str]:
        method = self.module.method(kind, name, template.parameters)
        return [_row(name, method, slot, self._thunk(name, template, method))
                for slot in template.slots.split() if method]

    def _comparison(self, kind: Extension) -> list[str]:
        methods = {name: method for name in _COMPARISONS if (method := self.module.method(kind, f"__{name}__", 2))}
        if not methods:
            return []
        cases = "".join(f"op == Py_{name.upper()} ? {_call(method, 'self, other')} : "
                        for name, method in methods.items())
        inverts = "eq" in methods and not self._defines(kind, "__ne__")
        if inverts:
            cases += f"op == Py_NE ? ac_extension_inverse({_call(methods['eq'], 'self, other')}) : "
        *conditions, (last, method) = methods.items()
        thunk = self._define("PyObject *THUNK(PyObject *self, PyObject *other, int op) "
                             f"{{ return {cases}ac_extension_compare(self, other, op); }}", method)
        return [*['{"__ne__"}'] * inverts,
                *(f'{{"__{name}__", &{other.function.template}}}' for name, other in conditions),
                _row(f"__{last}__", method, "ht_type.tp_richcompare", thunk)]

    def _thunk(self, name: str, template: Template, method: Method) -> str:
        from autoc.compiler.passes.answers import slot_value  # few modules need it

        code = _filled(_filled(template.code, "FUNCTION", method.function.template), "BODY", method.entry.body)
        name = "__bool__" if template is _TRUTH else name
        return self._define(re.sub(r"\bCALL\((.*?)\)", lambda call: slot_value(name, method, call[1]), code), method)

    def _define(self, code: str, method: Method | None = None) -> str:
        if code not in self.names:
            stem = method.entry.body[1:].partition("_")[2] if method else ""
            name = self.names[code] = self.module.program.c_name("p", stem)
            text = f"static {_filled(code, 'THUNK', name)}"
            if method and method.entry.c_name and self.module.program.request.debug_root is None:
                piece = Piece(name, [f"{text.partition(' {')[0]};"], text, follows=True)
                self.following.setdefault(method.entry.c_name, []).append(piece)
            else:
                self.definitions.append(text)
        return self.names[code]

    def among(self, pieces: list[Piece]) -> list[Piece]:
        """The module's pieces with the thunks that follow them."""
        return [each._replace(thrifty=piece.thrifty)
                for piece in pieces for each in (piece, *self.following.get(piece.name, ()))]


def _call(method: Method, arguments: str) -> str:
    return f"{method.entry.body}({method.function.template}, {arguments})"


def _filled(code: str, word: str, name: str) -> str:
    """The word may also be part of a C name that comes from the source."""
    return re.sub(rf"\b{word}\b", name, code)


def _row(name: str, method: Method, slot: str, thunk: str) -> str:
    return f'{{"{name}", &{method.function.template}, offsetof(PyHeapTypeObject, {slot}), (void *){thunk}}}'
