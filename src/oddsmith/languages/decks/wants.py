"""Wanted hands as people type them: `lands=2-4 and (bolt or twin|shock>=2)`."""

import math
import re
from collections.abc import Sequence
from itertools import chain, product
from typing import NamedTuple

from oddsmith.budget import require, tick
from oddsmith.errors import OddsError
from oddsmith.languages.decks.kinds import (
    COUNT,
    NAMED_RANKS,
    Cards,
    Kinds,
    joined_kinds,
    kind_name,
    read_count,
    tidy,
)

_SIGN = r"[()]|,(?!\d)|(?<![^\s()])(?:and|or)(?![^\s(),])"
_JOINERS = (",", "and", "or")


class Want(NamedTuple):
    """A hand should hold from `least` to `most` cards, each with all the kinds of one of `either`.

    >>> str(Want((frozenset(["lands"]),), 2, 4))
    '2 to 4 lands'
    """

    either: tuple[Kinds, ...]
    least: int = 1
    most: float = math.inf

    def takes(self, card: Kinds) -> bool:
        """Whether a card of these kinds counts."""
        return any(kinds <= card for kinds in self.either)

    @property
    def name(self) -> str:
        """What to call the cards that count."""
        names = " or ".join(map(kind_name, self.either))
        return f"({names})" if len(self.either) > 1 else names

    def __str__(self) -> str:
        kind = self.name
        if (self.least if self.most == math.inf else self.most) > 1 and not kind.endswith("s"):
            kind += "s" if kind in NAMED_RANKS else " cards"
        if self.most == math.inf:
            return f"at least {self.least:,} {kind}"
        if self.least == self.most:
            return f"exactly {self.least:,} {kind}" if self.most else f"no {kind}"
        span = f"{self.least:,} to {self.most:,}" if self.least else f"at most {self.most:,}"
        return f"{span} {kind}"


class Condition(NamedTuple):
    """Parts that are joined by "and", or by "or"."""

    joiner: str
    parts: "tuple[Condition | Want, ...]"

    def wants(self) -> list[Want]:
        """Each want inside it, once."""
        inner = ([part] if isinstance(part, Want) else part.wants() for part in self.parts)
        return [*dict.fromkeys(chain(*inner))]

    def __str__(self) -> str:
        alone = len(self.parts) == 1
        words = (str(x) if alone or isinstance(x, Want) else f"({x})" for x in self.parts)
        return f" {self.joiner} ".join(words)


def alternatives(condition: Condition | Want) -> list[tuple[Want, ...]]:
    """The ways to meet a condition, each as the wants that must all hold."""
    if isinstance(condition, Want):
        return [(condition,)]
    ways = [*map(alternatives, condition.parts)]
    if condition.joiner == "and":
        require("states", math.prod(map(len, ways)) * 1000, "A want with so many alternatives")
        return [tuple(chain(*picked)) for picked in product(*ways)]
    flat = [*chain(*ways)]
    if all(way == (Want(way[0].either),) for way in flat):  # "a or b" is a|b.
        return [(Want(tuple(chain(*(way[0].either for way in flat)))),)]
    return flat


def read_wants(words: Sequence[str], deck: Cards) -> Condition:
    """Wants such as `ace`, `ace=1-3` or `ace|king>=2`, joined by "and", "or" and brackets.

    >>> print(read_wants(["aces = 2+ or (a and b)"], {frozenset(["ace", "a", "b"]): 1}))
    at least 2 aces or (at least 1 a and at least 1 b)
    """
    known, text = _kinds_in(deck), ", ".join(map(tidy, words))
    tokens = _tokens(text, known)[::-1]  # The next one is last.

    def unclear() -> OddsError:
        place = f"at {tokens[-1][:40]!r}" if tokens else "at its end"
        return OddsError(
            f"The want {text[:60]!r} cannot be read {place}. Write it as a and (b or c), or count "
            "two kinds together as a|b>=2."
        )

    def joined(depth: int, signs: tuple[str, ...] = (",", "or", "and")) -> Condition | Want:
        """The parts between the first of the signs, which binds loosest."""
        if not signs:
            return single(depth)
        parts = [joined(depth, signs[1:])]
        while tokens[-1:] == [signs[0]]:
            tokens.pop()
            parts.append(joined(depth, signs[1:]))
        joiner = "or" if signs[0] == "or" else "and"
        return Condition(joiner, tuple(parts)) if len(parts) > 1 else parts[0]

    def single(depth: int) -> Condition | Want:
        tick()
        if not tokens or (tokens[-1] in (*_JOINERS, ")") and tokens[-1] not in known):
            raise unclear()
        if (token := tokens.pop()) != "(":
            return _want(token, known)
        require("nesting", depth + 10, "This want")  # Each bracket takes several calls to read.
        inside = joined(depth + 10)
        if tokens[-1:] != [")"]:
            raise unclear()
        tokens.pop()
        return inside

    condition = joined(0)
    if tokens:
        raise unclear()
    return Condition("and", (condition,))


def _tokens(text: str, known: list[str]) -> list[str]:
    """The wants, joiners and brackets, without the commas that join nothing."""
    tokens: list[str] = []
    for token in _split(text, _SIGN, known):
        # A shell parts `a or b` into three words, which arrive with commas between them.
        if token in ("and", "or", ")") and token not in known and tokens[-1:] == [","]:
            tokens.pop()
        after_want = tokens and (tokens[-1] in known or tokens[-1] not in (*_JOINERS, "("))
        if token[0] in "<>=" and tokens[-3::2] == ["(", ")"]:  # (a|b)>=2 is a|b>=2.
            tokens[-3:] = [tokens[-2] + token]
        elif token != "," or after_want:
            tokens.append(token)
    return tokens


def read_tags(words: Sequence[str], deck: Cards) -> tuple[Cards, list[str]]:
    """The deck once each `land=Mountain|Forest` gives those cards one more kind; and those kinds.

    >>> deck, tags = read_tags(["land=Forest"], {frozenset(["forest"]): 9})
    >>> [sorted(kinds) for kinds in deck], tags
    ([['forest', 'land']], ['land'])
    """
    tags = []
    for word in map(tidy, words):
        tag, _, names = map(str.strip, word.partition("="))
        known = _kinds_in(deck)
        members = [name for name in _split(names, r"\||,(?!\d)", known) if name not in ("|", ",")]
        if not tag or not members:
            raise OddsError(f"{word[:40]!r} is not a tag. Write it as land=Mountain|Forest.")
        if tag in known and tag not in tags:
            raise OddsError(f"The deck already has {tag[:40]!r}. Give the tag another name.")
        tagged = Want(tuple(read_kind(name, deck) for name in members))
        deck = {kinds | {tag} if tagged.takes(kinds) else kinds: n for kinds, n in deck.items()}
        tags.append(tag)
        tick()
    return deck, [*dict.fromkeys(tags)]


def read_kind(word: str, deck: Cards) -> Kinds:
    """One of the deck's kinds, or several that plus signs join."""
    return _kind(tidy(word), _kinds_in(deck), word)


def _kinds_in(deck: Cards) -> list[str]:
    return sorted({kind for kinds in deck for kind in kinds})


def _split(text: str, sign: str, known: list[str]) -> list[str]:
    """The signs and the text between them. A sign inside a card's name is part of that name."""
    names = sorted((name for name in known if re.search(sign, name)), key=len, reverse=True)
    spelled = "|".join(re.escape(name.removesuffix("s")) for name in names) or "(?!)"
    name = rf"(?<!\w)(?:{spelled})s?(?= ?(?:$|[<>=:+|),])| (?:and|or)\b)"
    pieces = re.findall(rf"(?:{name}|(?!{sign}).)+|{sign}", text)
    return [*filter(None, map(str.strip, pieces))]


def _want(word: str, known: list[str]) -> Want:
    if word in known:
        return Want((frozenset([word]),))
    pattern = rf"(.+?)(?: ?(<=|>=|<|>|==?|:) ?{COUNT}(?:(\+)|(?:-|\.\.){COUNT})?)?"
    if not (match := re.fullmatch(pattern, word)):
        raise _not_a_condition(word)
    name, sign, first, or_more, last = match.groups()
    count = read_count(first or "1")
    if sign in ("=", "==", ":"):
        least, most = count, math.inf if or_more else read_count(last or first)
    elif or_more or last:
        raise _not_a_condition(word)
    else:
        spans = {">": (count + 1, math.inf), "<": (0, count - 1), "<=": (0, count)}
        least, most = spans.get(sign, (count, math.inf))
    if least > most:
        raise OddsError(f"No hand can meet {word!r}. Put the lower count first, from 0 up.")
    names = _split(name, r"\|", known)
    if len(names) % 2 == 0 or "|" in names[::2]:
        raise _not_a_condition(word)
    return Want(tuple(_kind(each, known, word) for each in names[::2]), least, most)


def _kind(name: str, known: list[str], word: str) -> Kinds:
    parts = [name] if name in known else joined_kinds(name, known)
    return frozenset(_known(part, known, word) for part in sorted(parts))


def _known(name: str, known: list[str], word: str) -> str:
    for spelling in (name, name.removesuffix("s"), f"{name}s"):
        if spelling in known:
            return spelling
    if re.search("[<>=]|!$", name):
        raise _not_a_condition(word)
    raise OddsError(f"The deck has no {name[:40]!r}. Its kinds are {', '.join(known[:30])}.")


def _not_a_condition(word: str) -> OddsError:
    return OddsError(f"{word[:40]!r} is not a condition. Write ace, ace=2, ace=2+ or ace=1-3.")
