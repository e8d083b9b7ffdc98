"""From a program's text to its tokens."""

import re
from collections.abc import Iterator
from itertools import accumulate
from string import ascii_lowercase, ascii_uppercase

END = " "  # What follows the last token; no token is a space.
NAME_LETTERS = frozenset(ascii_uppercase + "_")
WORD_LETTERS = frozenset(ascii_lowercase)
KEYWORDS = ("output", "named", "function", "result", "loop", "over", "if", "else", "set", "to")
ENDS_VALUE = ("NUMBER", "DICE", "LIST", "NAME", "RPAR", "RSQB", "RBRACE")
CLOSERS = {"(": ")", "[": "]", "{": "}"}

_TYPES = (
    {"(": "LPAR", ")": "RPAR", "[": "CALL", "]": "RSQB", "{": "LBRACE", "}": "RBRACE"}
    | {",": "COMMA", ":": "COLON", "?": "KIND"}
    | dict.fromkeys(["@", "^", "*", "/", "=", "!=", "<", "<=", ">", ">=", "&", "|"], "INFIX")
    | dict.fromkeys("+-", "EITHER")
    | dict.fromkeys("!#", "PREFIX")
)
_KEYWORD_TYPES = {word: word.upper() for word in KEYWORDS} | {"d": "EITHER"}
_KEYWORD = re.compile("|".join(_KEYWORD_TYPES))
_RUN_TOGETHER = re.compile(rf" (?:{_KEYWORD.pattern}){{2,}}+ ")
_TOKEN = re.compile(
    r"""([A-Z_]+ | [a-z]+ | \d{1,9}d\d{1,9}(?!\d) | \d+ | "[^"]*" | \\[^\\]*\\
    | \{(?:\s*+-?\d{1,9}\s*+,)++\s*+-?\d{1,9}\s*+\}  # One token for a list such as {1, 2, 2}.
    | \.\s*\. | [<>!]= | [^\s\ufeff\u200b])""",
    re.VERBOSE,
)


class Token(str):
    """A token's text, with its offset and the part that it plays."""

    __slots__ = ("start", "type")
    start: int
    type: str

    def __new__(cls, kind: str, text: str, start: int) -> "Token":
        token = super().__new__(cls, text)
        token.type, token.start = kind, start
        return token


def scan(source: str) -> tuple[list[str], list[int]]:
    r"""The text and the offset of each token, up to `END`.

    >>> scan(r"outputd6 \ a remark \ + X")
    (['output', 'd', '6', '+', 'X', ' '], [0, 6, 7, 22, 24, 25])
    """
    texts, starts = _split(source)
    if _RUN_TOGETHER.search(f" {' '.join(texts)} "):
        tokens = list(tokenize(source))
        texts, starts = [*map(str, tokens)], [token.start for token in tokens]
    return [*texts, END], [*starts, len(source)]


def _split(source: str) -> tuple[list[str], list[int]]:
    pieces = _TOKEN.split(source)
    texts, starts = pieces[1::2], [*accumulate(map(len, pieces))][:-1:2]
    if "\\" not in source:
        return texts, starts
    kept = [place for place, text in enumerate(texts) if text[0] != "\\" or text == "\\"]
    return [texts[place] for place in kept], [starts[place] for place in kept]


def _type(text: str) -> str:
    first = text[0]
    if first in NAME_LETTERS or first in WORD_LETTERS:
        return "NAME" if first in NAME_LETTERS else "WORD"
    if first.isdecimal():
        return "DICE" if "d" in text else "NUMBER"
    if text in _TYPES or text == first:
        return _TYPES.get(text, "STRAY")
    return {"{": "LIST", '"': "TEXT", ".": "RANGE"}[first]


def tokenize(source: str) -> Iterator[Token]:
    """Each token with its type, which for a word depends on the bracket that it stands in.

    >>> [token.type for token in tokenize("outputd6+[set 2]")]
    ['OUTPUT', 'EITHER', 'NUMBER', 'EITHER', 'CALL', 'WORD', 'NUMBER', 'RSQB']
    """
    brackets = [""]  # What each open bracket began: a call, a sequence, or anything else.
    heading = False  # Whether this is between `function` and its opening brace.
    last = ""
    for text, at in zip(*_split(source), strict=True):
        kind = _type(text)
        if text in CLOSERS:
            ended = heading or last in ENDS_VALUE or last == "ELSE"
            brackets.append("" if text == "{" and ended and brackets[-1] == "" else text)
            heading = False
        elif text in CLOSERS.values() and len(brackets) > 1:
            brackets.pop()
        elif kind == "WORD" and not heading and (text == "d" or brackets[-1] != "["):
            if not _KEYWORD.sub("", text):
                *joined, text = _KEYWORD.findall(text)  # Space never matters: `outputd6`.
                for word in joined:
                    yield Token(_KEYWORD_TYPES[word], word, at)
                    at += len(word)
            kind = _KEYWORD_TYPES.get(text, "WORD")
            heading = kind == "FUNCTION"
        yield Token(kind, text, at)
        last = kind
