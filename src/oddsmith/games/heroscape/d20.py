"""Rolling a power's d20 table, and what each of its rows does to the two sides."""

from functools import lru_cache, partial
from typing import Any, NamedTuple

from oddsmith.core import Dist
from oddsmith.games.heroscape.cards.mechanics import Dice, Roll, Row, Save
from oddsmith.games.heroscape.dice import on_d20
from oddsmith.games.heroscape.fighters import Fighter, attack_count
from oddsmith.games.heroscape.sides import DOOMED, EVERY, SideState

NOTHING = Row()
SNARED = "Snared"  # One marker for each figure that attacks with a die less in its charge.
ANY_TIME: frozenset[str] = frozenset()


class Rolled(NamedTuple):
    """Both sides after a table's rolls, and the rows rolled that change the rest of the turn."""

    me: SideState
    foe: SideState
    rows: tuple[Row, ...] = ()
    target: int = 0
    stopped: bool = False


def then(result: Any, rule: Any) -> Any:
    """Apply a rule to a result, which may be certain or a `Dist`."""
    return result.map(rule) if isinstance(result, Dist) else rule(result)


@lru_cache(maxsize=1024)
def rows_of(table: Roll, bonus: int) -> Dist[Row] | Row:
    """The row that a d20 gives. A bonus is always taken, as higher rows favour the roller."""
    bonus = 0 if table.combat_die else bonus
    reached = (
        next((row for row in reversed(table.rows) if row.roll <= max(1, face + bonus)), NOTHING)
        for face in range(1, 21)
    )
    passing = 21 - table.first + bonus if table.first > 1 else 20  # Some need a first d20.
    rows = on_d20(passing, Dist(reached), NOTHING)
    return rows if len(rows.weights) > 1 else next(iter(rows.weights))


def unblockable(
    fighter: Fighter, side: SideState, figure: int, wounds: int
) -> Dist[SideState] | SideState:
    """A side after wounds that allow no defense roll, which only some saves can stop."""
    if not (wounds and -len(side.lives) <= figure < len(side.lives)):
        return side
    result: Any = side.hurt(figure, wounds)
    for save in fighter.acting(Save, ANY_TIME):
        if save.any_wound:
            result = on_d20(fighter.faces(save.roll), side, result)
    return result  # type: ignore[no-any-return]


@lru_cache(maxsize=256)  # Many results of one attack leave the sides alike.
def roll_table(
    fighter: Fighter, table: Roll, me: SideState, foe: SideState, target: int = 0, times: int = 1
) -> Dist[Rolled] | Rolled:
    """Roll a table as often as it calls for, starting on one of the enemy's figures."""
    if table.once_a_turn:
        if table.turn_marker in me.marks:
            return Rolled(me, foe, target=target)
        me = me.marked(table.turn_marker)
    times *= attack_count(table)
    if table.among:
        times = min(times, fighter.group(table.among, foe))
    if table.each:
        times *= min(fighter.card.figures, len(me.lives))

    def once(before: Rolled) -> Any:
        if before.stopped or not before.foe.lives:
            return before
        rolled = then(rows_of(table, fighter.d20), lambda row: _apply(fighter, table, row, before))
        return then(rolled, lambda after: _next_target(fighter, table, before, after))

    result: Any = Rolled(me, foe, target=target)
    for _ in range(times):
        result = then(result, once)
    return result  # type: ignore[no-any-return]


def _next_target(fighter: Fighter, table: Roll, before: Rolled, after: Rolled) -> Any:
    kills = len(before.foe.lives) - len(after.foe.lives)
    if table.timing == "wound":  # These rolls are for the wounded figure alone.
        return after._replace(stopped=kills > 0)
    after = after._replace(
        target=after.target + bool(table.among and not kills),
        stopped=table.while_killing and not kills,
    )
    return set_off(fighter, "kill", ANY_TIME, after, kills)


def set_off(fighter: Fighter, timing: str, occasion: frozenset[str], state: Any, count: int) -> Any:
    """Roll the tables that some kills, deaths or an approach set off; `state` has me and foe."""
    for table in _tables_due(fighter, timing, occasion, count):
        state = then(state, partial(_rolled_by_me, fighter, table))
    return state


def enemy_sets_off(
    fighter: Fighter, timing: str, occasion: frozenset[str], state: Any, count: int
) -> Any:
    """As `set_off`, for the tables of the fighter's enemy."""
    for table in _tables_due(fighter.enemy, timing, occasion, count):
        state = then(state, partial(_rolled_by_foe, fighter.enemy, table))
    return state


def _tables_due(fighter: Fighter, timing: str, occasion: frozenset[str], count: int) -> list[Roll]:
    """Each table as often as it is set off, though one for the `first_kill` only once."""
    if count <= 0:
        return []
    tables = fighter.tables(timing, occasion)
    return tables + [table for table in tables if not table.first_kill] * (count - 1)


def _rolled_by_me(fighter: Fighter, table: Roll, state: Any) -> Any:
    rolled = roll_table(fighter, table, state.me, state.foe)
    return then(rolled, lambda after: state._replace(me=after.me, foe=after.foe))


def _rolled_by_foe(enemy: Fighter, table: Roll, state: Any) -> Any:
    rolled = roll_table(enemy, table, state.foe, state.me)
    return then(rolled, lambda after: state._replace(me=after.foe, foe=after.me))


def _apply(fighter: Fighter, table: Roll, row: Row, before: Rolled) -> Any:
    """What one row does to both sides, and then any further roll that its wound earns."""
    if row is NOTHING:
        return before
    lasting = (row,) if row.boosts or row.stop or row.turn else ()
    me, foe = _own_side(fighter, table, row, before.me), before.foe
    after = before._replace(me=me, rows=before.rows + lasting)
    struck = _enemy_side(fighter, table, row, foe, before.target)

    def carry_on(now: SideState) -> Any:
        snared = row.snares and len(now.lives) == len(foe.lives)
        result = after._replace(foe=now.marked(SNARED) if snared else now)
        doomed = DOOMED in now.marks
        if not (row.again and (now != foe or doomed) and len(now.lives) == len(foe.lives)):
            return result
        rows = rows_of(table, fighter.d20)
        if doomed:  # More wounds change nothing, so only the row that ends the rolling counts.
            rows = Dist([rows]) if isinstance(rows, Row) else rows
            rows = Dist({row: n for row, n in rows.weights.items() if not row.again} or [NOTHING])
        return then(rows, lambda row: _apply(fighter, table, row, result))

    return then(struck, carry_on)


def _own_side(fighter: Fighter, table: Roll, row: Row, me: SideState) -> SideState:
    if row.defects or not me.lives:
        return me._replace(lives=())
    if row.heal:
        healed = -1 if table.first_kill else 0  # The killer, or else the most wounded figure.
        me = me.healed(healed, min(row.heal, fighter.card.life - me.lives[healed]))
    if row.revive:
        me = fighter.revived(me)
    if row.marker and me.marks.count(table.power) < _marker_limit(fighter, table.power):
        me = me.marked(table.power)
    if row.veil and row.veil not in me.marks:
        me = me.marked(row.veil)
    if row.hurt:
        me = me.hurt(-1, row.hurt)
    return me.destroyed(0) if row.sacrifice and me.lives else me


def _marker_limit(fighter: Fighter, power: str) -> int:
    """Markers past the most that the power counts would only multiply the states."""
    counters = [effect for effect in fighter.effects if isinstance(effect, Dice)]
    return max((each.most for each in counters if (each.marker or each.power) == power), default=1)


def _enemy_side(fighter: Fighter, table: Roll, row: Row, foe: SideState, target: int) -> Any:
    if row.captures:
        return foe._replace(lives=())
    if row.stuns and table.round_marker not in foe.marks:
        foe = foe.marked(table.round_marker)
    result: Any = foe
    if row.discards and (hidden := fighter.enemy.orders.hidden(foe.marks)):
        result = Dist(map(foe.marked, hidden))

    def strike(figure: int, wounds: int, destroys: bool) -> Any:
        def rule(now: SideState) -> Any:
            if destroys and figure < len(now.lives):
                return now.destroyed(figure)
            return unblockable(fighter.enemy, now, figure, wounds)

        return rule

    # From the back, so that a figure's death does not renumber those still to be struck.
    if row.splash:  # A `target` of EVERY has already fallen.
        result = then(result, strike(target + 1 if target < EVERY else 0, row.splash, False))
    if row.wounds or row.destroys:
        caught = fighter.group(table.blast, foe) if table.blast else 1
        for figure in reversed(range(target, target + caught)):
            result = then(result, strike(figure, row.wounds, row.destroys))
    return result
