"""An annotation for the terminal."""

import re
from textwrap import fill

from autoc.tools.annotate.model import Annotation

BACKGROUNDS = (None, 230, 229, 228, 227, 220)  # of the 256 colours, by shade
WIDTH = 100


def _printable(text: str) -> str:
    """A source must not be able to send commands to the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def _wrapped(note: str, indent: str) -> str:
    """Code stays on one line."""
    note = re.sub("`.*?`", lambda code: code[0].replace(" ", "\0"), note)
    return fill(note, len(indent) + WIDTH, initial_indent=f"{indent}^ ", subsequent_indent=f"{indent}  ",
                break_on_hyphens=False).replace("\0", " ")


def as_text(annotation: Annotation, colour: bool) -> str:
    timed, headlines = annotation.seconds is not None, annotation.headlines()
    heading = f"{'line':>5} {'score':>5} {f'''{'time':>14} ''' * timed}"
    margin = " " * len(heading) + "|"
    rows = [_printable(f"{annotation.title}: {annotation.summary()}"), "", f"{heading}|"]
    for line in annotation.lines:
        mark = line.score or "-" * (line.bytecode and bool(line.text.strip()))
        text = _printable(line.text)
        if colour and line.shade:
            text = f"\x1b[38;5;16;48;5;{BACKGROUNDS[line.shade]}m{text}\x1b[0m"
        rows.append(f"{line.number:5} {mark:>5} {f'{annotation.time_of(line):>14} ' * timed}| {text}".rstrip())
        notes = [", ".join(map(str, line.locals)), line.reason and f"Stays bytecode: {line.reason}"]
        notes += headlines.get(line.number, ())
        indent = f"{margin} {line.text[: len(line.text) - len(line.text.lstrip(' '))]}  "
        rows += [_wrapped(_printable(note), indent) for note in notes if note]
    return "\n".join(rows)
