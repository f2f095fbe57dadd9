"""The C of each `cdef class`: its struct, its vtable, and the tables from which the runtime makes its type."""

from __future__ import annotations

from autoc.compiler.emit.linkage import Parts, own_classes, vtable_name
from autoc.compiler.emit.thunks import Thunks
from autoc.compiler.emit.units import Piece
from autoc.compiler.lower.extensions import field_kind, is_picklable
from autoc.compiler.lower.module import ClassParts, Module
from autoc.compiler.semantics.constants import c_string
from autoc.compiler.semantics.extension_types import SPECIAL_FIELDS, builtin_struct
from autoc.compiler.semantics.program import Program
from autoc.compiler.semantics.symbols import CFunction
from autoc.compiler.semantics.types import Extension, Field, Object, needs_construction

# Instances of these hold no references, so a field of such a type cannot be part of a cycle.
_ACYCLIC = frozenset({"str", "bytes", "bytearray", "int", "float", "bool", "complex", "range"})
_OPTION_FLAGS = {"final": "FINAL", "no_gc_clear": "NO_CLEAR", "internal": "INTERNAL",
                 "indexed_get": "INDEXED_GET", "indexed_set": "INDEXED_SET"}
_COLLECTION_FLAGS: dict[object, str] = {"sequence": "SEQUENCE", "mapping": "MAPPING"}


def structs(program: Program) -> list[str]:
    lines = []
    for kind in sorted(program.extensions, key=lambda kind: len(kind.lineage())):
        if kind.external:
            continue
        base = kind.base.struct_name if isinstance(kind.base, Extension) else kind.base and builtin_struct(kind.base)
        members = [f"{base or 'PyObject'} base", *["void **vtable"] * (kind.vtable_holder is kind),
                   *(field.type.qualified(False).declare(field.c_name) for field in kind.fields.values())]
        lines.append(f"{kind.struct_name} {{ {'; '.join(members)}; }};")
    return lines


def type_code(module: Module, pieces: list[Piece]) -> Parts:
    """Also adds the thunks to the pieces."""
    parts = Parts([], [], [])
    thunks = Thunks(module, parts.definitions)
    for kind in own_classes(module.program):
        name = kind.type_object
        parts.declarations.append(f"static PyTypeObject *{name};")
        if c_name := kind.options.get("type_name"):
            parts.declarations.append(f"#define {c_name} (*{name})")
        found = module.classes.get(kind) or ClassParts()
        settings = _settings(kind, found)
        signature = [f"{{Py_tp_doc, (void *){c_string(found.text_signature)}}}"] * bool(found.text_signature)
        settings["create"] = thunks.constructor(kind)
        settings["fields"] = _table(parts, "AcField", f"{name}_fields", _field_rows(kind, module))
        settings["slots"] = _table(parts, "PyType_Slot", f"{name}_fixed", thunks.fixed_slots(kind) + signature)
        settings["thunks"] = _table(parts, "AcThunk", f"{name}_thunks", thunks.rows(kind))
        settings["peer_thunks"] = _table(parts, "AcThunk", f"{name}_peer", thunks.peer_rows(kind))
        settings["set_attribute"] = thunks.attribute_setter(kind)
        if members := [field for field in kind.fields.values() if needs_construction(field.type)]:
            from autoc.compiler.emit.cpp import member_hooks  # only C++ needs it

            settings |= member_hooks(kind, members, parts.definitions)
        if holder := kind.vtable_holder:
            _fill_vtable(kind, parts)
            settings |= {"vtable_offset": f"offsetof({holder.struct_name}, vtable)", "vtable": f"{name}_vtable",
                         "vtable_name": vtable_name(kind)}
        given = ", ".join(f".{key} = {settings[key]}" for key in _CLASS_MEMBERS if settings.get(key))
        parts.definitions.append(f"static AcClass {name}_class = {{{given}}};")
        base = kind.base.type_object if kind.base else "NULL"
        parts.start.append(f"if (!({name} = ac_extension_create(&{name}_class, {base}, _M.globals))) return -1;")
    pieces[:] = thunks.among(pieces)
    return parts


# C++ wants an initialiser's members in the order of their struct.
_CLASS_MEMBERS = ("name", "size", "create", "flags", "fields", "dict_offset", "weak_offset", "vtable_offset", "vtable",
                  "vtable_name", "slots", "thunks", "peer_thunks", "set_attribute", "cinit", "bare_cinit", "dealloc",
                  "dealloc_body", "construct", "destruct")


def _table(parts: Parts, c_type: str, name: str, rows: list[str]) -> str:
    if rows:
        parts.definitions.append(f"static const {c_type} {name}[] = {{{', '.join(rows)}, {{0}}}};")
    return name if rows else ""


def _settings(kind: Extension, found: ClassParts) -> dict[str, str]:
    settings = {"name": c_string(f"{kind.module}.{kind.name}"), "size": f"sizeof({kind.struct_name})",
                "flags": " | ".join(f"AC_CLASS_{flag}" for flag in _flags(kind, found))}
    for name, key in zip(SPECIAL_FIELDS, ("dict_offset", "weak_offset"), strict=True):
        if name in kind.fields:
            settings[key] = f"offsetof({kind.struct_name}, {kind.fields[name].c_name})"
    if cinit := found.methods.get("__cinit__"):
        settings["cinit"] = f"&{cinit.function.template}"
        if cinit.entry.named == 1 and cinit.entry.simple:
            settings["bare_cinit"] = cinit.entry.body
    if dealloc := found.methods.get("__dealloc__"):
        settings |= {"dealloc": f"&{dealloc.function.template}", "dealloc_body": dealloc.entry.body}
    return settings


def _flags(kind: Extension, found: ClassParts) -> list[str]:
    options = kind.options
    flags = [flag for option, flag in _OPTION_FLAGS.items() if options.get(option)]
    if options.get("collection_type") in _COLLECTION_FLAGS:
        flags.append(_COLLECTION_FLAGS[options["collection_type"]])
    if not options.get("no_gc") and any(_may_form_cycle(f) for owner in kind.lineage() for f in owner.fields.values()):
        flags.append("COLLECTED")
    return flags + ["HAS_INIT"] * ("__init__" in found.defined) + ["NO_PICKLE"] * (options.get("auto_pickle") is False)


def _may_form_cycle(field: Field) -> bool:
    kind = field.type
    if isinstance(kind, Extension) and kind.origin.final and not kind.builtin_base:
        return any(isinstance(inner.type, Object) for owner in kind.lineage() for inner in owner.fields.values())
    return isinstance(kind, Object) and field.name != "__weakref__" and not (kind.exact and kind.name in _ACYCLIC)


def _field_rows(kind: Extension, module: Module) -> list[str]:
    found = module.classes.get(kind) or ClassParts()
    accessors = {field.name: (getter, setter) for field, getter, setter in found.accessors}
    rows = []
    for field in kind.fields.values():
        if field.name in SPECIAL_FIELDS:
            continue
        code, detail = field_kind(field.type)
        getter, setter = accessors.get(field.name, (None, None))
        doc = c_string(found.docs[field.name]) if field.name in found.docs else "NULL"
        usable = code != "OTHER" or bool(getter)
        access = {"AC_READABLE": field.access, "AC_WRITABLE": field.access == "public",
                  "AC_PICKLABLE": is_picklable(kind, field.type) and (code != "OTHER" or setter)}
        flags = " | ".join(flag for flag, holds in access.items() if holds and usable) or "0"
        rows.append(f"{{{c_string(field.name)}, AC_FIELD_PLACE({kind.struct_name}, {field.c_name}), AC_FIELD_{code}, "
                    f"{flags}, {detail}, {getter or 'NULL'}, {setter or 'NULL'}, {doc}}}")
    return rows


def _fill_vtable(kind: Extension, parts: Parts) -> None:
    table, slots = f"{kind.type_object}_vtable", kind.vtable()
    parts.declarations.append(f"static void *{table}[{len(slots)}];")
    if isinstance(kind.base, Extension) and (inherited := len(kind.base.vtable())):
        parts.start.append(f"memcpy({table}, {kind.base.type_object}_vtable, {inherited} * sizeof(void *));")
    for index, slot in enumerate(slots):
        if (method := kind.methods.get(slot.name)) and method.definition:
            function = method.c_name
            if len(slot.type.c_parameters()) != len(method.type.c_parameters()):
                function = f"{method.c_name}_slot{index}"
                parts.definitions.append(_adapter(function, slot, method))
            parts.start.append(f"{table}[{index}] = (void *){function};")


def _adapter(name: str, slot: CFunction, method: CFunction) -> str:
    """Fills a base's slot with an override that became cpdef or gained optional arguments."""
    old, new = slot.type, method.type
    parameters = [kind.declare(f"a{index}") for index, kind in enumerate(old.c_parameters())]
    count = len(old.required)
    arguments = [f"a{index}" for index in range(count)]
    arguments += [f"a{count}" if old.overridable else "0"] * new.overridable
    arguments += [f"a{len(parameters) - 1}" if old.optional else "NULL"] * bool(new.optional)
    head = old.returns.declare(f"{name}({', '.join(parameters) or 'void'})")
    return f"static {head} {{ return {method.c_name}({', '.join(arguments)}); }}"
