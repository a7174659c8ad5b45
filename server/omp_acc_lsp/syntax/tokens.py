"""Defines the tokens. A whole type, attribute dictionary or location is one token, and stays text until it is needed.

A token's *kind* is its text, except where the text is the user's own: all values have one kind, and so on. Two ops
whose tokens have the same kinds have the same *shape*, and are parsed only once.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

# Each kind reads well after "expected", and can be no token's text.
VALUE = "a value"
SYMBOL = "a symbol"
BLOCK = "a block name"
STRING = "a string"
DIALECT_TYPE = "a dialect's type"
ITERATED_TYPE = "!omp.iterated<>"  # this is the only dialect type on which an op's syntax depends
DIALECT_ATTRIBUTE = "a dialect's attribute"
DICTIONARY = "an attribute dictionary"
ANGLES = "`<...>`"
LOCATION = "a location"
REGION = "a region's `{`"
EMPTY_BRACES = "`{}`"  # a region or a dictionary, whichever the op wants
JUNK = "broken text"
LONG_NUMBER = "0.0"  # any number but a single digit; only a count of results depends on its value

_KIND_BY_SIGIL = {
    "%": VALUE,
    "@": SYMBOL,
    "^": BLOCK,
    '"': STRING,
    "!": DIALECT_TYPE,
    "#": DIALECT_ATTRIBUTE,
    "{": DICTIONARY,
    "<": ANGLES,
}

NAME = r"[A-Za-z_][A-Za-z0-9_$.]*+"
SUFFIX = r"(?:[0-9]++|[A-Za-z_$.-][A-Za-z0-9_$.-]*+)"
QUOTED = r'"(?>(?:[^"\\\n]++|\\.)*)"'
# As the first alternative of a pattern, this keeps the others from matching inside a string or a comment.
STRING_OR_COMMENT = rf"{QUOTED}|//[^\r\n]*+"
SYMBOL_NAME = rf"@(?:{NAME}|{QUOTED})"
# MLIR takes only spaces, tabs, line breaks and NUL. `characters.py` reports other white space, and passing over it here
# keeps its op readable.
_WHITESPACE_OR_COMMENT = r"[\s\0]++|//.*+"
TRIVIA = rf"(?>(?:{_WHITESPACE_OR_COMMENT})*)"
SYMBOL_PATH = rf"{SYMBOL_NAME}(?:{TRIVIA}:{TRIVIA}:{TRIVIA}{SYMBOL_NAME})*"
INTEGER = r"(?:0x[0-9A-Fa-f]++|[0-9]++)"
NUMBER = r"-?(?:0x[0-9A-Fa-f]++|[0-9]++(?:\.[0-9]*+(?:[eE][-+]?[0-9]++)?)?)"
_SPACED_NUMBER = rf"(?:-{TRIVIA}(?!-))?{NUMBER}"
BUILTIN_WITH_ANGLES = (
    "memref|tensor|vector|complex|tuple|array|dense_resource|dense|sparse|affine_map|affine_set|strided"
)


def _nested(opener: str, closer: str, special: str, other: str, depth: int) -> str:
    """Builds a pattern for balanced brackets on one line, with no value inside. `brackets.py` handles the rest."""
    inner = ""
    for _ in range(depth):
        inner = rf'{opener}(?>(?:[^{special}"%/\n]++|{inner and inner + "|"}{other})*){closer}'
    return inner


# Whether `<=` and `>=` are brackets depends on where they appear, which is left to `brackets.py`.
_ANGLES = _nested("<(?!=)", ">(?!=)", r"<>\-", r'->?+|"[^"\\\n]*+"', depth=24)
_CHAIN = "<[a-z0-9.!?]*+(?:" * 4 + "<[a-z0-9.!?]*+>" + ")?>" * 4 + "(?!=)"
_BRACES = _nested(r"\{", r"\}", "{}^", rf"{QUOTED}|/(?!/)", depth=6)
_FLAT_DICTIONARY = r'\{[a-z][a-z_.]*+ = [^{}^"%/\n]*+(?:"[^"\\\n]*+"[^{}^"%/\n]*+)*+\}'
_PARENTHESES = _nested(r"\(", r"\)", "()", QUOTED, depth=4)

# `{ omp.terminator }` is a region, so a lone name makes a dictionary only if it has no spaces around it and is not a
# terminator.
_NO_TERMINATOR = rf"{NAME}(?<!terminator)(?<!yield)(?<!return)"
_DICTIONARY_START = rf"(?=\{{(?:\s*+(?:{NAME}|{QUOTED})\s*+[=,]|(?:{QUOTED}|{_NO_TERMINATOR})\}}))"

_TOKEN = "|".join(
    [
        r"[,:()=]",
        "->",
        # These are only fast paths, for the usual values, types, dictionaries, symbols and names.
        r"%[0-9]++#[0-9]++",
        rf"%{SUFFIX}(?! ?+[#\s/\0])",
        rf"![a-z][a-z._]*+{_CHAIN}",
        _FLAT_DICTIONARY,
        rf"@{NAME}(?! ?+[:\s/\0])",
        rf"{NAME}(?! ?+[<(\s/\0])",
        rf"(?!loc){NAME}(?=\()",
        rf"%{SUFFIX}(?:{TRIVIA}#[0-9]++)?",
        rf"<-(?!\s*[0-9])|<{TRIVIA}-(?={TRIVIA}\()",
        rf"(?:[!#]{SUFFIX}|(?!affine_set)(?:{BUILTIN_WITH_ANGLES}){TRIVIA}|(?=<[^{{])){_ANGLES}",
        rf"<{_BRACES}>",
        rf"loc{TRIVIA}{_PARENTHESES}",
        NAME,
        rf"[!#^]{SUFFIX}",
        SYMBOL_PATH,
        _DICTIONARY_START + _BRACES,
        QUOTED,
        _SPACED_NUMBER,
        r'\.\.\.|[^\s"/]|/(?!/)',
    ]
)

# A comment or an unclosed string takes the rest of its line, and `findall` gives an empty string for it.
TOKEN = re.compile(rf'\s*+(?:({_TOKEN})|["/].*+)')
SKIP_TRIVIA = re.compile(TRIVIA)

_IS_NUMBER = re.compile(_SPACED_NUMBER).fullmatch
_WORD = re.compile(NAME)
_IS_WORD = _WORD.fullmatch
_BARE_SYMBOL = re.compile(f"@{NAME}")
_IS_ALIAS = re.compile(r"[!#][\w$-]+").fullmatch
_STARTS_LOCATION = re.compile(rf"loc{TRIVIA}\(").match
_STRING_OR_TRIVIA = re.compile(rf"({QUOTED})|{_WHITESPACE_OR_COMMENT}")
_IS_BUILTIN_TYPE = re.compile(
    r"[su]?i[0-9]+|index|none|token|f(?:16|32|64|80|128)|bf16|tf32|f[468]E[0-9]M[0-9]\w*"
    rf"|(?:memref|tensor|vector|complex|tuple)(?-s:{TRIVIA})<.*",
    re.DOTALL,
).fullmatch


def kind_of(token: str) -> str:
    if len(token) < 2:
        return token
    if token[0] == "<" and token[-1] == "-":
        return "<-"
    if token.startswith(ITERATED_TYPE[:-1]):
        return ITERATED_TYPE
    if kind := _KIND_BY_SIGIL.get(token[0]):
        return kind
    if token[-1] == ">" and (keyword := _WORD.match(token)):
        return f"{keyword[0]}<>"
    return LOCATION if is_location(token) else LONG_NUMBER if is_number(token) else token


class _Kinds(dict[str, str]):
    """Caches `kind_of`. Looking up a short token is several times faster than calling the function."""

    def __missing__(self, token: str) -> str:
        kind = kind_of(token)
        if len(token) < 400:
            if len(self) > 20_000:
                self.clear()
            self[token] = kind
        return kind


known_kind = _Kinds().__getitem__


def kinds_of(tokens: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(known_kind, tokens))


def kind_after(kinds: list[str], token: str) -> str:
    """Returns the kind of a token that follows `kinds`. The count of results in `%a:12` is its own kind."""
    kind = known_kind(token)
    return token if kind is LONG_NUMBER and kinds[-2:] == [VALUE, ":"] else kind


def is_number(kind: str) -> bool:
    return _IS_NUMBER(kind) is not None


def is_word(kind: str) -> bool:
    return _IS_WORD(kind) is not None


def is_alias(token: str) -> bool:
    """Returns whether the token names an alias. With a dot or a body it would be a dialect's own type or attribute."""
    return _IS_ALIAS(token) is not None


def is_location(token: str) -> bool:
    return token.startswith("loc(") or (token.startswith("loc") and _STARTS_LOCATION(token) is not None)


def is_type(kind: str) -> bool:
    """Returns whether one token is a whole type. A function type takes several."""
    return kind in (DIALECT_TYPE, ITERATED_TYPE) or _IS_BUILTIN_TYPE(kind) is not None


def comments_in(text: str) -> list[str]:
    return [found for found in re.findall(STRING_OR_COMMENT, text) if found[0] == "/"]


def has_code(line: str) -> bool:
    return line.lstrip()[:2] not in ("", "//")


def skip_trivia(text: str, position: int) -> int:
    match = SKIP_TRIVIA.match(text, position)
    assert match is not None  # the pattern matches the empty string
    return match.end()


def without_trivia(text: str) -> str:
    """Removes whitespace and comments outside strings, so that `- 1` becomes `-1` and `@a :: @b` becomes `@a::@b`."""
    return _STRING_OR_TRIVIA.sub(r"\1" if '"' in text else "", text)


def without_symbol_names(text: str) -> str:
    """Replaces each unquoted symbol's name with a NUL, so that texts which differ only in those names become equal."""
    return _BARE_SYMBOL.sub("@\0", text) if "@" in text else text


def integer_value(token: str) -> int:
    """Returns the value of a decimal or hexadecimal literal, in which leading zeros do not mean octal."""
    return int(token, 16 if "x" in token else 10)


def split_value(token: str) -> tuple[str, str]:
    """Returns the name and the result number of `%name#1`. The number is empty if there is none."""
    name, _, number = (without_trivia(token) if "#" in token else token).partition("#")
    return name, number


def token_at(text: str, position: int) -> str:
    """Returns the token that starts at `position`. An unclosed string is a lone quote."""
    match = TOKEN.match(text, position)
    return (match and match[1]) or '"'


def unquoted(token: str) -> str:
    """Returns the content of a string literal, with its escapes decoded. A bare name is returned unchanged."""
    if not token.startswith('"'):
        return token

    def unescaped(match: re.Match[bytes]) -> bytes:
        return bytes.fromhex(match[1].decode()) if match[1] else {b"n": b"\n", b"t": b"\t"}.get(match[2], match[2])

    content = token[1:-1].encode(errors="surrogatepass")
    return re.sub(rb"\\(?:([0-9A-Fa-f]{2})|(.))", unescaped, content).decode(errors="backslashreplace")


def symbol_path(token: str) -> tuple[str, ...]:
    """Returns the names in `@outer::@"inner name"`."""
    if '"' not in token and ":" not in token:
        return (token[1:],)
    return tuple(unquoted(name[1:]) for name in re.findall(SYMBOL_NAME, without_trivia(token)))


def symbol_token(name: str) -> str:
    """Returns the token that refers to the symbol `name`, with quotes if it needs them."""
    if is_word(name):
        return f"@{name}"
    return '@"' + re.sub(r'["\\\x00-\x1f]', lambda match: f"\\{ord(match[0]):02X}", name) + '"'
