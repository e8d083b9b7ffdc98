"""The best play of a duel in words: a few rules of thumb, or every move."""

from collections.abc import Iterable, Sequence
from functools import partial

from oddsmith.analyses.heroscape.rules_of_thumb import (
    TIE,
    Advice,
    Case,
    Fact,
    life_left,
    rule_of_thumb,
)
from oddsmith.analyses.heroscape.wording import standing
from oddsmith.games.heroscape.duels import Duel
from oddsmith.games.heroscape.fighters import NORMAL, Fighter
from oddsmith.games.heroscape.steps import Moment
from oddsmith.games.heroscape.turns import HOLD, SKIP, USE
from oddsmith.report import Cell, Column, Table
from oddsmith.solver import Decision


def _question(moment: Moment) -> tuple[str, str]:
    """The kind of step that offers a choice, and its power."""
    step = moment.todo[0]
    return step.do, step.power.power.removesuffix(" Special Attack") if step.power else ""


def _facts(fighter: Fighter, moment: Moment) -> dict[Fact, int]:
    facts = {
        life_left("it", fighter.card): sum(moment.me.lives),
        life_left("the foe", fighter.enemy.card): sum(moment.foe.lives),
    }
    step = moment.todo[0]
    if step.do == "attack" and step.power.budget:
        facts[Fact("it", "dice", "left")] = step.left
    if step.do == "act":
        facts[Fact("it", "figures", "yet to act")] = step.actor
    return facts


def _phrase(question: tuple[str, str], option: str) -> str:
    do, power = question
    if do == "attack":
        return f"roll {option}"
    if do == "offer":
        return {USE: f"use {power}", SKIP: f"skip {power}"}[option]
    plain = {NORMAL: "attack normally", HOLD: "hold back"}
    return plain.get(option, f"use {option.removesuffix(' Special Attack')}")


def advise(duel: Duel, decisions: Iterable[Decision]) -> list[Advice]:
    """A rule for each kind of choice that each side meets under best play.

    Free turns have rules of their own, as other attacks are on offer from afar.
    """
    kinds: dict[tuple[int, bool, tuple[str, str]], dict[Moment, list[Decision]]] = {}
    for decision in decisions:
        kind = decision.player, decision.turns[0] == duel.free, _question(decision.state)
        kinds.setdefault(kind, {}).setdefault(decision.state, []).append(decision)
    advice = []
    for (player, free, question), moments in sorted(kinds.items(), key=lambda kind: kind[0][0]):
        cases = [
            Case.of(_facts(duel.fighters[player], moment), [(d.visits, d.costs) for d in met])
            for moment, met in moments.items()
        ]
        words, share, perfect = rule_of_thumb(cases, partial(_phrase, question))
        do, power = question
        if do == "attack":
            words = f"with {power}, {words}"
        if free:
            words = f"in free turns, {words}"
        advice.append(Advice(player, words, None if perfect else share))
    return advice


def moves_table(duel: Duel, decisions: Iterable[Decision], names: Sequence[str]) -> Table:
    """The best move at every choice that best play can meet."""
    rows: list[list[Cell]] = []
    for player, moment, turns, _, costs in sorted(decisions, key=_reading_order):
        fighter, question, step = duel.fighters[player], _question(moment), moment.todo[0]
        notes = [f"{step.left} dice left"] if step.do == "attack" and step.power.budget else []
        notes += [f"{step.actor} to act"] if step.do == "act" and step.actor > 1 else []
        notes += [f"d20 gave {row.roll}+" for row in moment.so_far.boosts]
        notes += ["charging"] * moment.me.charging
        notes += [f"{mark} marker" for mark in moment.me.marks + moment.foe.marks]
        rows.append(
            [
                names[player],
                standing(fighter.card, moment.me),
                standing(fighter.enemy.card, moment.foe),
                ", ".join(notes),
                turns,
                " or ".join(_phrase(question, name) for name, x in costs.items() if x <= TIE),
                sorted(costs.values())[1],
            ]
        )
    columns = [*map(Column, ["Side", "It has", "Foe has", "Also", "Turns left", "Best move"])]
    return Table(
        "Every best move",
        [*columns, Column("Next best loses", "number", 5)],
        rows,
        "Turns left lists who is still to move this round: A is the first card, B the second, and "
        "a small letter a free turn. The last column is the chance to win that the next best move "
        "gives up, where 0.01 is one win in 100.",
        TIE,
    )


def _reading_order(decision: Decision) -> tuple[int, ...]:
    me, foe, (step, *_), _ = decision.state
    return decision.player, -sum(me.lives), -sum(foe.lives), step.do == "attack", -step.left
