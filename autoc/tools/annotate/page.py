"""An annotation as HTML that needs no script and no other file. Each line is a <details> that opens on its C."""

import re
from functools import cache
from html import escape
from importlib.resources import files
from importlib.util import find_spec

from autoc.tools.annotate.model import SHADES, Annotation, Line, Variable

MARK = '<meta name="generator" content="autoc">'
# The first of a token's Pygments types that is here gives its class.
TOKEN_CLASSES = {"Keyword.Type": "type", "Keyword": "keyword", "Operator.Word": "keyword", "Comment": "comment",
                 "Literal.String": "string", "Literal.Number": "number", "Name.Function": "name", "Name.Class": "name",
                 "Name.Builtin": "type", "Name.Decorator": "type"}


def as_page(annotation: Annotation) -> str:
    return ('<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n'
            f"{MARK}\n"
            '<meta name="viewport" content="width=device-width">\n'
            f"<title>{escape(annotation.title)}</title>\n<body>\n{as_fragment(annotation)}\n</body>\n</html>\n")


def as_fragment(annotation: Annotation) -> str:
    style = files("autoc.tools.annotate").joinpath("page.css").read_text(encoding="utf-8")
    scale = "".join(f'<span class="shade{shade}"></span>' for shade in range(len(SHADES) + 1))
    legend = f'C speed <span class="scale">{scale}</span> much work with Python objects.'
    if not annotation.cython:
        legend += ' <span class="bytecode">Grey</span> lines run as bytecode.'
    headlines = annotation.headlines()
    rows = [_row(annotation, line, code, headlines.get(line.number, []))
            for line, code in zip(annotation.lines, _highlighted(annotation))]
    return "\n".join([
        f'<style>{style}</style>\n<div class="autoc">\n<h1>{escape(annotation.title)}</h1>',
        f"<p>{annotation.summary()}</p>\n<p>{legend} Click a line for its types and its C.</p>", *rows, "</div>"])


def _highlighted(annotation: Annotation) -> list[str]:
    if not find_spec("pygments"):
        return [escape(line.text) for line in annotation.lines]
    from pygments.lexers.python import CythonLexer, PythonLexer

    lexer = CythonLexer() if annotation.cython and not annotation.title.endswith(".py") else PythonLexer()
    pieces = []
    for _, kind, text in lexer.get_tokens_unprocessed("".join(f"{line.text}\n" for line in annotation.lines)):
        name = _class_of(kind)
        pieces.append("\n".join(f'<span class="{name}">{escape(part)}</span>' if name and part else escape(part)
                                for part in text.split("\n")))
    return "".join(pieces).split("\n")


@cache
def _class_of(kind: object) -> str:
    return next((name for prefix, name in TOKEN_CLASSES.items() if str(kind).startswith(f"Token.{prefix}")), "")


def _advice(sentence: str) -> str:
    marked = re.sub(r"`([^`]*)`", r"<code>\1</code>", escape(sentence))
    return f'<span class="advice">{marked}</span>'


def _types(variables: list[Variable]) -> str:
    return "".join(f'<span class="variable{" boxed" * variable.is_object}">{escape(str(variable))}</span> '
                   for variable in variables)


def _row(annotation: Annotation, line: Line, code: str, headlines: list[str]) -> str:
    time = ""
    if annotation.seconds is not None:
        time = f'<span class="time" style="--share: {line.share:.1%}">{annotation.time_of(line)}</span>'
    notes = list(map(_advice, headlines))
    if line.reason:
        notes.append(f'<span class="advice">Stays bytecode: {escape(line.reason)}</span>')
    if line.locals:
        notes.append(f'<span class="types">{_types(line.locals)}</span>')
    more = [_advice(sentence) for sentence in line.advice if sentence not in headlines]
    if line.variables and not line.locals:
        more.append(f'<span class="types">{_types(line.variables)}</span>')
    more += [f"<h2>{escape(title)}</h2><pre>{escape(chr(10).join(c))}</pre>" for title, c in line.c.items()]
    head = (f'<span class="line-number">{line.number}</span>{time}<span class="source">'
            f'<code class="shade{line.shade}{" bytecode" * line.bytecode}">{code}</code>{"".join(notes)}</span>')
    if not more:
        return f'<div class="line" data-line="{line.number}">{head}</div>'
    return (f'<details data-line="{line.number}"><summary class="line" title="score {line.score}">{head}</summary>'
            f'<div class="more">{"".join(more)}</div></details>')
