"""From a program's text to its tokens."""

import re
from collections.abc import Iterator

from lark import Token

from oddsmith.budget import current
from oddsmith.languages.anydice.nesting import SHALLOW, descend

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
_TOKEN = re.compile(
    r"""(?:[\s\ufeff\u200b]+|\\[^\\]*\\)*+  # Space, invisible marks and comments.
    (?:(?P<DICE>\d{1,9}d\d{1,9}(?!\d)) | (?P<NUMBER>\d+) | (?P<NAME>[A-Z_]+) | (?P<WORD>[a-z]+)
    | (?P<LIST>\{(?:\s*+-?\d{1,9}\s*+,)++\s*+-?\d{1,9}\s*+\}) | (?P<TEXT>"[^"]*")
    | (?P<RANGE>\.\s*\.) | (?P<SYMBOL>[<>!]=|.) | \Z)""",
    re.VERBOSE,
)


def tokenize(source: str) -> Iterator[Token]:
    """Each token in turn; a character that has no meaning is a token of type `STRAY`.

    >>> [token.type for token in tokenize("outputd6+[set 2]")]
    ['OUTPUT', 'EITHER', 'NUMBER', 'EITHER', 'CALL', 'WORD', 'NUMBER', 'RSQB']
    """
    brackets = [""]  # What each open bracket began: a call, a sequence, or anything else.
    heading = False  # Whether this is between `function` and its opening brace.
    last = earlier = last_text = ""
    for match in _TOKEN.finditer(source):
        kind = match.lastgroup
        if kind is None:
            return
        text, at = match[kind], match.start(kind)
        if kind == "SYMBOL":
            kind = _TYPES.get(text, "STRAY")
            if text in CLOSERS:
                ended = heading or last in ENDS_VALUE or last == "ELSE"
                block = text == "{" and ended and brackets[-1] == ""
                brackets.append("" if block else text)
                heading = False
                if len(brackets) > min(SHALLOW, current().nesting):
                    descend(len(brackets) - 1, "This program has brackets")
            elif text in ")]}" and len(brackets) > 1:
                brackets.pop()
            elif text == ":" and brackets[-1] == "{":
                kind = "REPEAT"
        elif kind == "WORD":
            if heading:
                if (earlier, last) == ("NAME", "COLON") and text[0] in "nsd":
                    kind = "KIND"
                    if len(text) > 1:
                        yield Token(kind, text[0], at)
                        kind, text, at = "WORD", text[1:], at + 1
            elif text == "d":
                kind = "EITHER"
            elif brackets[-1] != "[":
                if text not in _KEYWORD_TYPES and not _KEYWORD.sub("", text):
                    *joined, text = _KEYWORD.findall(text)  # Space never matters: `outputd6`.
                    for word in joined:
                        yield Token(_KEYWORD_TYPES[word], word, at)
                        at += len(word)
                kind = _KEYWORD_TYPES.get(text, "WORD")
                heading = kind == "FUNCTION"
        elif kind == "DICE" and (
            last == "PREFIX"
            or (last == "EITHER" and (last_text == "d" or earlier not in ENDS_VALUE))
        ):  # What stands before it takes only its first number: `#2d6` is `(#2)d6`.
            count, text = text.split("d")
            yield Token("NUMBER", count, at)
            yield Token("EITHER", "d", at + len(count))
            kind, at = "NUMBER", at + len(count) + 1
        yield Token(kind, text, at)
        earlier, last, last_text = last, kind, text
