"""The former home of some names of `autoc.hook`."""

from autoc.hook import CythonLoader, Options, note_execution, open_library, upgrade_of
from autoc.hook.upgrade import PythonLoader

__all__ = ["CythonLoader", "Options", "PythonLoader", "note_execution", "open_library", "upgrade_of"]
