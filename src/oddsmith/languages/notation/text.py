"""The roll itself, picked out of text as people paste it from a chat or a character sheet.

Words are passed over only where they cannot be part of the roll, and each is remembered, so that
a report can say what it left out.
"""

import re
import unicodedata

from oddsmith.budget import require
from oddsmith.errors import SourceError

_SIGNS = {
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212\u2796", "-"),
    **dict.fromkeys("\u00b7\u00d7\u2217\u22c5\u2715\u2716", "*"),
    **dict.fromkeys("\u00f7\u2044\u2215", "/"),
    **dict.fromkeys('`"\u201c\u201d\ufe0f\U0001f3b2', " "),
    "\u2795": "+",
}
_PAIRS = {"\u2265": ">=", "\u2a7e": ">=", "\u2264": "<=", "\u2a7d": "<=", "\u2260": "!="}
_COMMAND = (
    r"(?:^|(?<=\[\[)) *+(?:[/!.](?:(?:gm?|b|blind|s|self|p|public)?r(?:oll)?|damage)|roll)\b:?"
    r"|&\{tracker\}"
)
_COMMENT = (
    r"/\*(?:(?!/\*).)*?\*/|(?<!\[)\[(?!\[)[^\[\]]*+\]|(?<=\]\])\{[^{}]*+\}"
    r"|(?:#|//(?! *+(?:[-+(.\d]|d[\d%])))(?:(?!\]\]).)*+"
)
_LETTER = r"[^\W\d_]"
_DAMAGE = (
    r"(?:(?:acid|bludgeoning|cold|electricity|fire|force|lightning|necrotic|piercing|poison"
    r"|psychic|radiant|slashing|sonic|thunder|magical|healing|damage|dmg)\b *+)++"
)
_MODIFIER = r"(?:[kdp][hl]?|r[roa]?|xo?|e|uo?|s[adf]?|c[sf]|d?f|m[iast]?|min|max|even|odd)"
# Where closing words start: two letters that spell no modifier, or a letter outside a to z.
_LAST_WORDS = rf"(?<= )\(?(?!{_MODIFIER}{{1,2}}(?:$|\W)){_LETTER}{{2}}|(?<= )\(?[^\W\d_a-z]"
_A_DIE = re.compile(r"d *[\d%f({]")
_HINT = "Notation looks like 4d6kh3 + 2. Put any comment after a #."
# Words that would change the odds, and how to write what they mean.
_RULES = {
    r"(?:dis)?adv(?:antage)?|dis": "Advantage is 2d20kh1, and disadvantage is 2d20kl1.",
    r"drop\w*|keep\w*|highest|lowest|best|worst": (
        "Keep the highest 3 with kh3, or drop the lowest with dl1."
    ),
    r"re-?roll\w*": "Reroll 1s once with ro=1.",
    r"explod\w*|explosive|acing|aces": "Exploding dice are written 3d6!.",
    r"vs|versus|against|dc|ac|tn|or (?:more|less|higher|lower|better)|success(?:es)?": (
        "Test a total as in 1d20+5>=15, or count successes as in 5d10cs>=8."
    ),
    r"half|halved?|doubled?|tripled?|twice|thrice|times|crit(?:ical)?|per|each|squared": (
        "Write out the arithmetic, as in floor(8d6/2) or 2d6*2."
    ),
    r"plus|minus|mod(?:ifier)?|bonus|prof(?:iciency)?|maximi[sz]ed|maximum|minimum": (
        "Write it with numbers, as in 1d8 + 3."
    ),
}
# Shapes of text that cannot be read, and the way on from each.
_SHAPES = {
    r"\d ?\(\d*d\d": "Give only the roll in the brackets, or write * to multiply.",
    r"^ *\d+ *[x#]": "Give the roll once, or write * to multiply it.",
    r"^ *\d*k\d": "Write 2d6 for two six-sided dice, or 5d10!!kh3 to roll 5 and keep 3.",
    r"d\d.{0,40}(?:[,;]| or | and ).{0,40}d\d": "Join rolls with +, or give each one separately.",
    r"^ *\[[^\[]": "Square brackets hold a label. Leave them out.",
    r"[@?]|[-+*] *+[a-z]{3}": "Write a number such as 5 in place of a name.",
}


class Text:
    """An expression without spaces, labels or a chat command, that still knows its columns."""

    def __init__(self, source: str) -> None:
        require("characters", len(source), "This expression")
        self.source = source
        self.labels: list[str] = []  # What was passed over.
        self.unsure: list[str] = []  # The same, where it may have been meant to count.
        # The working copy gets spaces in place of what is passed over, so no column ever moves.
        self._plain = self._working = "".join(map(_plain, source))
        self._blank_labels()
        self._respell()
        self._places = [  # The column of each packed character.
            i for i, char in enumerate(self._working) if char != " " for _ in _PAIRS.get(char, char)
        ]
        self.packed = self._working.replace(" ", "").translate(str.maketrans(_PAIRS))
        self._refuse(r"[\d.] ++(?=[\d.])", "Two numbers stand side by side.", "Put + between them.")
        self._refuse(
            r"d\d++ ++(?=d(?!1\b)\d)", "Two rolls stand side by side.", "To add a die, write +."
        )
        if long := re.search(r"(?<!\d)\d{1001}", self.packed):
            raise self.mistake("This number has more than 1,000 digits.", long.start())
        if (self.labels or self.unsure) and self.packed and not _A_DIE.search(self.packed):
            raise self.mistake("No dice are rolled here.", 0, self.hint("Name them: 1d20+5."))

    def mistake(self, cause: str, at: int, hint: str = "") -> SourceError:
        """An error that points at one place of the packed text."""
        offset = self._places[at] if at < len(self._places) else len(self.source.rstrip())
        return SourceError(cause, self.source, offset, hint)

    def hint(self, otherwise: str = _HINT) -> str:
        """The likeliest way on, for text that cannot be read."""
        shapes = (hint for shape, hint in _SHAPES.items() if re.search(shape, self._plain))
        return _rule_in(self._working) or next(shapes, otherwise)

    def _blank_labels(self) -> None:
        self._replace(_COMMAND, "")
        for match in re.finditer(_COMMENT, self._working):
            if match[0][0] == "[" and self._before(match.start()) in "+-*/":
                cause = "A label stands where a number should."
                raise SourceError(cause, self.source, match.start(), "Write the number or roll.")
            self._pass_over(*match.span(), sure=not _rule_in(match[0]))
        self._replace(r"\\(?=\*)", "")  # As a chat escapes it.
        self._replace(r"\[\[", "(")
        self._replace(r"\]\]", ")")
        self._replace(r"[.,;](?= *+$)", "")
        self._replace(r"(?<= )plus(?= ++(?:\d|d\d))", "+")
        if title := re.match(r"(?:(?!d\d)[^:])*+:", self._working):
            self._pass_over_words(*title.span())
        for damage in re.finditer(rf"\({_DAMAGE}\)|(?<= ){_DAMAGE}", self._working):
            if re.match(r" *+(?:$|[-+)])", self._working[damage.end() :]):
                self._pass_over_words(*damage.span())
        tail = len(self._working) - len(re.split(r"[\d+*/<>=@{}]", self._working)[-1])
        if words := re.compile(_LAST_WORDS).search(self._working, tail):
            self._pass_over_words(words.start(), len(self._working), sure=False)

    def _respell(self) -> None:
        if not _A_DIE.search(self._working):  # German, Swedish and Russian name dice otherwise.
            self._replace(rf"(?<!{_LETTER})[wt\u0434\u043a](?=[\d%])", "d")
        self._replace(r"(?<= )x(?= ++[\d(])|\u0445(?= *+\d)", "*")

    def _pass_over_words(self, start: int, end: int, *, sure: bool = True) -> None:
        """Blank words that nothing marks as a comment, unless they may be part of the roll."""
        words = self._working[start:end]
        if hint := _rule_in(words):
            cause = "These words may change the roll, and only notation is read."
            raise SourceError(cause, self.source, start, f"{hint} Put a mere comment after a #.")
        numeric = any(unicodedata.category(char) == "No" for char in words)  # Such as a half.
        if self._before(start) not in "+-*/<>=(," and not numeric:
            self._pass_over(start, end, sure=sure)

    def _pass_over(self, start: int, end: int, *, sure: bool) -> None:
        if label := " ".join(self.source[start:end].strip("#/*[]{}():., ").split()):
            (self.labels if sure else self.unsure).append(label)
        self._working = self._working[:start] + " " * (end - start) + self._working[end:]

    def _before(self, at: int) -> str:
        """The last character before a place, or ^ at the start."""
        return self._working[:at].rstrip()[-1:] or "^"

    def _replace(self, pattern: str, text: str) -> None:
        self._working = re.sub(pattern, lambda match: text.ljust(len(match[0])), self._working)

    def _refuse(self, pattern: str, cause: str, hint: str) -> None:
        if match := re.search(pattern, self._working):
            raise SourceError(cause, self.source, match.end(), self.hint(hint))


def _plain(char: str) -> str:
    """The one character that a keyboard would give for this one."""
    if char.isspace() or unicodedata.category(char) == "Cf":
        return " "
    if char.isdecimal():
        return str(int(char))
    if unicodedata.east_asian_width(char) == "F":  # Not every look-alike: a raised 2 is a power.
        char = unicodedata.normalize("NFKC", char)
    return _SIGNS.get(char, char.lower()[0])


def _rule_in(text: str) -> str:
    found = (hint for words, hint in _RULES.items() if re.search(rf"\b(?:{words})\b", text))
    return next(found, "")
