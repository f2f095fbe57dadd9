# size: 540
"""Convert a light wiki markup with headings, lists, emphasis and links to HTML."""

import random

ESCAPES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", '"': "&quot;"}
TAGS = {"*": "strong", "_": "em", "`": "code"}
WORDS = 'the release *must* ship _very soon_ with `a<b` and [Main-Page] R&D notes "quoted" for café users'.split()
PREFIXES = ["", "", "", "- ", "- ", "# ", "### "]


def inline(text: str) -> str:
    parts: list[str] = []
    opened: list[str] = []
    i = 0
    while i < len(text):
        ch = text[i]
        if ch in TAGS:
            if opened and opened[-1] == ch:
                parts.append(f"</{TAGS[opened.pop()]}>")
            else:
                opened.append(ch)
                parts.append(f"<{TAGS[ch]}>")
        elif ch == "[" and (end := text.find("]", i)) > 0:
            title = text[i + 1 : end]
            parts.append(f'<a href="/{title.lower()}">{title.replace("-", " ")}</a>')
            i = end
        else:
            parts.append(ESCAPES.get(ch, ch))
        i += 1
    parts.extend(f"</{TAGS[mark]}>" for mark in reversed(opened))
    return "".join(parts)


def render(source: str) -> str:
    html: list[str] = []
    in_list = False
    for line in source.splitlines():
        is_item = line.startswith("- ")
        if is_item != in_list:
            html.append("<ul>" if is_item else "</ul>")
            in_list = is_item
        if is_item:
            html.append("<li>" + inline(line[2:]) + "</li>")
        elif line.startswith("#"):
            level = len(line) - len(line.lstrip("#"))
            html.append(f"<h{level}>{inline(line[level:].strip())}</h{level}>")
        elif line.strip():
            html.append(f"<p>{inline(line)}</p>")
    if in_list:
        html.append("</ul>")
    return "\n".join(html)


def run(n: int) -> tuple[int, int]:
    rng = random.Random(12)
    lines = [rng.choice(PREFIXES) + " ".join(rng.choices(WORDS, k=12)) for _ in range(64)]
    length = tags = 0
    for page in range(n):
        html = render("\n".join(lines[(page * 7 + i * i) % len(lines)] for i in range(30)))
        length += len(html)
        tags += html.count("</")
    return length, tags
