"""Runs the text of a .pyx kernel in the interpreter, as the oracle for its compiled form."""

import re


class View:
    """An array whose items are Python numbers."""

    def __init__(self, items):
        self.items, self.shape = items, items.shape

    def __len__(self):
        return len(self.items)

    def __getitem__(self, key):
        return self.items[key].item()

    def __setitem__(self, key, value):
        self.items[key] = value


def as_python(source):
    source = re.sub(r"(?<=[(,]) ?(unsigned )?(int|long|double|char|Py_ssize_t)(\[[:, ]*\])? ", "", source)
    return re.sub(r"cdef \w+ (.*)", lambda line: "; ".join(
        part for part in line[1].split(", ") if "=" in part) or "pass", source)


def _outcome(function, arguments, wrap):
    arrays = [value for value in arguments if hasattr(value, "dtype") and value.shape]
    try:
        result = function(*(wrap(value) if any(value is array for array in arrays) else value for value in arguments))
    except (IndexError, ZeroDivisionError) as error:
        result = type(error)
    return result, [array.tobytes() for array in arrays]


def comparison(module, source):
    """Gives check(name, make), which calls both versions of a kernel, each with its own result of make()."""
    interpreted = {}
    exec(as_python(source), interpreted)

    def check(name, make):
        compiled = _outcome(getattr(module, name), make(), lambda array: array)
        expected = _outcome(interpreted[name], make(), View)
        assert compiled == expected, f"{name} gives {compiled[0]} and not {expected[0]}, or leaves other items"

    return check
