"""The options that the command line and the notebook magic share."""

import argparse
import ast


def add_directives(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-X", "--directive", action="append", default=[], type=_directive, metavar="NAME=VALUE",
                        help="a default Cython directive, as in install()")


def _directive(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, ast.literal_eval(value)
    except (SyntaxError, ValueError):
        return name, value
