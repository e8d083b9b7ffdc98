"""A rule that is applied again and again, as in a loop, is asked only once about each state.

Its answers are kept under its fingerprint, so they are used again only where they are proven to
be the same. Each later step then only moves weights between numbered states.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from functools import partial
from itertools import chain, compress, count, islice
from time import monotonic
from typing import Any, TypeAlias

from oddsmith.budget import watch
from oddsmith.core.dist import mixing
from oddsmith.core.dist.fingerprints import Unproven, check_kinds, fingerprint
from oddsmith.core.dist.rounding import settings
from oddsmith.core.dist.table import Table, always, settled
from oddsmith.core.dist.tails import UNKNOWN
from oddsmith.core.dist.weights import Weights

Rule: TypeAlias = Callable[..., Any]
# The states that one state leads to, their weights (None if all are 1), and the total of those.
Moves: TypeAlias = tuple[list[int], Collection[int] | None, int]

_FEWEST_CALLS = 48  # With fewer calls than this, a fingerprint costs more than it saves,
_FEWEST_ROLLS = 6  # or with fewer than this, if the rule's results are rolls.
_MOST_MOVES = 1_000_000  # The most that are kept, for all rules together.
_MOST_RULES = 32
_NO_DIE = always(None)


class _Chain:
    """Where one rule, with one die, leads from each state that it has been asked about."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = defaultdict(count().__next__)  # A new state gets the next.
        self.moves: dict[int, Moves] = {}
        self.kinds: dict[Any, Any] = {}  # For `check_kinds`.
        self.caches: list[Any] = []  # From `fingerprint`, when the rule was last asked.
        self.scale = 1  # A multiple of the total of every state's moves.
        self.gives_rolls = False
        self.size = self.steps = self.visits = 0
        self.last: tuple[Weights, list[int]] = {}, []  # The last result, and its states' numbers.

    def numbered(self, states: Collection[Any]) -> list[int]:
        """The number of each state."""
        if states is self.last[0]:
            return self.last[1]
        check_kinds(states, self.kinds)
        return list(map(self.numbers.__getitem__, states))

    def learn(self, numbers: list[int], results: list[Any], die: Table) -> None:
        """Keep the rule's results, which are those of each state in turn with each face."""
        if any(issubclass(kind, mixing.Sealed) for kind in set(map(type, results))):
            faces = len(die.weights)
            rows = (results[start : start + faces] for start in range(0, len(results), faces))
            self._learn_rolls(numbers, [_rolled(row, die) for row in rows])
        else:
            self._learn_states(numbers, results, die)

    def _learn_states(self, numbers: list[int], results: list[Any], die: Table) -> None:
        faces, ways = len(die.weights), die.weights.values()
        self._grow(len(results), {die.total})
        found = self.numbered(results)
        for number, start in zip(numbers, count(0, faces)):
            targets = found[start : start + faces]
            merged = dict.fromkeys(targets, 0)
            if 4 * len(merged) > 3 * faces:  # Too few faces lead to the same state to merge them.
                self.moves[number] = targets, None if die.total == faces else ways, die.total
            else:
                for target, weight in zip(targets, ways):  # noqa: B905 (`strict` is slow)
                    merged[target] += weight
                self.moves[number] = list(merged), list(merged.values()), die.total

    def _learn_rolls(self, numbers: list[int], rolls: list[Table]) -> None:
        if any(roll.error for roll in rolls):
            raise Unproven
        results = list(chain(*[roll.weights for roll in rolls]))
        self._grow(len(results), {roll.total for roll in rolls})
        self.gives_rolls, found = True, iter(self.numbered(results))
        for number, roll in zip(numbers, rolls, strict=True):
            ways = None if roll.total == len(roll.weights) else list(roll.weights.values())
            self.moves[number] = list(islice(found, len(roll.weights))), ways, roll.total

    def _grow(self, size: int, totals: set[int]) -> None:
        self.size, self.scale = self.size + size, math.lcm(self.scale, *totals)
        if self.size > _MOST_MOVES or self.scale.bit_length() > 2000:
            raise Unproven

    def moved(self, numbers: list[int], weights: Weights) -> Weights:
        """The weights after one step."""
        after, moves, scale = [0] * len(self.numbers), self.moves, self.scale
        for number, weight in zip(numbers, weights.values(), strict=True):
            targets, ways, total = moves[number]
            if total != scale:
                weight *= scale // total
            if ways is None:
                for target in targets:
                    after[target] += weight
            else:
                for target, times in zip(targets, ways):  # noqa: B905
                    after[target] += weight * times
        if self.gives_rolls and (unit := math.gcd(scale, *after)) > 1:
            after = [weight // unit for weight in after]
        if {str, frozenset}.isdisjoint(self.kinds.values()):
            reached = list(compress(count(), after))
            weights = dict(zip(compress(self.numbers, after), filter(None, after), strict=True))
        else:  # A chart lists labels in the order in which they come up.
            reached = list(dict.fromkeys(chain.from_iterable([moves[n][0] for n in numbers])))
            states = list(self.numbers)
            weights = {states[n]: after[n] for n in reached}
        self.last = weights, reached
        self.steps, self.visits = self.steps + 1, self.visits + len(numbers)
        return weights

    def pays(self, states: int) -> bool:
        """Whether states come up again, as they do not when one counts the turns."""
        again = self.steps < 4 or self.size < 2000 or self.visits > 1.2 * len(self.moves)
        return again and len(self.numbers) < 1000 * states


def _rolled(results: list[Any], die: Table) -> Table:
    """The roll that picks one of these results by the face of a die."""
    if len(results) == 1 and isinstance(results[0], mixing.Sealed):
        return results[0]._table
    return mixing.mixed(zip(results, die.weights.values(), strict=True))


class _Use:
    """How some code has been used. It only says when to try a fingerprint, and proves nothing."""

    def __init__(self, rolls: tuple[Table, Table], fewest: int) -> None:
        self.rolls = rolls  # Those of the last step.
        self.fewest = fewest  # The fewest calls that are worth a fingerprint.
        self.misses = 0  # How often a fingerprint has been taken in vain.
        self.rest = 0  # The steps to let pass before the next one.


_uses: dict[int, _Use] = {}
_chains: dict[Hashable, _Chain] = {}


def applied(rule: Rule, left: Table, right: Table = _NO_DIE) -> Table:
    """A rule's result for each outcome of one roll, or for each pair of outcomes of two."""
    calls = len(left.weights) * len(right.weights)
    function = rule.func if type(rule) is partial else rule
    use = _uses.get(code := id(getattr(function, "__code__", function)))
    if use and use.rest:
        use.rest -= 1
    elif use and use.fewest <= calls <= _MOST_MOVES and (left, right) != use.rolls:
        try:
            return _stepped(rule, left, right, use)
        except Unproven:
            use.misses += 1
            use.rest = 2 ** min(use.misses // 2, 8) - 1
    result = mixing.mapped(left, rule) if right is _NO_DIE else mixing.combined(left, right, rule)
    if not use:
        gave_rolls = result.total != left.total * right.total
        fewest = _FEWEST_ROLLS if gave_rolls else _FEWEST_CALLS
        if fewest <= calls <= _MOST_MOVES or calls < fewest <= len(result.weights):
            if len(_uses) >= _MOST_RULES:
                _uses.clear()
            _uses[code] = _Use((left, right), fewest)
    return result


def _stepped(rule: Rule, left: Table, right: Table, use: _Use) -> Table:
    """What `applied` gives, by way of the rule's chain, unless that is `Unproven`."""
    # The state is the roll that has changed since the last step, and the other is the die.
    die_first = right is not _NO_DIE and left is use.rolls[0]
    use.rolls = left, right
    state, die = (right, left) if die_first else (left, right)
    snapshot, caches = fingerprint(rule, die.weights)
    key = snapshot, die is _NO_DIE, die_first, settings()
    known = _chains.pop(key, None)  # While it is in use, no other thread or inner call has it.
    if known is None or (known.moves and known.caches != caches):
        known = _Chain()
        if use.misses:  # The rule may change at every step, so first see whether it comes again.
            _keep(key, known)
            raise Unproven
        use.misses = 1
    if not known.pays(len(state.weights)):
        use.misses += 8
        raise Unproven
    numbers = known.numbered(state.weights)
    if not all(map(known.moves.__contains__, numbers)):
        new = {n: x for n, x in zip(numbers, state.weights, strict=True) if n not in known.moves}
        _ask(rule, new, die, die_first, known)
        after, known.caches = fingerprint(rule, die.weights)
        if after != snapshot:  # The rule changed something that it reads.
            raise Unproven
    weights = known.moved(numbers, state.weights)
    _keep(key, known)
    if known.steps > 4:
        use.misses = 0
    tail = (state.tail or die.tail) and UNKNOWN
    return mixing.as_test(settled(weights, None, state.error + die.error, tail))


def _ask(rule: Rule, states: dict[int, Any], die: Table, die_first: bool, known: _Chain) -> None:
    """Learn where these states lead, a few at a time, so that few results are held at once."""
    faces, meter, waiting = list(die.weights), watch(), iter(states)
    while numbers := list(islice(waiting, 1 + 250 // len(faces))):
        some = (states[n] for n in numbers if monotonic() < meter.due or meter.read())
        if die is _NO_DIE:
            results = [rule(x) for x in some]
        elif die_first:
            results = [rule(face, x) for x in some for face in faces]
        else:
            results = [rule(x, face) for x in some for face in faces]
        known.learn(numbers, results, die)


def _keep(key: Hashable, known: _Chain) -> None:
    others = list(_chains.values())
    if len(others) >= _MOST_RULES or sum([each.size for each in others], known.size) > _MOST_MOVES:
        _chains.clear()
    _chains[key] = known
