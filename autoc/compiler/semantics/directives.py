"""Compiler directives: their defaults, and the three ways of setting them."""

from __future__ import annotations

import ast

from autoc.compiler.diagnostics import Diagnostic, SourceErrors
from autoc.compiler.interface import SourceFile
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import Namespace, Special
from autoc.compiler.syntax.source import decode, header_directives

DEFAULTS: dict[str, object] = {
    **dict.fromkeys((
        "allow_none_for_extension_args", "always_allow_keywords", "annotation_typing", "autotestdict", "binding",
        "boundscheck", "initializedcheck", "overflowcheck.fold", "wraparound"), True),
    **dict.fromkeys((
        "auto_cpdef", "autotestdict.all", "autotestdict.cdef", "c_api_binop_methods", "cdivision", "cdivision_warnings",
        "cpp_locals", "embedsignature", "fast_getattr", "final", "freethreading_compatible", "internal",
        "iterable_coroutine", "legacy_implicit_noexcept", "linetrace", "no_gc", "no_gc_clear", "nonecheck",
        "overflowcheck", "profile", "total_ordering", "trashcan"), False),
    "auto_pickle": None, "cpow": None, "infer_types": None, "freelist": 0, "c_string_encoding": "",
    "c_string_type": "bytes", "callspec": "", "collection_type": "", "embedsignature.format": "c",
    "language_level": "3", "compile_time_env": {},
}
# These tune code that Cython generates, and change nothing that a correct program relies on.
_WITHOUT_EFFECT = frozenset({
    "c_compile_guard", "ccomplex", "control_flow", "emit_code_comments", "fast_gil", "np_pythran", "old_style_globals",
    "optimize", "preliminary_late_includes_cy28", "py2_import", "remove_unreachable", "set_initial_path",
    "show_performance_hints", "subinterpreters_compatible", "type_version_tag", "unraisable_tracebacks", "warn"})
_CHOICES = {"c_string_type": ("bytes", "bytearray", "str", "unicode"), "collection_type": ("sequence", "mapping"),
            "embedsignature.format": ("c", "python", "clinic"), "language_level": ("2", "3", "3str")}
_HEADER, _EXTENSION, _FUNCTION = "the file's header", "an extension type", "a function"
_SCOPES = {"extension": _EXTENSION, "function": _FUNCTION, "class": "a Python class", "with": "a 'with' block"}
# Where a directive may be set, unless that is anywhere.
_LIMITS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((
        "autotestdict", "c_string_encoding", "c_string_type", "ccomplex", "emit_code_comments", "fast_gil",
        "freethreading_compatible", "language_level", "legacy_implicit_noexcept", "np_pythran", "old_style_globals",
        "py2_import", "set_initial_path", "subinterpreters_compatible"), (_HEADER,)),
    **dict.fromkeys(("collection_type", "freelist", "internal", "no_gc", "no_gc_clear", "total_ordering", "trashcan"),
                    (_EXTENSION,)),
    "auto_pickle": (_HEADER, _EXTENSION), "type_version_tag": (_HEADER, _EXTENSION), "final": (_EXTENSION, _FUNCTION),
    "c_compile_guard": (_FUNCTION,), "iterable_coroutine": (_HEADER, _FUNCTION),
}
_WORDS = {"True": True, "False": False, "None": None}


def is_directive(name: str) -> bool:
    return name in DEFAULTS or name.partition(".")[0] in _WITHOUT_EFFECT


def _fault(name: str, value: object) -> str | None:
    """What is wrong with giving the directive this value."""
    default = DEFAULTS.get(name, value)
    if name in _CHOICES:
        wanted = "" if str(value) in _CHOICES[name] else " or ".join(_CHOICES[name])
    elif name not in DEFAULTS or type(value) is type(default) or (default is None and isinstance(value, bool)):
        wanted = ""
    else:
        wanted = {str: "text", int: "a number", dict: "a dict, given to the build"}.get(type(default), "True or False")
    return f"the directive {name} must be {wanted}, not {value!r}" if wanted else None


def of_file(source: SourceFile, inherited: dict[str, object]) -> dict[str, object]:
    """The directives after the file's `# cython:` comments. Unknown ones may be meant for another version."""
    directives = dict(inherited)
    if b"cython" not in source.data:
        return directives
    text, faults = decode(source), []
    for name, raw, line in header_directives(text):
        if not raw and not isinstance(DEFAULTS.get(name), str):
            continue  # prose that happens to follow "cython:"
        directives[name] = raw if isinstance(DEFAULTS.get(name), str) else _WORDS.get(raw.capitalize(), raw)
        if message := _fault(name, directives[name]):
            faults.append(Diagnostic(message, source.path, line, 0, text.split("\n")[line - 1]))
    if faults:
        raise SourceErrors(faults)
    return directives


def language_level(directives: dict[str, object]) -> int:
    return 2 if str(directives["language_level"]).startswith(("2", "-")) else 3  # to Cython, spaCy's -3 is below 3


def special_path(node: ast.expr, namespace: Namespace) -> str | None:
    """For `cython.x` or `cython.x(...)`, however it was imported: "x"."""
    symbol = namespace.lookup(node.func if isinstance(node, ast.Call) else node)
    return symbol.path if isinstance(symbol, Special) else None


def set_by(node: ast.expr, namespace: Namespace) -> dict[str, object] | None:
    """What a decorator or context manager sets, or None if it is no directive."""
    name = special_path(node, namespace)
    if name is None or not is_directive(name):
        return None
    if not isinstance(node, ast.Call):
        if _fault(name, True):
            raise Problem(node, f"the directive {name} needs a value")
        return {name: True}
    settings = [(name, value) for value in node.args] + [(f"{name}.{key.arg}", key.value) for key in node.keywords]
    if len(node.args) > 1 or not settings:
        raise Problem(node, f"the directive {name} takes one value")
    found: dict[str, object] = {}
    for key, value in settings:
        if key == "freelist" and isinstance(value, ast.Name):
            continue  # its size changes nothing here
        if not isinstance(value, ast.Constant):
            raise Problem(value, f"the directive {key} needs a literal value")
        found[key] = DEFAULTS.get(key) if value.value is None else value.value
        if message := _fault(key, found[key]):
            raise Problem(value, message)
    return found


def split_decorators(decorators: list[ast.expr], namespace: Namespace) -> tuple[dict[str, object], list[ast.expr]]:
    """The directives among the decorators, and the others."""
    directives: dict[str, object] = {}
    others = []
    for decorator in decorators:
        if (found := set_by(decorator, namespace)) is not None:
            directives = found | directives  # the outer of two decorators wins
        elif special_path(decorator, namespace) == "critical_section":
            directives["critical_section"] = True
        else:
            others.append(decorator)
    return directives, others


def check_use(uses: list[ast.expr], namespace: Namespace, scope: str) -> None:
    """`uses` decorate a "function", "class" or "extension", or are the items of a "with"."""
    seen: dict[str, tuple[object, ast.expr]] = {}
    for node in uses:
        for name, value in (set_by(node, namespace) or {}).items():
            allowed = _LIMITS.get(name.partition(".")[0])
            if allowed and _SCOPES[scope] not in allowed:
                raise Problem(node, f"the directive {name} is for {' or '.join(allowed)}, not for {_SCOPES[scope]}")
            earlier, first = seen.setdefault(name, (value, node))
            if earlier != value and isinstance(value, str):
                raise Problem(first, f"the directive {name} is given two values")
