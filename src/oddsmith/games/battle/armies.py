"""An army: how it fires, and how it takes hits."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from oddsmith.core import Dist, as_dist, chance
from oddsmith.errors import OddsError
from oddsmith.games.battle.units import Unit, called, plain

# The hits that each group of an army can still take.
Health: TypeAlias = tuple[int, ...]
MOST_HITS, MOST_DICE, MOST_GROUPS = 500, 500, 20
_SIXTHS = [Fraction(faces, 6) for faces in range(7)]


@dataclass(frozen=True)
class Army:
    """Groups of like units, in their order of loss."""

    groups: tuple[tuple[Unit, int], ...]
    attacking: bool

    @property
    def fresh(self) -> Health:
        """Its health before the battle."""
        return tuple(unit.hits * count for unit, count in self.groups)

    def left(self, health: Health) -> list[tuple[Unit, int]]:
        """The units that stand. No unit of a group falls while another could survive the hit."""
        return [(unit, min(n, hits)) for (unit, n), hits in zip(self.groups, health, strict=True)]

    def size(self, health: Health) -> int:
        """The number of units that stand."""
        return sum(count for _, count in self.left(health))

    def lost(self, health: Health) -> int:
        """The cost of the units destroyed."""
        pairs = zip(self.groups, health, strict=True)
        return sum(unit.cost * (count - hits) for (unit, count), hits in pairs if hits < count)

    def fire(self, health: Health) -> dict[Fraction, int]:
        """The number of its dice that hit with each chance."""
        left, dice = self.left(health), [0] * len(_SIXTHS)
        support: Counter[str] = Counter()
        for unit, count in left if self.attacking else ():
            support[unit.supports] += count
        for unit, count in left:
            strength = unit.attack if self.attacking else unit.defense
            lifted = min(count, support[unit.name])
            support[unit.name] -= lifted
            dice[strength] += (count - lifted) * unit.dice
            dice[min(strength + 1, 6)] += lifted * unit.dice
        return {_SIXTHS[faces]: count for faces, count in enumerate(dice) if faces and count}

    def opening_fire(self, enemy: "Army") -> Iterator[tuple[Dist[int], tuple[str, ...]]]:
        """The hits that each kind scores before the battle, and the kinds that must take them."""
        for gun in dict.fromkeys(unit for unit, _ in self.groups):
            strength = gun.opening_attack if self.attacking else gun.opening_defense
            guns = sum(count for unit, count in self.groups if unit == gun)
            targets = sum(n for unit, n in enemy.groups if _among(unit, gun.targets))
            if strength and targets:
                shots = min(guns * gun.opening_shots, targets)
                yield hits_of({_SIXTHS[strength]: shots}), gun.targets

    def losses(self, health: Health, hits: int, targets: Sequence[str] = ()) -> Iterator[Health]:
        """Every way to take hits, the listed order first. Hits that destroy nothing go first."""
        places = [i for i, (unit, _) in enumerate(self.groups) if _among(unit, targets)]
        after = list(health)
        for place in places:
            soaked = max(0, min(hits, after[place] - self.groups[place][1]))
            after[place] -= soaked
            hits -= soaked
        return _removals(tuple(after), min(hits, sum(after[i] for i in places)), places)

    def after(self, health: Health, hits: int, targets: Sequence[str] = ()) -> Health:
        """Its health after it takes hits in the listed order."""
        return next(self.losses(health, hits, targets))

    def line(self, health: Health) -> list[Health]:
        """Its health with 0, 1, 2 and more hits left, when it loses units in the listed order."""
        line = [health]
        while any(line[-1]):
            line.append(self.after(line[-1], 1))
        return line[::-1]


def _among(unit: Unit, targets: Sequence[str]) -> bool:
    return not targets or unit.name in targets


def _removals(health: Health, hits: int, places: Sequence[int]) -> Iterator[Health]:
    if not hits:
        yield health
        return
    place, *others = places
    fewest = max(0, hits - sum(health[other] for other in others))
    for taken in range(min(hits, health[place]), fewest - 1, -1):
        after = (*health[:place], health[place] - taken, *health[place + 1 :])
        yield from _removals(after, hits - taken, others)


def hits_of(fire: Mapping[Fraction, int]) -> Dist[int]:
    """The hits that some dice score."""
    return sum((dice @ chance(each).map(int) for each, dice in fire.items()), as_dist(0))


def read_army(text: str, units: Mapping[str, Unit], attacking: bool) -> Army:
    """The army of a text such as "3 infantry, 2 tanks"."""
    groups = []
    # A comma also marks thousands, and "and" may be part of a name.
    items = re.split(r"[+;]|(?<!\d),|,(?!\d{3})|(?:&|\band) (?=\d)", plain(text))
    for item in filter(None, map(str.strip, items)):
        count, unit = _group(item, units)
        if count:
            groups.append((unit, count))
    army = Army(tuple(groups), attacking)
    if not groups:
        raise OddsError('An army needs at least one unit, such as "3 infantry".')
    if sum(army.fresh) > MOST_HITS or len(groups) > MOST_GROUPS:
        raise OddsError(
            f"An army can have up to {MOST_GROUPS} groups, which take {MOST_HITS} hits in all."
        )
    if sum(unit.dice * count for unit, count in groups) > MOST_DICE:
        raise OddsError(f"An army can roll up to {MOST_DICE} dice a round.")
    return army


def _group(item: str, units: Mapping[str, Unit]) -> tuple[int, Unit]:
    """The count and the unit of "3 tanks", "3x tank", "tank x3" or "tank"."""
    for form in ("{count} ?{name}", "{count} ?x ?{name}", "{name} x ?{count}"):
        match = re.fullmatch(form.format(count=r"(?P<n>\d[\d,]{0,12})?", name="(?P<name>.+)"), item)
        if match and (unit := called(match["name"], units)):
            return int((match["n"] or "1").replace(",", "")), unit
    raise OddsError(
        f"Cannot read {item[:60]!r}. Write a count and a unit, with commas between groups, as in "
        f'"3 infantry, 1 tank". The units are {", ".join(units)}.'
    )
