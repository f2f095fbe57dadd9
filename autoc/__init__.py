"""Import .pyx and typed .py modules as native code: `import autoc; autoc.install()`."""

from autoc.hook import install, is_native, uninstall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from autoc.errors import CompileError
else:

    def __getattr__(name):  # a warm import should not pay for what it does not use
        if name != "CompileError":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from autoc.errors import CompileError

        return CompileError


__all__ = ["CompileError", "install", "is_native", "uninstall"]
