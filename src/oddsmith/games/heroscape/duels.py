"""A whole duel: who moves when, and when it is over. `Turn` has the rules of a turn."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cache, lru_cache, partial
from typing import Any, Literal, NamedTuple, TypeAlias

from oddsmith.budget import require
from oddsmith.core import Dist
from oddsmith.errors import BadArgument, OddsError, TooLarge
from oddsmith.games.heroscape.attack_dice import TurnState
from oddsmith.games.heroscape.cards.mechanics import Roll
from oddsmith.games.heroscape.dice import wins_initiative
from oddsmith.games.heroscape.fighters import face_off
from oddsmith.games.heroscape.positions import ranges, usual_distance
from oddsmith.games.heroscape.reserves import Reserves
from oddsmith.games.heroscape.sides import Side, SideState
from oddsmith.games.heroscape.standoffs import Stalemate, needless_risks, refuse_standoff
from oddsmith.games.heroscape.steps import Moment, Step
from oddsmith.games.heroscape.turns import Turn
from oddsmith.solver import Choice, Decision, End, Endless, Midturn, Rounds

Order: TypeAlias = Literal["initiative", "alternate"]
Position: TypeAlias = tuple[SideState, SideState]  # Both sides between turns.
# A turn of the first card is "A", and one of the second "B". A small letter is a free turn.
MOVER = {"A": 0, "a": 0, "B": 1, "b": 1}
MOST_FREE_TURNS = 100
_STATES_A_SECOND = 20_000  # At best.
_DRAW = Fraction(1, 2)


class Ending(NamedTuple):
    """The figures and the life that each side has left."""

    figures: tuple[int, int]
    life: tuple[int, int]

    @property
    def winner(self) -> int | None:
        """0 or 1; None if both sides fell together."""
        first, second = map(bool, self.figures)
        return None if first == second else int(second)


class Duel:
    """Two sides fight to the end, each making the choices that give it the best chance.

    >>> from oddsmith.games.heroscape import Roster
    >>> q9, krav = (Side(Roster().stack(name)) for name in ("Q9", "Krav Maga"))
    >>> round(float(Duel(q9, krav).chance(0)), 4)
    0.9291
    """

    def __init__(
        self,
        first: Side,
        second: Side,
        *,
        distance: int | None = None,
        order: Order = "initiative",
        free_turns: int = 0,
        caught: int = 2,
        may_hold: bool = False,
    ) -> None:
        self.sides, self.order, self.free_turns = (first, second), order, free_turns
        self.distance = distance or usual_distance(first, second)
        self.fighters = face_off(first, second, self.distance, caught)
        self.forgone = [needless_risks(fighter) for fighter in self.fighters]
        for fighter, risks in zip(self.fighters, self.forgone, strict=True):
            fighter.forgo(risks)
        self.turns = {
            "A": Turn(self.fighters[0], may_hold),
            "B": Turn(self.fighters[1], may_hold),
        }
        self.free = self._free_turns(caught, may_hold) if free_turns else ""
        for turn in self.turns.values():
            turn.fighter.refuse_unmodelled("turn", "attack", "defense")
            turn.fighter.enemy.refuse_unmodelled("defense")
        refuse_standoff(self.fighters, may_hold)
        self.renewed = {
            effect.round_marker
            for turn in self.turns.values()
            for effect in turn.fighter.effects
            if isinstance(effect, Roll) and effect.round_marker
        }
        lives = [side.stack.figures * side.stack.card.life for side in self.sides]
        states = lives[0] * lives[1] * 12  # Two orders of six turns.
        require("states", states, "This duel")
        require("seconds", states // _STATES_A_SECOND, "This duel")
        self.plays = {letter: Reserves(turn) for letter, turn in self.turns.items()}
        self.game = Rounds(
            self.play,
            (self.fighters[0].start, self.fighters[1].start),
            self._order(),
            opening=self.free * free_turns,
            renew=self._renew if self.renewed else None,
            scores=(0, 1),
        )

    def _free_turns(self, caught: int, may_hold: bool) -> str:
        """Set up the turns that one side takes from afar, while the other closes in."""
        first, second = self.sides
        if self.free_turns > MOST_FREE_TURNS:
            raise TooLarge(
                f"Closing in takes a few turns. Give at most {MOST_FREE_TURNS} free ones."
            )
        if first.closing == second.closing:
            raise BadArgument(
                "closing", "Free turns need one side to be closing in. Say which with `closing`."
            )
        shooter, closer = (second, first) if first.closing else (first, second)
        if not (reaches := ranges(shooter, closer)):
            raise OddsError(
                f"{shooter.stack} cannot use free turns: it has nothing that reaches "
                f"{closer.stack} at range."
            )
        afar = face_off(first, second, max(self.distance, min(reaches)), caught)
        letter = "b" if first.closing else "a"
        self.turns[letter] = Turn(afar[MOVER[letter]], may_hold)
        return letter

    def _order(self) -> Dist[str] | str:
        """Three turns a side, starting with the winner of the initiative."""
        if self.order == "alternate":
            return "ABABAB" if self.renewed else "AB"
        edge = self.fighters[0].initiative - self.fighters[1].initiative
        return wins_initiative(edge).map(lambda first: "ABABAB" if first else "BABABA")

    def _renew(self, position: Position) -> Position:
        """As a round begins, the markers that last a round come off."""
        return position[0].unmarked(self.renewed), position[1].unmarked(self.renewed)

    def play(self, letter: str, state: Position | Midturn) -> Any:
        """One side's turn, as far as its next choice."""
        result = self.plays[letter].play(self._moment(letter, state), partial(self._after, letter))
        return Choice(result, MOVER[letter]) if isinstance(result, dict) else result

    def _moment(self, letter: str, state: Position | Midturn) -> Moment:
        if isinstance(state, Midturn):
            return state.state  # type: ignore[no-any-return]
        return self.turns[letter].begin(state[MOVER[letter]], state[1 - MOVER[letter]])

    def _after(
        self, letter: str, me: SideState, foe: SideState, todo: tuple[Step, ...], so_far: TurnState
    ) -> Position | Midturn | End:
        """The turn goes on; or it is over, and so is the duel if a side has no figure left."""
        if todo:
            return Midturn(Moment(me, foe, todo, so_far))
        yet_to_charge = me.charging and self.turns[letter].is_stunned(me)
        if me.marks:
            me = me.unmarked(self.turns[letter].fighter.orders.past(me.marks, len(foe.lives)))
        me, foe = _at_rest(me, yet_to_charge), _at_rest(foe, foe.charging)
        position = (foe, me) if MOVER[letter] else (me, foe)
        return position if me.lives and foe.lives else _end(*position)

    @contextmanager
    def _or_stalemate(self) -> Iterator[None]:
        try:
            yield
        except Endless:
            first, second = (side.stack for side in self.sides)
            holds = self.turns["A"].may_hold
            fix = "without `hold_back`" if holds else "another distance or height"
            raise Stalemate(
                "hold_back" if holds else "distance",
                f"{first} against {second} can go on for ever in this position: at some point "
                f"neither side can, or will, finish the other. Try {fix}.",
            ) from None

    @property
    def score(self) -> Fraction:
        """The first side's chance, with a draw as half a win."""
        with self._or_stalemate():
            return self.game.value

    def chance(self, winner: int | None) -> Fraction:
        """The chance that side 0 or 1 wins, or with None, of a draw."""
        score, winners = self.score, {ending.winner for ending in self.game.ends}
        if winner not in winners or len(winners) == 1:  # Certain, whatever the solver rounds.
            return Fraction(winner in winners)
        if None in winners:
            return self.endings.map(lambda ending: ending.winner == winner)[True]
        if self.sides[0] == self.sides[1] and self.order == "initiative":  # Exact, by symmetry.
            return Fraction(1, 2)
        return 1 - score if winner else score

    @property
    def endings(self) -> Dist[Ending]:
        """What each side has left at the end, under best play."""
        with self._or_stalemate():
            return self.game.outcomes

    @property
    def mean_turns(self) -> Fraction:
        """The mean number of turns, of both sides together; a turn that a power adds is not one."""
        with self._or_stalemate():
            return self.game.mean_turns

    def decisions(self, player: int | None = None) -> Iterator[Decision]:
        """Every choice that best play meets, with the `Moment` of the choice as its state."""

        @cache
        def question(letter: str, state: Position | Midturn) -> Moment:
            return self.turns[letter].question(self._moment(letter, state))

        with self._or_stalemate():
            for each in self.game.decisions(player):
                yield each._replace(state=question(each.turns[0], each.state))


@lru_cache(maxsize=4096)
def _at_rest(side: SideState, charging: bool) -> SideState:
    return SideState(tuple(sorted(side.lives)), side.marks, charging)


@lru_cache(maxsize=4096)
def _end(first: SideState, second: SideState) -> End:
    ending = Ending((len(first.lives), len(second.lives)), (sum(first.lives), sum(second.lives)))
    return End(ending, score=_DRAW if ending.winner is None else 1 - ending.winner)
