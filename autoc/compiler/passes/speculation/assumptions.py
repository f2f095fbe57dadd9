"""What a twin takes for granted about global names, so that it need not look them up.

A twin that cannot rebind a name, and calls none that can, has its names checked once, when other code calls it. No
other thread runs until it returns or misses.
"""

from __future__ import annotations

from typing import NamedTuple

from autoc.compiler.ir import ops
from autoc.compiler.ir.ops import Op
from autoc.compiler.ir.values import Const, Temp, literal_of
from autoc.compiler.lower.module import Module
from autoc.compiler.lower.primitives import SCOPE
from autoc.compiler.passes.speculation.survey import Survey, callee_of, operation
from autoc.compiler.semantics.constants import c_string

_MAY_CHANGE_A_NAMESPACE = ("set global", "set key", "setdefault()", "delete item", "pop()", "clear()", "or")


class Assumption(NamedTuple):
    condition: str  # C
    value: str = ""  # C that gives what the name means, for the rare times that the object itself is needed


def may_rebind_names(op: Op) -> bool:
    """Any dict may be a namespace, but an int is no name, and a list is no dict."""
    name = operation(op)
    if name == "set item":
        key = op.arguments[1]
        return not (isinstance(key, Temp) and key.guess == "int")
    if name == "or":
        return not all(isinstance(value, Const) or (isinstance(value, Temp) and value.guess) for value in op.arguments)
    return name in _MAY_CHANGE_A_NAMESPACE and (name != "pop()" or len(op.arguments) > 1)


def _codes(op: Op) -> list[str]:
    return [value.code if isinstance(value, Const) else getattr(value, "template", "") for value in op.arguments]


def assumption_of(op: Op, survey: Survey, module: Module, runs: str | None) -> Assumption | None:
    """For a look-up of a builtin or of a callee. `runs` is the AcCode of the only twin that its call may reach."""
    name = operation(op)
    if name == "unless builtin":
        return Assumption("ac_means_builtin(&_M, &{}, {}, &{})".format(*_codes(op)))
    users = survey.users.get(op.results[0], []) if name in ("global", "attribute") else []
    if len(users) != 1 or users[0].arguments[0] is not op.results[0] or op.results[0] in users[0].arguments[1:]:
        return None
    user = users[0]
    if name == "global":
        value = "ac_global_of({}, &{}, {})".format(SCOPE, *_codes(op))
        if operation(user) == "attribute" and assumption_of(user, survey, module, None):
            return Assumption("", value)
    else:
        home = survey.made_by.get(op.arguments[0])
        if home is None or operation(home) != "global" or len(survey.users[op.arguments[0]]) != 1:
            return None
        cache = module.cache("AcGlobalCache", ("member", literal_of(home.arguments[0]), literal_of(op.arguments[1])))
        value = "ac_member_of(ac_or_none(ac_global_of({}, &{}, {})), &{}, {})".format(
            SCOPE, *_codes(home), _codes(op)[1], cache.code)
    if isinstance(user, ops.Call) and user.builtin:
        remembered = module.static("PyObject *{}", user.builtin)
        home_name, _, function = user.builtin.rpartition(".")
        return Assumption(f"ac_is_known(ac_or_none({value}), &{remembered}, {c_string(home_name)}, "
                          f"{c_string(function)})", value)
    if runs and name == "global" and callee_of(user):
        return Assumption(f"ac_runs(ac_or_none({value}), {runs})", value)
    return None
