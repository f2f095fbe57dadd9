"""Text to tokens, with one regular expression and a stack each for indentation and brackets.

A keyword's or operator's kind is its own text. The other kinds are the constants below. An f-string or t-string
becomes FORMAT_START, its literal parts, the ordinary tokens of its fields with their braces, and FORMAT_END.
Bad text is recorded as a fault and becomes an ERROR token, so that the parser can go on behind it.
"""

from __future__ import annotations

import keyword
import re

NAME = "a name"
NUMBER = "a number"
STRING = "a string"
FORMAT_START = "an f-string"
FORMAT_TEXT = "the text of an f-string"
FORMAT_END = "the end of the f-string"
NEWLINE = "the end of the line"
INDENT = "an indented block"
DEDENT = "the end of the block"
END = "the end of the file"
ERROR = "invalid text"

MAX_FORMAT_NESTING = 20

C_KEYWORDS = frozenset({"cdef", "cpdef", "ctypedef", "cimport"})
# `async` and `await` are names wherever they cannot be keywords, as old Cython code needs.
KEYWORDS = frozenset({*keyword.kwlist, *C_KEYWORDS} - {"async", "await"})
_PREFIXES = frozenset({"", "r", "u", "b", "c", "f", "t", "br", "rb", "ur", "ru", "fr", "rf", "tr", "rt"})
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
# A line that starts like this cannot be inside brackets, so one was left open.
_STATEMENT_STARTS = ("def ", "class ", "cdef ", "cpdef ", "ctypedef ", "return ", "import ", "while ", "try:", "with ")

_NAME, _PREFIXED_QUOTE, _OPEN, _CLOSE, _LINE_END, _NUMBER, _OPERATOR, _QUOTE, _CONTINUATION = range(1, 10)
_next_token = re.compile(
    r"[ \t\f]*(?:"
    r"([^\0-@[-^`{-\x7f][^\0-/:-@[-^`{-\x7f]*)(['\"])?"
    r"|([([{])|([)\]}])"
    r"|(?:#.*)?\n(?:[ \t\f]*(?:#.*)?\n)*([ \t\f]*)"
    r"|(0[xXoObB]\w*|(?:\d[\d_]*\.?|\.\d)[\d_]*(?:[eE][-+]?[\d_]+)?[jJuUlL]*)"
    r"|(->|<>|\.\.\.|[,.;~?`]|(?:\*\*|//|<<|>>|[-+*/%&|^@<>=!:])=?)"
    r"|(['\"])|(\\\n)|(.))",
    re.ASCII,
).match

Fault = tuple[int, int, str]  # line, column in UTF-8 bytes, message


class Token:
    """Columns count UTF-8 bytes, as in `ast`. Layout tokens end where the last visible token did."""

    __slots__ = ("closer", "column", "end_column", "end_line", "kind", "line", "text")
    closer: int  # of an opening bracket: the index of the token that closes it

    def __init__(self, kind: str, text: str, line: int, column: int, end_line: int, end_column: int) -> None:
        self.kind = kind
        self.text = text
        self.line = line
        self.column = column
        self.end_line = end_line
        self.end_column = end_column


class _BrokenString(Exception):
    """The end of a string cannot be found. Its argument says why."""


def tokenize(text: str, line_offset: int = 0) -> tuple[list[Token], list[Fault]]:
    scanner = _Scanner(text, line_offset)
    scanner.scan_file()
    tokens, faults = scanner.tokens, scanner.faults
    if not text.isascii():
        wide = {number: line for number, line in enumerate(text.split("\n"), line_offset + 1) if not line.isascii()}

        def in_bytes(line: int, column: int) -> int:
            return len(wide[line][:column].encode()) if line in wide else column

        for token in tokens:
            token.column = in_bytes(token.line, token.column)
            token.end_column = in_bytes(token.end_line, token.end_column)
        faults = [(line, in_bytes(line, column), message) for line, column, message in faults]
    return tokens, faults


class _Scanner:
    def __init__(self, text: str, line_offset: int) -> None:
        self.text = f"\n{text}\n"  # so that the first and the last line are like any other
        self.tokens: list[Token] = []
        self.faults: list[Fault] = []
        self.indents = [""]
        self.brackets: list[Token] = []
        self.line = self.line_offset = line_offset
        self.line_start = 0
        self.format_depth = 0

    def scan_file(self) -> None:
        self.scan_code(0, None)
        self.abandon_brackets()
        self.start_line("")
        line = self.tokens[-1].end_line if self.tokens else self.line_offset + 1
        self.tokens += [Token(END, "", line, 0, line, 0) for _ in range(4)]  # room for the parser to look ahead

    def scan_code(self, position: int, field: Token | None) -> int:
        """Scan to the end of the text or, in the f-string field that `field` opens, up to its ":" or "}"."""
        text, append, brackets = self.text, self.tokens.append, self.brackets
        line, line_start = self.line, self.line_start
        while match := _next_token(text, position):
            group = match.lastindex or 0
            word = match[group]
            position = match.end()
            end = position - line_start
            if group == _NAME and word.isascii():
                append(Token(word if word in KEYWORDS else NAME, word, line, end - len(word), line, end))
            elif group == _OPERATOR:
                if field and word[0] == ":" and brackets[-1] is field:
                    return position - len(word)
                append(Token(word, word, line, end - len(word), line, end))
            elif group == _OPEN:
                brackets.append(Token(word, word, line, end - 1, line, end))
                append(brackets[-1])
            elif group == _CLOSE:
                if field and brackets[-1] is field:
                    if word != "}":
                        raise _BrokenString(f"unmatched '{word}' in an f-string")
                    return position - 1
                self.close_bracket(Token(word, word, line, end - 1, line, end))
            elif group == _LINE_END:
                self.line = line = line + match[0].count("\n")
                self.line_start = line_start = position - len(word)
                if brackets and not field and text.startswith(_STATEMENT_STARTS, position):
                    self.abandon_brackets()
                if not brackets:
                    self.start_line(word.rpartition("\f")[2])
            elif group == _NUMBER:
                append(Token(NUMBER, word, line, end - len(word), line, end))
            else:
                position = self.scan_rare(match)
                line, line_start = self.line, self.line_start
        if field:
            raise _BrokenString("'{' was never closed in an f-string")
        return position

    def scan_rare(self, match: re.Match[str]) -> int:
        group, end = match.lastindex or 0, match.end()
        if group == _QUOTE:
            return self.scan_string(end - 1, "")
        if group == _PREFIXED_QUOTE and match[_NAME].lower() in _PREFIXES:
            return self.scan_string(match.start(_NAME), match[_NAME].lower())
        if group in (_NAME, _PREFIXED_QUOTE):
            return self.scan_name(*match.span(_NAME))
        if group == _CONTINUATION:
            self.line, self.line_start = self.line + 1, end
        elif match[group] == "\\":
            self.reject(self.add(ERROR, end - 1, end), "a backslash must be the last character of its line")
        else:
            self.reject(self.add(ERROR, end - 1, end), f"invalid character {match[group]!r}")
        return end

    def scan_name(self, start: int, end: int) -> int:
        import unicodedata

        token = self.add(NAME, start, end)
        word = token.text
        if word in KEYWORDS:
            token.kind = word
        elif word.isidentifier():
            token.text = unicodedata.normalize("NFKC", word)
        else:
            bad = next(word[i] for i in range(len(word)) if not word[: i + 1].isidentifier())
            self.reject(token, f"invalid character {bad!r} (U+{ord(bad):04X}) in a name")
        return end

    def add(self, kind: str, start: int, end: int) -> Token:
        text, line, column = self.text[start:end], self.line, start - self.line_start
        if "\n" in text:
            self.line += text.count("\n")
            self.line_start = start + text.rindex("\n") + 1
        token = Token(kind, text, line, column, self.line, end - self.line_start)
        self.tokens.append(token)
        return token

    def reject(self, token: Token, message: str) -> None:
        token.kind = ERROR
        self.faults.append((token.line, token.column, message))

    # Layout

    def start_line(self, indent: str) -> None:
        tokens, indents = self.tokens, self.indents
        line, column = (tokens[-1].end_line, tokens[-1].end_column) if tokens else (self.line_offset + 1, 0)
        if tokens and tokens[-1].kind not in (NEWLINE, INDENT, DEDENT):
            tokens.append(Token(NEWLINE, "", line, column, line, column))
        if indent == indents[-1]:
            return
        if not indent.startswith(indents[-1]) and indent not in indents:
            mixed = not indents[-1].startswith(indent)
            message = "inconsistent use of tabs and spaces" if mixed else "the indentation matches no outer block"
            self.faults.append((self.line, len(indent), message))
        while not indent.startswith(indents[-1]):
            indents.pop()
            tokens.append(Token(DEDENT, "", self.line, len(indent), line, column))
        if indent != indents[-1]:
            indents.append(indent)
            tokens.append(Token(INDENT, "", self.line, len(indent), line, column))

    def close_bracket(self, token: Token) -> None:
        if not self.brackets:
            self.reject(token, f"unmatched '{token.text}'")
        else:
            opener = self.brackets.pop()
            opener.closer = len(self.tokens)
            if _CLOSERS[opener.text] != token.text:
                line = opener.line - self.line_offset
                self.reject(token, f"'{token.text}' does not match the '{opener.text}' on line {line}")
        self.tokens.append(token)

    def abandon_brackets(self) -> None:
        while self.brackets:
            opener = self.brackets.pop()
            self.reject(opener, f"'{opener.text}' was never closed")

    # Strings

    def scan_string(self, start: int, prefix: str) -> int:
        text = self.text
        body = start + len(prefix)
        quote = text[body] * 3 if text.startswith(text[body] * 3, body) else text[body]
        body += len(quote)
        before = len(self.tokens), len(self.brackets), self.line, self.line_start, self.format_depth
        try:
            if "f" in prefix or "t" in prefix:
                self.add(FORMAT_START, start, body)
                end = self.scan_format_text(body, quote, "r" in prefix, in_spec=False)
                self.add(FORMAT_END, end, end + len(quote))
                return end + len(quote)
            end = self.find_quote(body, quote) + len(quote)
            self.add(STRING, start, end)
        except _BrokenString as error:
            token_count, bracket_count, self.line, self.line_start, self.format_depth = before
            if self.format_depth:
                raise
            del self.tokens[token_count:], self.brackets[bracket_count:]
            end = text.index("\n", start) if len(quote) == 1 else len(text) - 1
            token = self.add(ERROR, start, end)
            self.reject(token, str(error))
            while self.brackets and self.brackets[-1].line == token.line:  # their closers went with the string
                self.brackets.pop().closer = token_count
        return end

    def find_quote(self, position: int, quote: str) -> int:
        text = self.text
        while (end := text.find(quote, position)) >= 0:
            escape = text.find("\\", position, end)
            if len(quote) == 1 and text.find("\n", position, end if escape < 0 else escape) >= 0:
                break
            if escape < 0:
                return end
            position = escape + 2
        raise _BrokenString("the string is never closed")

    def scan_format_text(self, position: int, quote: str, raw: bool, in_spec: bool) -> int:
        """Scan text and fields up to the closing quote or, in a format specification, up to its "}"."""
        text, start = self.text, position
        while position < len(text):
            character = text[position]
            if character == "\\":
                if not raw and text.startswith("N{", position + 1):
                    position = max(text.find("}", position), position + 2) + 1
                else:
                    position += 1 if text[position + 1] in "{}" else 2
            elif character in "{}" and not in_spec and text[position + 1] == character:
                position += 2
            elif character in "{}" or text.startswith(quote, position):
                if position > start:
                    self.add(FORMAT_TEXT, start, position)
                if character == "{":
                    start = position = self.scan_field(position, quote, raw)
                elif in_spec == (character == "}"):
                    return position
                else:
                    raise _BrokenString("expected '}' in an f-string" if in_spec else "write '}}' for a single '}'")
            elif character == "\n" and len(quote) == 1:
                break
            else:
                position += 1
        raise _BrokenString("the string is never closed")

    def scan_field(self, position: int, quote: str, raw: bool) -> int:
        self.format_depth += 1
        if self.format_depth > MAX_FORMAT_NESTING:
            raise _BrokenString(f"f-string fields are nested more than {MAX_FORMAT_NESTING} deep")
        self.brackets.append(self.add("{", position, position + 1))
        position = self.scan_code(position + 1, self.brackets[-1])
        if self.text[position] == ":":
            self.add(":", position, position + 1)
            position = self.scan_format_text(position + 1, quote, raw, in_spec=True)
        self.brackets.pop().closer = len(self.tokens)
        self.add("}", position, position + 1)
        self.format_depth -= 1
        return position + 1
