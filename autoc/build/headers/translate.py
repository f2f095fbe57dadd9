"""From libclang's tree of a header to declarations in the Cython language, one name at a time."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from clang.cindex import Cursor, CursorKind, Diagnostic, Index, TranslationUnit, Type, TypeKind, conf

from autoc.build.headers import macros
from autoc.build.headers.spelling import (
    ARRAYS,
    BUILT_IN,
    FUNCTIONS,
    SUPPLIED,
    Speller,
    Untranslatable,
    kind_of,
    unwrapped,
    usable_name,
    with_c_name,
)
from autoc.build.headers.survey import Survey
from autoc.compiler.header_interface import Declaration, HeaderError

_MAIN = "autoc-header.c"
_KEEP_GOING = 0x200  # CXTranslationUnit_KeepGoing
# Probes pass an int for any parameter. Implicit int stays an error, or `extern` would pass for a type.
_OPTIONS = ["-xc", "-ferror-limit=0", "-Wno-everything", "-Werror=implicit-int",
            "-Werror=implicit-function-declaration", "-Werror=missing-declarations"]
_KEYWORDS = {CursorKind.STRUCT_DECL: "struct", CursorKind.UNION_DECL: "union", CursorKind.ENUM_DECL: "enum"}
_TYPES = ("ctypedef ", "enum ", "struct ", "union ")
_ORDINARY = (CursorKind.FUNCTION_DECL, CursorKind.VAR_DECL, CursorKind.TYPEDEF_DECL, CursorKind.ENUM_CONSTANT_DECL)


class Translator:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.unit = _Unit(survey, {})
        # A function that has a macro for speed is still a function, and `#define RED RED` only announces an enum item.
        self.macros = {usable_name(name): (name, macro) for name, macro in survey.macros.items() if (
            usable_name(name) not in self.unit.cursors or (macro.parameters is None and macro.body != name))}

    def names(self) -> set[str]:
        return {*self.unit.cursors, *self.macros}

    def own_names(self) -> list[str]:
        is_own = cache(lambda path: os.path.realpath(path) in self.survey.own_files)
        names = [name for name, (_, macro) in self.macros.items() if macro.body and is_own(macro.path)]
        names += [name for name, cursor in self.unit.every if is_own(_file_of(cursor))]
        return [name for name in dict.fromkeys(names) if not name.startswith("__")]

    def first_fault(self) -> str:
        return next((f"{os.path.normpath(path)}:{line}: {text}" for (path, line), text in self.unit.errors.items()
                     if os.path.realpath(path) in self.survey.own_files), "")

    def translate(self, names: Iterable[str]) -> list[Declaration]:
        """These names and all that they need, in an order in which they can be declared."""
        place = {name: index for index, name in enumerate([*self.macros, *self.unit.cursors])}
        names = sorted(names, key=place.__getitem__)
        probes = {name: lines for name in names if name in self.macros
                  for lines in [macros.probes(*self.macros[name])]}
        writer = _Writer(self._probed({key: line for lines in probes.values() for key, line in lines.items()}), self)
        for name in names:
            writer.add(name)
        return writer.finish()

    def _probed(self, probes: dict[str, str]) -> _Unit:
        """A macro that leaves a bracket open swallows the probes after it, so those get another try without it."""
        while probes:
            unit = _Unit(self.survey, probes)
            names = [name for name in probes if name.startswith(f"{macros.PREFIX}value_")]
            lost = next((index for index, name in enumerate(names) if name not in unit.probes_seen), None)
            if lost is None:
                return unit
            culprit = names[max(lost - 1, 0)]
            probes = {name: line for name, line in probes.items()
                      if name not in (culprit, culprit.replace("value_", "type_", 1))}
        return self.unit


def _file_of(item: Cursor | Diagnostic) -> str:
    """As the `os` module spells it. libclang's binding takes every path for UTF-8, whatever the locale."""
    try:
        return os.fsdecode(item.location.file.name.encode()) if item.location.file else ""
    except UnicodeDecodeError as error:
        raise HeaderError(f"libclang needs a path in UTF-8, which {error.object!r} is not") from None


def _tag(cursor: Cursor) -> str:
    """Empty for a struct, union or enum that has none, which libclang names after its typedef or its place."""
    spelled = cursor.type.spelling.partition(" ")[2]
    return str(spelled) if spelled.isidentifier() else ""


class _Unit:
    """One parse, and its declarations by their names in the Cython language."""

    def __init__(self, survey: Survey, probes: dict[str, str]) -> None:
        source = survey.source + "".join(f"{line}\n" for line in probes.values())
        self.tree: TranslationUnit = Index.create().parse(
            _MAIN, [*map(os.fsencode, survey.clang_options), *_OPTIONS], [(_MAIN, os.fsencode(source))], _KEEP_GOING)
        self.errors: dict[tuple[str, int], str] = {}
        for fault in self.tree.diagnostics:
            if fault.severity >= Diagnostic.Error and fault.location.file:
                self.errors.setdefault((_file_of(fault), fault.location.line), fault.spelling)
        self.every: list[tuple[str, Cursor]] = []  # redeclarations too
        self.probes_seen: dict[str, Cursor] = {}
        self.typedefs: dict[str, list[str]] = {}  # of each struct, union and enum, by its USR
        self.tag_names: dict[str, str] = {}
        self._tags: list[Cursor] = []
        self._index(self.tree.cursor)
        taken = {name for name, _ in self.every} | survey.macros.keys()
        for cursor in self._tags:
            name = usable_name(tag := _tag(cursor), is_type=True)
            if name in taken and tag not in self.typedefs.get(cursor.get_usr(), ()):
                name = f"{_KEYWORDS[cursor.kind]}_{tag}"
            self.tag_names[cursor.get_usr()] = name
            self.every.append((name, cursor))
        self.cursors: dict[str, Cursor] = {}
        for name, cursor in self.every:
            if name not in self.cursors or self.cursors[name].type.kind == TypeKind.FUNCTIONNOPROTO:
                self.cursors[name] = cursor
        self.sound_probes = {name: cursor for name, cursor in self.probes_seen.items()
                             if (_MAIN, cursor.location.line) not in self.errors}

    def _index(self, parent: Cursor) -> None:
        for cursor in parent.get_children():
            kind = kind_of(cursor)
            if kind in _KEYWORDS:
                if _tag(cursor):
                    self._tags.append(cursor)
                self._index(cursor)  # in C, what a struct declares is global
            elif kind not in _ORDINARY or not (name := cursor.spelling).isidentifier():
                continue
            elif name.startswith(macros.PREFIX):
                self.probes_seen[name] = cursor
            else:
                self.every.append((usable_name(name, kind == CursorKind.TYPEDEF_DECL), cursor))
                if kind == CursorKind.TYPEDEF_DECL and (named := _named_directly(cursor)) is not None:
                    self.typedefs.setdefault(named.get_usr(), []).append(name)

    def check(self, cursor: Cursor) -> None:
        """libclang puts `int` for what it cannot make sense of, which must not get into a declaration."""
        if conf.lib.clang_isInvalidDeclaration(cursor):
            lines = range(cursor.extent.start.line, cursor.extent.end.line + 1)
            texts = [self.errors[place] for line in lines if (place := (_file_of(cursor), line)) in self.errors]
            raise Untranslatable(f"libclang cannot read its declaration at {os.path.basename(_file_of(cursor))}:"
                                 f"{lines.start}" + "".join(f": {text}" for text in texts[:1]))


def _named_directly(typedef: Cursor) -> Cursor | None:
    """The struct, union or enum for which a typedef is just another name."""
    written = typedef.underlying_typedef_type
    if kind_of(unwrapped(written)) not in (TypeKind.RECORD, TypeKind.ENUM) or (
            written.is_const_qualified() or written.is_volatile_qualified()):
        return None
    return unwrapped(written).get_declaration()


class _Writer:
    """A struct's members wait until the rest is done, since they may lead back to a typedef that led to the struct."""

    def __init__(self, unit: _Unit, translator: Translator) -> None:
        self.unit = unit
        self.macros = translator.macros
        self.all_macros = translator.survey.macros
        self.member_macros = macros.members(self.all_macros)
        self.speller = Speller(self._name_of)
        self.done: dict[str, Declaration] = {}
        self.needs: list[str] = []  # of the declaration that is being written
        self.records: dict[str, tuple[Cursor, str]] = {}  # with their C names
        self.sized: dict[str, list[str]] = {}  # the records that each declaration holds by value
        self.nameless: dict[str, tuple[str, str]] = {}  # by USR: the names that members lend to their types

    def finish(self) -> list[Declaration]:
        while waiting := [name for name in self.records if name not in self.done]:
            for name in waiting:
                self._write(name, self._record, name, *self.records[name])
        ordered: dict[str, Declaration] = {}

        def place(name: str) -> None:
            """A struct can be named before its definition, unless its size is needed."""
            if name not in ordered:
                for earlier in self.done[name].needs:
                    if earlier not in self.records:
                        place(earlier)
                for earlier in self.sized.get(name, ()):
                    place(earlier)
                ordered[name] = self.done[name]

        for name in sorted(self.done, key=lambda name: not self.done[name].text.startswith(_TYPES)):
            place(name)
        return list(ordered.values())

    def add(self, name: str) -> None:
        if name in self.done or name in self.records:
            return
        if name in self.macros and name not in self.unit.tag_names.values():
            self._write(name, self._macro, name)
        else:
            self._write(name, self._declaration, name, self.unit.cursors[name])

    def _write(self, name: str, write: Callable[..., Declaration | None], *arguments: object) -> None:
        outer, self.needs = self.needs, []
        try:
            if declaration := write(*arguments):
                self.done[name] = declaration._replace(needs=tuple(dict.fromkeys(self.needs)))
        except Untranslatable as error:
            self.done[name] = Declaration(name, "", fault=str(error))
        finally:
            self.needs = outer

    def _need(self, name: str, write: Callable[..., Declaration | None], *arguments: object) -> str:
        if name not in self.done and name not in self.records:
            self._write(name, write, *arguments)
        if name in self.done and self.done[name].fault:
            raise Untranslatable(self.done[name].fault)
        self.needs.append(name)
        return name

    def _name_of(self, cursor: Cursor | str) -> str:
        if isinstance(cursor, str):
            return self._need(cursor, Declaration, cursor, SUPPLIED[cursor])
        if cursor.kind == CursorKind.TYPEDEF_DECL:
            name = usable_name(cursor.spelling, is_type=True)
            return self._need(name, self._declaration, name, cursor)
        if names := self._names(cursor):
            return self._need(names[0], self._define, cursor, *names)
        if cursor.kind == CursorKind.ENUM_DECL:
            return self.speller.declare(cursor.enum_type)
        raise Untranslatable(f"it needs a {_KEYWORDS[cursor.kind]} that has no name")

    def _names(self, cursor: Cursor) -> tuple[str, str] | None:
        """The name under which a struct, union or enum is defined, and its C name. A typedef is the usual choice."""
        usr = cursor.get_usr()
        typedefs = self.unit.typedefs.get(usr, [])
        public = [name for name in typedefs if not name.startswith("__")]
        if public or (typedefs and usr not in self.unit.tag_names):
            return usable_name((public or typedefs)[0], is_type=True), (public or typedefs)[0]
        if usr in self.unit.tag_names:
            return self.unit.tag_names[usr], f"{_KEYWORDS[cursor.kind]} {_tag(cursor)}"
        return self.nameless.get(f"{usr}{cursor.hash}")

    def _declaration(self, name: str, cursor: Cursor) -> Declaration | None:
        if name in SUPPLIED or name in BUILT_IN:
            return Declaration(name, SUPPLIED.get(name, ""))
        self.unit.check(cursor)
        tagged = cursor if cursor.kind in _KEYWORDS else (
            _named_directly(cursor) if cursor.kind == CursorKind.TYPEDEF_DECL else None)
        if tagged is not None and (names := self._names(tagged)) and names[0] == name:
            return self._define(tagged, *names)
        if cursor.kind in _KEYWORDS:
            c_name = f"{_KEYWORDS[cursor.kind]} {_tag(cursor)}"
            return Declaration(name, f'ctypedef {self._name_of(cursor)} {name} "{c_name}"')
        declarator = with_c_name(name, cursor.spelling)
        if cursor.kind == CursorKind.TYPEDEF_DECL:
            self._lend_name(cursor.underlying_typedef_type, name, f"(*({cursor.spelling} *)0)", "_item")
            text = f"ctypedef {self.speller.declare(cursor.underlying_typedef_type, declarator)}"
            if kind_of(cursor.type.get_canonical()) in ARRAYS:
                self._note_sized(name, cursor.type)
            return Declaration(name, text)
        if cursor.kind == CursorKind.ENUM_CONSTANT_DECL:
            enum = cursor.semantic_parent
            if self._names(enum):
                self._name_of(enum)
                return Declaration(name, "")
            return Declaration(name, self.speller.declare(cursor.type, declarator, ["const"]))
        return self._value(name, declarator, cursor)

    def _value(self, name: str, declarator: str, cursor: Cursor) -> Declaration:
        if cursor.kind == CursorKind.VAR_DECL:
            self._lend_name(cursor.type, name, cursor.spelling, "_type")
            text = self.speller.declare(cursor.type, declarator)
        else:
            kind = cursor.type if kind_of(cursor.type) in FUNCTIONS else cursor.type.get_canonical()
            text = self.speller.function(kind, declarator, [argument.spelling for argument in cursor.get_arguments()])
        return Declaration(name, text, symbol=cursor.mangled_name)

    def _macro(self, name: str) -> Declaration:
        c_name, macro = self.macros[name]
        declarator = with_c_name(name, c_name)
        target = self.unit.cursors.get(macro.body) if macro.parameters is None else None
        if target is not None and target.kind in (CursorKind.FUNCTION_DECL, CursorKind.VAR_DECL) and (
                macro.body not in self.macros):
            self.unit.check(target)
            return self._value(name, declarator, target)
        if (kind := macros.aliased_type(c_name, self.unit.sound_probes)) is not None:
            return Declaration(name, f"ctypedef {self.speller.declare(kind, declarator)}")
        return Declaration(name, macros.declare(self.speller, c_name, declarator, macro, self.unit.sound_probes))

    def _define(self, cursor: Cursor, name: str, c_name: str) -> Declaration | None:
        cursor = cursor.get_definition() or cursor
        self.unit.check(cursor)
        if cursor.kind != CursorKind.ENUM_DECL:
            self.records[name] = cursor, c_name
            return None
        items = [with_c_name(usable_name(item.spelling), item.spelling) for item in _items(cursor)]
        return Declaration(name, _block("enum", name, c_name, items))

    def _record(self, name: str, cursor: Cursor, c_name: str) -> Declaration:
        members = []
        for member, kind in self._members(cursor.type):
            self._lend_name(kind, name, f"(({c_name} *)0)->{member}", f"_{member}")
            try:
                members.append(self.speller.declare(kind, with_c_name(usable_name(member), member)))
                self._note_sized(name, kind)
            except Untranslatable as error:
                members.append(f"# {member}: {error}")
        keyword = _KEYWORDS[cursor.kind]
        spellings = [*self.unit.typedefs.get(cursor.get_usr(), ()), *[f"{keyword} {_tag(cursor)}"] * bool(_tag(cursor))]
        text = _block(keyword, name, c_name, members if cursor.is_definition() else None)
        return Declaration(name, text, spellings=tuple(spellings))

    def _note_sized(self, holder: str, kind: Type) -> None:
        while kind_of(kind := kind.get_canonical()) in ARRAYS:
            kind = kind.get_array_element_type()
        if kind_of(kind) == TypeKind.RECORD and (names := self._names(kind.get_declaration())) and (
                names[0] in self.records):
            self.sized.setdefault(holder, []).append(names[0])

    def _members(self, record: Type) -> Iterator[tuple[str, Type]]:
        """What C code can write after the dot. A macro can add to that, or hide a field of its name."""
        for field in _fields(record):
            macro = self.all_macros.get(field.spelling)
            if macro is None or macro.parameters is not None or macro.body == field.spelling:
                yield field.spelling, field.type
            for name, steps in self.member_macros.get(field.spelling, ()):
                if (kind := _type_along(record, steps)) is not None:
                    yield name, kind

    def _lend_name(self, kind: Type, owner: str, expression: str, suffix: str) -> None:
        """C can spell the type of `struct { ... } member` only through the member."""
        while kind_of(kind := unwrapped(kind)) in (*ARRAYS, TypeKind.POINTER):
            kind = kind.get_pointee() if kind.kind == TypeKind.POINTER else kind.get_array_element_type()
            expression += "[0]"
        if kind_of(kind) == TypeKind.RECORD and not self._names(record := kind.get_declaration()):
            name = owner + suffix
            while name in self.unit.cursors or name in self.macros or name in self.records:
                name += "_"
            self.nameless[f"{record.get_usr()}{record.hash}"] = name, f"__typeof__({expression})"


def _block(keyword: str, name: str, c_name: str, lines: list[str] | None) -> str:
    tagged = c_name.startswith(f"{keyword} ")
    head = f"{'' if tagged else 'ctypedef '}{keyword} {with_c_name(name, c_name.removeprefix(f'{keyword} '))}"
    if lines is None:
        return head
    return "\n    ".join([f"{head}:", *lines, *["pass"] * all(line.startswith("#") for line in lines)])


def _items(enum: Cursor) -> list[Cursor]:
    return [child for child in enum.get_children() if kind_of(child) == CursorKind.ENUM_CONSTANT_DECL]


def _type_along(kind: Type, steps: list[str]) -> Type | None:
    """The type that these members and indexes lead to."""
    if not steps:
        return kind
    kind = kind.get_canonical()
    if steps[0].isdigit():
        inner = [kind.get_array_element_type() if kind_of(kind) in ARRAYS else kind.get_pointee()]
    else:
        inner = [field.type for field in _fields(kind) if field.spelling == steps[0]]
    return _type_along(inner[0], steps[1:]) if inner else None


def _fields(record: Type) -> Iterator[Cursor]:
    """The members of an anonymous struct or union count as those of its holder."""
    for field in record.get_fields():
        if field.spelling.isidentifier():
            yield field
        elif kind_of(inner := field.type.get_canonical()) == TypeKind.RECORD:
            yield from _fields(inner)
