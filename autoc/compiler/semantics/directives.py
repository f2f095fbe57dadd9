"""Compiler directives: their defaults, and the three ways of setting them."""

from __future__ import annotations

import ast

from autoc.compiler.diagnostics import Diagnostic, SourceErrors
from autoc.compiler.interface import SourceFile
from autoc.compiler.semantics.program import Problem
from autoc.compiler.semantics.symbols import Namespace, Special
from autoc.compiler.syntax.source import decode, header_directives

DEFAULTS: dict[str, object] = {
    "always_allow_keywords": True, "annotation_typing": True, "auto_pickle": None, "boundscheck": True,
    "c_api_binop_methods": False, "c_string_encoding": "", "c_string_type": "bytes", "cdivision": False, "cpow": False,
    "embedsignature": False, "embedsignature.format": "c", "final": False, "freelist": 0, "infer_types": None,
    "internal": False, "language_level": "3", "legacy_implicit_noexcept": False, "no_gc": False, "no_gc_clear": False,
    "overflowcheck": False, "total_ordering": False, "trashcan": False, "wraparound": True, "collection_type": "",
    "allow_none_for_extension_args": True, "autotestdict": True,
}
# These tune or instrument code that Cython generates, and change nothing that a correct program relies on.
_WITHOUT_EFFECT = frozenset({
    "auto_cpdef", "binding", "callspec", "ccomplex", "cdivision_warnings", "control_flow", "cpp_locals",
    "emit_code_comments", "fast_getattr", "fast_gil", "freethreading_compatible", "initializedcheck",
    "iterable_coroutine", "linetrace", "nonecheck", "old_style_globals", "optimize", "profile", "py2_import",
    "remove_unreachable", "show_performance_hints", "subinterpreters_compatible", "type_version_tag",
    "unraisable_tracebacks", "warn", "c_compile_guard"})
_WORDS = {"True": True, "False": False, "None": None}


def is_directive(name: str) -> bool:
    return name in DEFAULTS or name.partition(".")[0] in DEFAULTS.keys() | _WITHOUT_EFFECT


def of_file(source: SourceFile, inherited: dict[str, object]) -> dict[str, object]:
    """The directives after the file's `# cython:` comments."""
    directives = dict(inherited)
    text = decode(source)
    for name, raw, line in header_directives(text):
        default = DEFAULTS.get(name, "")
        if isinstance(default, str):
            directives[name] = raw
        elif raw.capitalize() in _WORDS:
            directives[name] = _WORDS[raw.capitalize()]
        else:
            message = f"the directive {name} must be True or False, not {raw!r}"
            raise SourceErrors([Diagnostic(message, source.path, line, 0, text.split("\n")[line - 1])])
    return directives


def language_level(directives: dict[str, object]) -> int:
    return 2 if str(directives["language_level"]) == "2" else 3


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
        return {name: True}
    settings = [(name, value) for value in node.args] + [(f"{name}.{key.arg}", key.value) for key in node.keywords]
    if len(node.args) > 1 or not settings:
        raise Problem(node, f"the directive {name} takes one value")
    found: dict[str, object] = {}
    for key, value in settings:
        if not isinstance(value, ast.Constant):
            raise Problem(value, f"the directive {key} needs a literal value")
        if isinstance(DEFAULTS.get(key), bool) and not isinstance(value.value, bool):
            raise Problem(value, f"the directive {key} must be True or False")
        found[key] = value.value
    return found


def split_decorators(decorators: list[ast.expr], namespace: Namespace) -> tuple[dict[str, object], list[ast.expr]]:
    """The directives among the decorators, and the others."""
    directives: dict[str, object] = {}
    others = []
    for decorator in decorators:
        if (found := set_by(decorator, namespace)) is not None:
            directives |= found
        elif special_path(decorator, namespace) == "critical_section":
            directives["critical_section"] = True
        else:
            others.append(decorator)
    return directives, others
