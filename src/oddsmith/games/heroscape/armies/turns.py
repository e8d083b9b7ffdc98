"""One turn of an army: which card acts, and on which foe. Each step is then the pair's own.

The solver holds each card's figures, or None once they have all fallen. A `Stage` holds the rest.
"""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

from oddsmith.games.heroscape.armies.friends import Link
from oddsmith.games.heroscape.armies.pairs import Pairs, Standing
from oddsmith.games.heroscape.attack_dice import TurnState
from oddsmith.games.heroscape.cards.mechanics import Roll, Row, Special
from oddsmith.games.heroscape.d20 import rows_of, then
from oddsmith.games.heroscape.sides import EVERY, SideState
from oddsmith.games.heroscape.steps import HIDDEN, OTHER_FOES, PAUSE, Moment, Step
from oddsmith.games.heroscape.turns import Turn
from oddsmith.solver import Action


class Call(NamedTuple):
    """A turn that the player gives to one of `cards`.

    With `callers`, their bonding gives it, and up to `turns` of the cards take one each.
    """

    cards: tuple[int, ...]
    callers: frozenset[int] = frozenset()
    turns: int = 1
    optional: bool = False


class Encounter(NamedTuple):
    """What the acting card has done to one foe in this turn."""

    foe: int
    so_far: TurnState = TurnState()
    spared: int = 0  # Its figures that a series of attacks has hit, and may not hit again.
    hidden: bool = False  # It has slipped out of sight for this turn.
    unsettled: bool = False  # It is not yet as the next turn will find it: see `_settled`.


class Stage(NamedTuple):
    """A point in a player's turn: the acting card's steps, and then the `calls` to other cards.

    A series of attacks on figures that stand together keeps its `aim` on one foe.
    """

    calls: tuple[Call, ...] = ()
    card: int = 0
    todo: tuple[Step, ...] = ()
    boosts: tuple[Row, ...] = ()
    met: tuple[Encounter, ...] = ()
    aim: int | None = None

    def encounter(self, foe: int) -> Encounter:
        """What has been done to a foe so far."""
        return next((met for met in self.met if met.foe == foe), Encounter(foe))


class Move(NamedTuple):
    """An option: the card that is picked, or None to pass, and which way of using it."""

    card: int | None
    way: int = 0


Moves: TypeAlias = dict[Move, Action]
PASS = Move(None)


class ArmyTurns:
    """The rules of a turn, for either of two armies."""

    def __init__(self, pairs: Pairs) -> None:
        self.pairs = pairs
        self._ways = cache(self._find_ways)
        self._weapons: dict[tuple[Any, ...], Special] = {}

    def moves(self, player: int, stage: Stage | None, standing: Standing) -> Moves:
        """The options at a stage, where None is the start of the turn."""
        if stage is None or not stage.todo:
            return self._activate(player, stage, standing)
        if stage.card not in standing:
            return {}
        step = stage.todo[0]
        moves = self._tend(stage, standing) if step.do == "tend" else self._aim(stage, standing)
        optional = step.do == "tend" or (step.do == "offer" and _is_optional(step.power))
        rest = stage._replace(todo=_after_first(stage.todo), aim=None, met=_unspared(stage.met))
        return moves | {PASS: Action(self._skip, (stage.card,), (rest,), not optional)}

    def _activate(self, player: int, stage: Stage | None, standing: Standing) -> Moves:
        """Pick the card that takes a turn, which may first call on its friends."""
        call, *later = stage.calls if stage else [Call(self.pairs.cards[player])]
        moves = Moves()
        for card in call.cards:
            if card in standing:
                others = tuple(each for each in call.cards if each != card)
                more = Call(others, call.callers, call.turns - 1, optional=True)
                after = (more, *later) if more.turns and more.cards else tuple(later)
                if stage and not call.callers:  # Its bonds have been seen to.
                    plans: list[tuple[Call, ...]] = [(Call((card,)),)]
                else:
                    plans = self._plans(card, call.callers, standing)
                for way, plan in enumerate(plans):
                    given = (card, (*plan, *after))
                    moves[Move(card, way)] = Action(self._begin, (card,), given)
        if stage:
            rest = Stage(tuple(later)) if later else None
            moves[PASS] = Action(_only, (), (rest,), not call.optional)
        return moves

    def _plans(
        self, card: int, callers: frozenset[int], standing: Standing
    ) -> list[tuple[Call, ...]]:
        """The turns that a card's turn brings with it, and those that it can be given up for."""
        player, place = self.pairs.place(card)
        calls: dict[str, list[Call]] = {"before": [], "instead": [], "after": []}
        for link in self.pairs.armies[player].links[place]:
            if link.bond and not (link.revealed and callers):
                friends = tuple(n for n in self._friends(card, link) if n not in callers)
                if any(friend in standing for friend in friends):
                    optional = link.bond != "instead"
                    calls[link.bond].append(Call(friends, callers | {card}, link.count, optional))
        own = (*calls["before"], Call((card,)), *calls["after"])
        return [own, *((call,) for call in calls["instead"])]

    def _friends(self, card: int, link: Link) -> list[int]:
        player, place = self.pairs.place(card)
        return [self.pairs.cards[player][n] for n in self.pairs.armies[player].friends(place, link)]

    def _begin(self, card: int, calls: tuple[Call, ...], me: SideState) -> Any:
        """Start a card's turn, or go on to the friends that it calls first."""
        if any(turn.is_stunned(me) for turn in self._turns(card)):
            return None
        if calls[0] != Call((card,)):
            return Stage(calls), me
        for turn in self._turns(card):
            me = turn.begin(me, me).me
        return self._skip(Stage(calls[1:], card, self.pairs.agenda(card)), me.weakest_first())

    def _turns(self, card: int) -> Iterator[Turn]:
        return (self.pairs.turn(card, foe, self.pairs.everyone) for foe in self.pairs.foes(card))

    def _tend(self, stage: Stage, standing: Standing) -> Moves:
        """Pick a wounded friend, and roll to heal it."""
        link, foe = stage.todo[0].power, self.pairs.targets(stage.card, standing)[0]
        bonus = self.pairs.turn(stage.card, foe, standing).fighter.d20
        return {
            Move(friend): Action(self._heal, (stage.card, friend), (stage, friend, bonus))
            for friend in self._friends(stage.card, link)
            if friend in standing
        }

    def _heal(self, stage: Stage, friend: int, bonus: int, me: SideState, hurt: SideState) -> Any:
        wounds = self.pairs.stacks[friend].card.life - hurt.life(0)
        rest = self._skip(stage._replace(todo=stage.todo[1:]), me)

        def healed(row: Row) -> Any:
            tended = hurt.hurt(0, row.hurt - min(row.heal, wounds))
            return *rest, _piece(tended.weakest_first())

        return then(rows_of(stage.todo[0].power.tends, bonus), healed) if wounds else None

    def _aim(self, stage: Stage, standing: Standing) -> Moves:
        """Pick the foe for the next step, and one of the ways to take it against that foe."""
        card, step = stage.card, stage.todo[0]
        turns = {
            foe: self.pairs.turn(card, foe, standing)
            for foe in self.pairs.targets(card, standing)
            if stage.aim in (None, foe) and (step.do == "offer" or not stage.encounter(foe).hidden)
        }
        if step.do == "offer":
            turns = {foe: turn for foe, turn in turns.items() if _tables(turn, stage.todo)}
            if turns and not _is_aimed(step.power):  # Any foe that hinders the roll does so.
                foe = min(turns, key=lambda foe: turns[foe].fighter.d20)
                turns = {foe: turns[foe]}
        return {
            Move(foe, way): Action(self._take, (card, foe), (turn, stage, foe, way))
            for foe, turn in turns.items()
            for way in range(_most_ways(turn, step))
        }

    def _take(
        self, turn: Turn, stage: Stage, foe: int, way: int, me: SideState, them: SideState
    ) -> Any:
        ways = self._ways(turn, stage, foe, me, them)
        return ways[way] if way < len(ways) else None

    def _find_ways(
        self, turn: Turn, stage: Stage, foe: int, me: SideState, them: SideState
    ) -> list[Any]:
        """Hand the next step to the pair's own turn, and take back each roll that it can make."""
        met, todo = stage.encounter(foe), stage.todo
        # A boost counts only against the foes that its power can act on.
        rows = [row for e in turn.fighter.effects if isinstance(e, Roll) for row in e.rows]
        boosts = tuple(row for row in stage.boosts if row in rows)
        if todo[0].do == "offer":
            todo = (*_tables(turn, todo), *_after_first(todo))
        them = them if met.unsettled else _settled(turn, me, them)
        moment = Moment(me, them, todo, met.so_far._replace(boosts=boosts))
        carry_on = partial(self._carry_on, turn, stage, foe, len(boosts))
        ways = [then(roll, carry_on) for roll in self._rolls(turn, moment, met.spared)]
        assert len(ways) <= _most_ways(turn, todo[0])
        return ways

    def _rolls(self, turn: Turn, moment: Moment, spared: int) -> Iterator[Any]:
        """Follow every choice from a moment up to its first roll, leaving out those that pass."""
        step = moment.todo[0]
        if step.do == "attack":
            weapon = next((w for w in turn.weapons(moment) if _kind(w) == _kind(step.power)), None)
            if weapon is None:
                return
            room = turn.fighter.group(weapon.among, moment.foe) if weapon.among else 0
            room = EVERY if weapon.among == "any" else step.room or room
            step = step._replace(power=weapon, room=room, target=spared)
            moment = moment._replace(todo=(step, *moment.todo[1:]))
        result = turn.step(moment)
        if step.do in ("attack", "roll") and not isinstance(result, dict):
            if step.do == "roll" or not isinstance(result, Moment):  # Else it had no one to hit.
                yield result
            return
        options: Any = result.values() if isinstance(result, dict) else [result]
        for option in options:
            if option.todo and option.todo[0].do in ("attack", "take", "roll"):
                first, *later = option.todo  # These may fall on another foe, with its own room.
                todo = (first, *(each._replace(room=0) if each.room else each for each in later))
                yield from self._rolls(turn, option._replace(todo=todo), spared)

    def _carry_on(self, turn: Turn, stage: Stage, foe: int, known: int, moment: Moment) -> Any:
        """The stage after a roll, which began with so many `known` boosts, and the two cards."""
        me, them, todo, so_far = moment
        boosts, others = stage.boosts + so_far.boosts[known:], stage.met
        if todo == (PAUSE, *turn.agenda):  # A whole new turn.
            boosts, others = so_far.boosts, ()
        hidden = HIDDEN in todo
        todo = tuple(step for step in todo if step not in (PAUSE, HIDDEN))
        series = todo[0] if todo and todo[0].room else None
        unsettled = _settled(turn, me, them) != them
        met = Encounter(
            foe, so_far._replace(boosts=()), series.target if series else 0, hidden, unsettled
        )
        mets = (*(each for each in others if each.foe != foe), met)
        together = series and series.power.among != "any"
        aim = foe if together and (met.spared or not hidden) else None
        mets = tuple(sorted(each for each in mets if each != Encounter(each.foe)))
        todo = tuple(self._for_any_foe(step, aim is not None) for step in todo)
        now = Stage(stage.calls, stage.card, todo, boosts, mets if series else _unspared(mets), aim)
        later, left = self._skip(now, me)
        return later, left, _piece(them if later and later.todo else _settled(turn, me, them))

    def _for_any_foe(self, step: Step, aimed: bool) -> Step:
        """A step less what tells one foe from another, so that like stages are one."""
        if step.do != "attack":
            return step
        weapon = self._weapons.setdefault(_kind(step.power), step.power)
        return step._replace(power=weapon, room=step.room if aimed else 0, target=0)

    def _skip(self, stage: Stage, me: SideState) -> tuple[Stage | None, SideState | None]:
        """Go on past the steps that need no foe, and past the end of the card's turn."""
        todo = stage.todo if me.lives else ()
        if todo and todo[0].do == "activate":
            moment: Any = Moment(me, me, todo, TurnState(stage.boosts))
            todo = next(self._turns(stage.card)).step(moment).todo  # type: ignore[union-attr]
        if not todo or todo[0] is OTHER_FOES:
            return Stage(stage.calls) if stage.calls else None, _piece(me.weakest_first())
        if todo[0].do == "act":
            first = todo[0].first and any(map(_can_commit, self._turns(stage.card)))
            todo = (Step("act", None, min(todo[0].actor, len(me.lives)), first=first), *todo[1:])
        return stage._replace(todo=todo), me


def _only(stage: Stage | None) -> tuple[Stage | None]:
    return (stage,)


def _piece(side: SideState) -> SideState | None:
    """A card as the solver holds it."""
    return side if side.lives else None


def _settled(turn: Turn, me: SideState, foe: SideState) -> SideState:
    """A foe as a new turn finds it: most wounded first, and free to use its once-a-turn powers."""
    return turn.begin(me, foe).foe.weakest_first()


def _unspared(mets: tuple[Encounter, ...]) -> tuple[Encounter, ...]:
    """What is remembered of each foe once a series of attacks is over."""
    rest = (met._replace(spared=0) for met in mets)
    return tuple(met for met in rest if met != Encounter(met.foe))


def _kind(weapon: Special) -> tuple[Any, ...]:
    """What an attack must have against a second foe, for a series to go on there."""
    return weapon.power, weapon.times, weapon.among, weapon.again, weapon.budget, len(weapon.dice)


def _can_commit(turn: Turn) -> bool:
    """Whether a squad's first figure can choose for all. If not, it is like any other."""
    together = any(weapon.each or weapon.together > 1 for weapon in turn.specials)
    return together or any(table.each for table in turn.instead)


def _is_aimed(table: Roll) -> bool:
    return table.harms_foe or table.stuns or bool(table.takes)


def _is_optional(table: Roll) -> bool:
    return table.optional or bool(table.takes)


def _same_power(todo: tuple[Step, ...]) -> int:
    """How many steps are the first: Chomp has a table for each kind of foe, but bites just one."""
    first, count = todo[0], 1
    while first.do == todo[count].do == "offer" and _is_aimed(first.power):
        table = todo[count].power
        if (table.power, table.timing) != (first.power.power, first.power.timing):
            break
        count += 1
    return count


def _after_first(todo: tuple[Step, ...]) -> tuple[Step, ...]:
    return todo[_same_power(todo) :]


def _tables(turn: Turn, todo: tuple[Step, ...]) -> list[Step]:
    """The tables of the first step that can act on this pair's foe."""
    return [step for step in todo[: _same_power(todo)] if step.power in turn.fighter.effects]


def _most_ways(turn: Turn, step: Step) -> int:
    """At most how many different rolls a step can lead to."""
    if step.do == "attack":
        return len(step.power.dice)
    if step.do == "act":
        specials = sum(len(each.dice) + bool(each.with_normal) for each in turn.specials)
        return 1 + specials + len(turn.instead)
    return step.power.takes or 1
