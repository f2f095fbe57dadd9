"""`%%autoc`, which `%load_ext autoc` brings to IPython: a cell is an inline module whose names join the notebook's."""

import argparse
import shlex
from typing import Any, NoReturn

from IPython.core.error import UsageError
from IPython.display import display

from autoc.errors import CompileError
from autoc.hook import workers
from autoc.tools import inline
from autoc.tools.arguments import add_directives
from autoc_cache import writable

# option -> the setting that it adds to, and what it takes
LISTS = {
    ("-I", "--include"): ("include_dirs", "FOLDER"),
    ("-L",): ("library_dirs", "FOLDER"),
    ("-l", "--lib"): ("libraries", "LIBRARY"),
    ("-S", "--src"): ("sources", "FILE"),
    ("-c", "--compile-args"): ("extra_compile_args", "FLAG"),
    ("--link-args",): ("extra_link_args", "FLAG"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage()}")


def _parser() -> _Parser:
    parser = _Parser(prog="%%autoc", add_help=False,
                     description="Compile a cell of the Cython language, and add its names to the notebook's.")
    parser.add_argument("-a", "--annotate", action="store_true", help="show the annotated source")
    parser.add_argument("-+", "--cplus", action="store_true", help="compile as C++")
    parser.add_argument("-3", dest="level", action="store_const", const=3, help="language level 3, the default")
    parser.add_argument("-2", dest="level", action="store_const", const=2, help="language level 2")
    add_directives(parser)
    for options, (setting, metavar) in LISTS.items():
        parser.add_argument(*options, dest=setting, action="append", metavar=metavar, help=f"add to {setting}")
    return parser


def load_ipython_extension(shell: Any) -> None:
    parser = _parser()

    def autoc(line: str, cell: str) -> None:
        arguments = parser.parse_args(shlex.split(line, comments=True))
        settings = {name: values for name, _ in LISTS.values() if (values := getattr(arguments, name))}
        if arguments.cplus:
            settings["language"] = "c++"
        directives = dict(arguments.directive) | ({"language_level": arguments.level} if arguments.level else {})
        job = inline.job_of(f"\n{cell}", directives, settings)  # the magic's own line is the cell's first
        try:
            names = vars(inline.run(job))
        except CompileError as error:
            lines = f"CompileError: {error}".replace(f"{job.path}:", "cell:").split("\n")
            error._render_traceback_ = lambda: lines  # type: ignore[attr-defined]
            raise
        public = names.get("__all__", [name for name in names if not name.startswith("__")])
        shell.push({name: names[name] for name in public})
        if arguments.annotate:
            from autoc.tools.annotate import analyse, as_fragment, as_text

            annotation = analyse(job, title="cell")
            bundle = {"text/html": as_fragment(annotation), "text/plain": as_text(annotation, colour=False)}
            display(bundle, raw=True)

    autoc.__doc__ = parser.format_help()
    if (options := inline.current_options()).mode != "prebuilt":
        workers.keep_one_ready(writable(options.store))
    shell.register_magic_function(autoc, "cell", "autoc")
