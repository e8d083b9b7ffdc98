"""Why a program does not parse, and the likely fix.

Each rule looks at the spot where parsing stopped, and the first to recognise it speaks. A fix is
only ever suggested: the program is never run as if it had been made.
"""

import re
from itertools import takewhile

from lark import Token

from oddsmith.languages.anydice.near_misses import clipped, examples_of, nearest
from oddsmith.languages.anydice.syntax import Mistake
from oddsmith.languages.anydice.tokens import CLOSERS, ENDS_VALUE, KEYWORDS, tokenize

_STARTS_VALUE = ("NUMBER", "DICE", "LIST", "NAME", "LPAR", "CALL", "LBRACE", "PREFIX", "EITHER")
_STARTS_STATEMENT = ("OUTPUT", "RESULT", "SET", "LOOP", "FUNCTION", "IF", "$END")
_ADD_VALUE = "Add one, as in `X: 2d6`."
_WINDOW = 200  # How many characters on either side of the spot the patterns read.

_FORMS = {
    "output": 'output 2d6 named "damage"',
    "named": 'output 2d6 named "damage"',
    "function": "function: double X:n { result: 2 * X }",
    "result": "result: 2 * X",
    "loop": "loop N over {1..5} { output Nd6 }",
    "over": "loop N over {1..5} { output Nd6 }",
    "if": "if X > 3 { ... } else { ... }",
    "else": "if X > 3 { ... } else { ... }",
    "set": 'set "explode depth" to 5',
    "to": 'set "explode depth" to 5',
}
_OTHER_LANGUAGES = {
    **dict.fromkeys(["roll", "print", "average", "show", "input"], "output"),
    "return": "result",
    "def": "function",
    "for": "loop",
    "while": "loop",
    "elif": "else",
    "as": "named",
    "name": "named",
    "then": "if",
}

# The text just before the spot, the text from the spot on, the cause, and the fix.
_PATTERNS = [
    ("", r"legacy\s*\"", 'AnyDice\'s old `legacy "..."` form is not supported.',
     "Write the roll in today's language, as in `output [highest 3 of 4d6]`."),
    ("", r"https?:", "This is a link, not a program.", "Open it, and copy the program's text."),
    ("", r"\\", "This comment is never closed.", "End it with a second backslash: \\ like this \\"),
    ("", '"[^"]*$', "This text is never closed.", 'End it with a second ".'),
    ("", "[\u201c\u201d\u201e\u2018\u2019'`]", "Text needs straight double quotes.",
     'Write: named "like this"'),
    (r"(^|\s)/?", r"/[/*]|(?<=/)[/*]|/(?=\s*[a-z]{2})|%\s*[a-z]{2}", "This is not a comment here.",
     "Put a comment between backslashes: \\ like this \\"),
    (r"d\s*", "%", "There is no d% here.", "Write d100."),
    ("", "%", "There is no % operator.",
     "Give a percentage as a whole number; the remainder of A / B is A - A / B * B."),
    (r"\{\s*\d+", r"\.\d+\s*\}", "A range has two dots.", "Write {1..6}."),
    ("", r"\.\d", "Numbers must be whole.", "Multiply and then divide: X * 3 / 2 for X * 1.5."),
    (r"\.\s*\.\s*", r"\.", "A range has two dots.", "Write {1..6}."),
    ("", ";", "There are no semicolons in this language.",
     "Leave it out between statements, and use a comma between the members of a { }."),
    ("=", "=", "There is no == operator.", "Compare with a single =."),
    ("=", "[<>]", "The = comes second in a comparison.", "Write >= or <=."),
    ("<", ">", "There is no <> operator.", "Write != for `is not`."),
    (r"[<>!]\s+", "=", "A comparison has no space in it.", "Write >=, <= or !=."),
    ("[&|]", "[&|]", "There is no && or || operator.", "Write a single & or |."),
    (r"\*", r"\*", "There is no ** operator.", "Write ^ for a power."),
    ("", "[\u00d7\u00f7\u2212\u2013\u2014\u2264\u2265]", "This sign is not one of the operators.",
     "Type it as *, /, -, <= or >=."),
    (r"[\d)]\s*", r"x\s*[\d(]", "x does not multiply.", "Write * in its place."),
    (r"d\d+\s*", r"(!(?!=)|e\d*\b|x\b)", "This is another notation's way to explode dice.",
     "Write 3d[explode d6] to explode each of three dice."),
    (r"d\d+\s*", r"(re-?roll|ro?[<>]?\d)", "There is no short way to reroll.",
     "Write `function: reroll R:n { if R = 1 { result: d6 } result: R }`, then 2d[reroll d6]."),
    (r"d\d+\s*", r"(with )?(dis)?adv", "There is no short way to roll with advantage.",
     "Write [highest 1 of 2d20], or [lowest 1 of 2d20] for disadvantage."),
    (r"\d\s*", r"df\b", "There is no dF here.", "A Fate die is written d{-1, 0, 1}."),
    (r"(?<![A-Z_])D", r"\d+(?!\d*\s*:)", "Dice take a lower-case d.", "Write 2d6, not 2D6."),
    (r"\d\s*D", r"(?![A-Za-z_:])", "Dice take a lower-case d.", "Write 2d6, not 2D6."),
    (r"[A-Z_]", r"\d", "A variable's name cannot hold digits.",
     "Use only capitals and _, as in DIE_TWO."),
]  # fmt: skip

_DICE = r"\d*d\d+"
_BARE_CALL = re.compile(
    rf"((highest|lowest|middle) \d+ of|(highest|lowest) of {_DICE} and|explode|absolute) {_DICE}"
)
_KEEP = re.compile(
    r"\s*,?\s*(?P<verb>keep|drop|discard|remove|k|d(?=[hl])|(?=[hl]\d))\s*(?:the\s+)?(?P<early>\d{1,9})?\s*"
    r"(?P<end>h(?:igh(?:est)?)?|l(?:ow(?:est)?)?|best|worst)?(?![a-z])[ \t]*(?P<late>\d{1,9})?",
    re.IGNORECASE,
)


class _Spot:
    """The token that the parser could not take, and what surrounds it."""

    def __init__(self, source: str, token: Token, expected: set[str]) -> None:
        self.source, self.type, self.expected = source, token.type, expected
        self.at = len(source) if token.type == "$END" else token.start_pos or 0
        self.text = clipped(token)
        self.read = list(takewhile(lambda t: _start(t) < self.at, tokenize(source)))
        self.last = self.read[-1] if self.read else Token("START", "", 0)
        self.open: list[Token] = []
        for earlier in self.read:
            if earlier in CLOSERS:
                self.open.append(earlier)
            elif earlier in CLOSERS.values():
                self.open.pop()
        if token.type == "$END":
            self.at = _start(self.last) + len(self.last)
        marks = [t.type for t in self.read if t.type in ("FUNCTION", "LBRACE")]
        self.heading = marks[-1:] == ["FUNCTION"]
        # A word such as `Output` is two tokens, and the parser takes the first for a variable.
        self.word_at = self.at
        if self.last.type == "NAME" and not self._holds_value():
            self.word_at = _start(self.last)
        self.word = clipped(re.match("[A-Za-z_]*", source[self.word_at :])[0])  # type: ignore[index]

    def _holds_value(self) -> bool:
        return self.expected != {"COLON"} and not (
            self.type == "WORD" and _start(self.last) + len(self.last) == self.at
        )

    def mistake(self, cause: str, hint: str) -> Mistake:
        return Mistake(cause, self.at, hint)


def _start(token: Token) -> int:
    return token.start_pos or 0


def explain(source: str, token: Token, expected: set[str]) -> Mistake:
    """The mistake that stopped the parser at a token, given the token types that it expected."""
    spot = _Spot(source, token, expected)
    for rule in (
        _keeping,
        _keyword,
        _pattern,
        _heading,
        _brackets,
        _word,
        _label,
        _statement,
        _value,
    ):
        if mistake := rule(spot):
            return mistake
    form = _FORMS[next((str(t) for t in spot.read[::-1] if t.type.lower() in _FORMS), "output")]
    what = (
        "The program ends too soon." if spot.type == "$END" else f"`{spot.text}` does not fit here."
    )
    return spot.mistake(what, f"This kind of statement is written: {form}")


def _keeping(spot: _Spot) -> Mistake | None:
    """`4d6 drop lowest` and `4d6kh3`."""
    before = spot.source[max(0, spot.word_at - _WINDOW) : spot.word_at]
    dice = re.search(r"(\d{1,9})d(\d{1,9})\s*$", before)
    keep = _KEEP.match(spot.source, spot.word_at)
    if not (dice and keep):
        return None
    count, named = int(dice[1]), int(keep["early"] or keep["late"] or 1)
    dropping = keep["verb"].lower().startswith(("d", "r"))
    high = keep["end"][0].lower() in "hb" if keep["end"] else not dropping
    kept = max(0, count - named) if dropping else named
    fix = f"[{'highest' if high != dropping else 'lowest'} {kept} of {count}d{dice[2]}]"
    return Mistake("Dice are kept or dropped by a function.", spot.word_at, f"Write {fix}.")


def _keyword(spot: _Spot) -> Mistake | None:
    """`Output`, `ouput` and `return`."""
    word = spot.word.lower()
    if spot.word in KEYWORDS or spot.source[spot.word_at - 1 : spot.word_at].isdigit():
        return None
    if word in KEYWORDS:
        return Mistake(f"`{word}` must be in lower case.", spot.word_at, f"Write: {_FORMS[word]}")
    meant = _OTHER_LANGUAGES.get(word) or (len(word) > 2 and nearest(word, KEYWORDS, 0.72))
    if not meant or (spot.word.isupper() and word != "roll"):  # Capitals are a variable.
        return None
    cause = f"`{spot.word}` is not a word of this language."
    return Mistake(cause, spot.word_at, f"Did you mean `{meant}`? Write: {_FORMS[meant]}")


def _pattern(spot: _Spot) -> Mistake | None:
    before = spot.source[max(0, spot.at - _WINDOW) : spot.at]
    for behind, ahead, cause, hint in _PATTERNS:
        if re.compile(ahead).match(spot.source, spot.at) and re.search(f"(?:{behind})\\Z", before):
            return spot.mistake(cause, hint)
    return None


def _heading(spot: _Spot) -> Mistake | None:
    """What stands between a keyword and its opening brace."""
    if "KIND" in spot.expected:
        hint = "Write :n for a number, :s for a sequence or :d for a die."
        return spot.mistake("This is not a kind of parameter.", hint)
    if {"WORD", "LBRACE"} <= spot.expected and "NUMBER" not in spot.expected and spot.heading:
        cause = "A function's name holds only lower-case words and PARAMETERS, and then a {."
        return spot.mistake(cause, f"Write: {_FORMS['function']}")
    if spot.type == "ELSE":
        cause = "`else` must come straight after the closing } of an `if`."
        return spot.mistake(cause, f"Write: {_FORMS['else']}")
    begun = [t.type for t in spot.read if t.type in ("IF", "LOOP", "ELSE", "LBRACE")]
    unopened = begun and begun[-1] != "LBRACE" and all(opener == "{" for opener in spot.open)
    if unopened and spot.type in _STARTS_STATEMENT and spot.last.type in (*ENDS_VALUE, "ELSE"):
        return spot.mistake("A block needs { } around it.", f"Write: {_FORMS[begun[-1].lower()]}")
    return None


def _brackets(spot: _Spot) -> Mistake | None:
    opener = spot.open[-1] if spot.open else None
    closes = spot.text in CLOSERS.values()
    if opener is None:
        if closes and spot.last.type in (*ENDS_VALUE, "TEXT"):
            missing = next(start for start, end in CLOSERS.items() if end == spot.text)
            return spot.mistake(
                f"This {spot.text} closes nothing.", f"Remove it, or add a {missing}."
            )
        if spot.type == "COMMA":
            hint = "Give each value its own `output`, or add them with +."
            return spot.mistake("A comma belongs only in a sequence.", hint)
        return None
    closer = CLOSERS[opener]
    keyword = spot.type in ("NAMED", *_STARTS_STATEMENT)
    if opener == "[":
        keyword = keyword or spot.type in ("TEXT", "COLON")
    complete = spot.last.type in (*ENDS_VALUE, "WORD", "TEXT", "LBRACE")
    if complete and (keyword or (closes and spot.text != closer)):
        return Mistake(f"This {opener} is never closed.", _start(opener), f"Add its {closer}.")
    if spot.type == "COMMA" and opener != "{":
        hint = "List numbers between { }, as in [count {5, 6} in 4d6]."
        return spot.mistake("A comma belongs only in a sequence.", hint)
    if spot.type == "RANGE" and opener != "{":
        return spot.mistake("A range belongs in a sequence.", "Put it between { }, as in {1..6}.")
    return None


def _word(spot: _Spot) -> Mistake | None:
    """Lower-case words outside the brackets of a call."""
    if spot.type != "WORD" or spot.last.type == "NAMED":
        return None
    word, after = spot.word, spot.source[spot.word_at + len(spot.word) :].lstrip()
    if after[:1] in (":", "=") or spot.last.type == "LOOP":
        cause, hint = (
            "A variable's name is all capitals.",
            f"Write `{word.upper()}: ...` to set it.",
        )
    elif call := _BARE_CALL.match(spot.source, spot.word_at):
        cause, hint = (
            "A function is called between square brackets.",
            f"Write [{clipped(call[0])}].",
        )
    elif examples := examples_of(word.lower()):
        cause, hint = "A function is called between square brackets.", f"Write {examples}."
    elif word in ("and", "or", "not"):
        cause = f"`{word}` is not an operator."
        hint = "Write & for and, | for or, ! for not, and + to add."
    elif re.search(rf"function\s*:[^{{]{{0,200}}\b{word}\b", spot.source[: spot.word_at]):
        cause, hint = "A function is called between square brackets.", f"Write [{word} ...]."
    else:
        cause = f"`{word}` is not a word of this language."
        hint = (
            "Variables are in CAPITALS, calls go in [square brackets], "
            "and remarks go \\ between backslashes \\."
        )
    return Mistake(cause, spot.word_at, hint)


def _label(spot: _Spot) -> Mistake | None:
    if spot.last.type == "NAMED":
        return spot.mistake("A label goes between double quotes.", f"Write: {_FORMS['named']}")
    if spot.type == "TEXT" and spot.last.type in ENDS_VALUE and not spot.open:
        return spot.mistake("A label needs `named` before it.", f"Write: {_FORMS['named']}")
    if spot.type == "TEXT" and "NUMBER" in spot.expected:
        return spot.mistake(
            "Text cannot be a value.", "Let a number stand for each kind of result."
        )
    if spot.type == "NAMED" and spot.last.type in (*ENDS_VALUE, "TEXT"):
        return spot.mistake(
            "`named` goes once, after an output's value.", f"Write: {_FORMS['named']}"
        )
    return None


def _statement(spot: _Spot) -> Mistake | None:
    """A value where a statement should begin."""
    at = spot.at
    if spot.expected == {"COLON"} and spot.last.type == "NAME":
        if spot.text == "=":
            return spot.mistake("= only compares.", f"To set a variable, write `{spot.word}: ...`.")
        at = _start(spot.last)
    elif spot.type not in _STARTS_VALUE or (
        "OUTPUT" not in spot.expected and spot.last.type not in ENDS_VALUE
    ):
        return None
    previous = next((t for t in spot.read[::-1] if _start(t) < at), None)
    after_value = previous is not None and previous.type in ENDS_VALUE
    if after_value and spot.open and _in_sequence(spot):
        return Mistake("A comma is missing before this.", at, "Write {1, 2, 3}.")
    if previous and after_value and "\n" not in spot.source[_start(previous) : at]:
        hint = "Join them with an operator such as + or *, or give each its own `output`."
        return Mistake("Two values stand side by side.", at, hint)
    line = re.split(r"\n|\\|output", spot.source[at : at + _WINDOW])[0].strip()
    heads = [t.type for t in spot.read if t.type in ("FUNCTION", "OUTPUT")]
    keyword = "result:" if spot.open and heads[-1:] == ["FUNCTION"] else "output"
    if not re.fullmatch(r"(\[[^]]*\]|[-+*/<>=(){}., \dd])+|[A-Z_]+", line):
        line = "2d6 + 1"
    return Mistake(f"This needs `{keyword}` before it.", at, f"Write: {keyword} {clipped(line)}")


def _in_sequence(spot: _Spot) -> bool:
    earlier = [t for t in spot.read if _start(t) < _start(spot.open[-1])]
    return spot.open[-1] == "{" and not any(
        t.type in (*ENDS_VALUE, "ELSE", "WORD", "KIND") for t in earlier[-1:]
    )


def _value(spot: _Spot) -> Mistake | None:
    if spot.type == "COLON" and spot.last.type in ENDS_VALUE:
        if spot.last.type == "NAME" and len(spot.read) > 1 and spot.read[-2].type == "COLON":
            return Mistake("A value is missing after the colon.", _start(spot.read[-2]), _ADD_VALUE)
        hint = "It sets a variable, as in `X: 2d6`, or repeats a member, as in {1:3, 2}."
        return spot.mistake("A colon does not belong here.", hint)
    if spot.type == "STRAY":
        name = spot.text.strip() or f"U+{ord(spot.source[spot.at]):04X}"
        hint = "Remove it, or put it in a comment \\ between backslashes \\."
        return spot.mistake(f"The character {name} has no meaning here.", hint)
    if spot.last.type not in ("INFIX", "EITHER", "PREFIX", "OUTPUT", "COMMA", "RANGE", "LPAR"):
        if spot.last.type in ("COLON", "REPEAT") and "NUMBER" in spot.expected:
            return spot.mistake("A value is missing after the colon.", _ADD_VALUE)
        return None
    if spot.last == "d":
        return Mistake(
            "This die has no number of sides.", _start(spot.last), "Write d6 or d{1, 2}."
        )
    if spot.last.type == "OUTPUT" and spot.text in (":", "="):
        return spot.mistake(f"`output` takes no {spot.text} after it.", "Write: output 3d6")
    last = str(spot.last)
    return Mistake(
        f"A value is missing after `{last}`.",
        _start(spot.last),
        f"Add one, or remove the `{last}`.",
    )
