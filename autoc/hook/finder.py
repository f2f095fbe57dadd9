"""The former home of some names of `autoc.hook`."""

from typing import Any

from autoc import hook


def __getattr__(name: str) -> Any:
    return getattr(hook, "active" if name == "options" else name)
