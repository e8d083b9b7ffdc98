"""The rule options that the Risk commands share, and those rules in words."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, Literal, TypeVar

from oddsmith.analyses.catalog import Count, Positive
from oddsmith.errors import BadArgument
from oddsmith.games.risk import Rules, Side, War
from oddsmith.report import counted

Result = TypeVar("Result")


def taking(
    name: str, build: Callable[..., Any]
) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Ask for the options of `build`, with their help, in place of the argument that it builds."""
    options = inspect.signature(build).parameters

    def splice(function: Callable[..., Result]) -> Callable[..., Result]:
        @wraps(function)
        def call(*args: Any, **kwargs: Any) -> Result:
            given = {option: kwargs.pop(option) for option in options if option in kwargs}
            return function(*args, **kwargs, **{name: build(**given)})

        signature = inspect.signature(function)
        own = [each for each in signature.parameters.values() if each.name != name]
        signature = signature.replace(parameters=[*own, *options.values()])
        call.__dict__["__signature__"] = signature
        call.__annotations__ = {key: each.annotation for key, each in signature.parameters.items()}
        helps = (inspect.getdoc(build) or "").partition("Args:")[2]
        call.__doc__ = (inspect.getdoc(function) or "") + helps
        return call

    return splice


def read_dice(
    *,
    ties: Literal["defender", "attacker"] = "defender",
    sides: Positive = 6,
    attack_sides: Positive | None = None,
    defense_sides: Positive | None = None,
    attack_bonus: int = 0,
    defense_bonus: int = 0,
    attack_top_bonus: int = 0,
    defense_top_bonus: int = 0,
) -> Callable[[int, int], Rules]:
    """The rules for any numbers of attack and defense dice.

    Args:
        ties: Who wins a tied pair.
        sides: The sides of every die.
        attack_sides: The sides of the attacker's dice, if they differ.
        defense_sides: The sides of the defender's dice, if they differ.
        attack_bonus: Added to each of the attacker's dice.
        defense_bonus: Added to each of the defender's dice.
        attack_top_bonus: Added to the attacker's highest die, as for a leader.
        defense_top_bonus: Added to the defender's highest die, as for a bunker.
    """
    if attack_sides and defense_sides and sides not in (6, attack_sides, defense_sides):
        raise BadArgument(
            "sides", "`sides` changes nothing beside both `attack_sides` and `defense_sides`."
        )
    attack = attack_sides or sides, attack_bonus, attack_top_bonus
    defense = defense_sides or sides, defense_bonus, defense_top_bonus
    return lambda ours, theirs: Rules(
        Side(ours, *attack), Side(theirs, *defense), ties == "attacker"
    )


@taking("dice", read_dice)
def read_war(
    *,
    stop_at: Count = 0,
    rounds: Positive | None = None,
    capital: bool = False,
    defender: Literal["most", "best"] = "most",
    attack_dice: Positive = 3,
    defense_dice: Positive | None = None,
    dice: Callable[[int, int], Rules],
) -> War:
    """The rules of whole battles.

    Args:
        stop_at: The attacker breaks off when down to this many fighting armies, or fewer.
        rounds: The attacker breaks off after this many rolls.
        capital: The defender rolls up to three dice.
        defender: Whether the defender rolls the most dice, or sees the attack and picks the best.
        attack_dice: The most dice that the attacker rolls.
        defense_dice: The most dice that the defender rolls, if not two.
    """
    if capital and defense_dice not in (None, 3):
        raise BadArgument(
            "defense_dice",
            "A capital has three defense dice. Leave out `capital` or `defense_dice`.",
        )
    if defense_dice is None:
        defense_dice = 3 if capital else 2
    rules = dice(attack_dice, defense_dice)
    return War(rules, stop_at=stop_at, rounds=rounds, best_defender=defender == "best")


def armies(count: int) -> str:
    """A number of armies, in words."""
    return counted(count, "army", "armies")


def dice_in_words(rules: Rules, verb: str = "rolls") -> list[str]:
    """The assumptions that one roll rests on."""

    def side(dice: Side) -> str:
        words = f"{verb} {dice.dice}d{dice.sides}"
        words += f" with {dice.bonus:+} on each" if dice.bonus else ""
        joint = "and" if dice.bonus else "with"
        return words + (f" {joint} {dice.top_bonus:+} on the highest" if dice.top_bonus else "")

    bonuses = [(dice.bonus, dice.top_bonus) for dice in (rules.attack, rules.defense)]
    cancel = bonuses[0] == bonuses[1] != (0, 0)
    return [
        f"The attacker {side(rules.attack)}; the defender {side(rules.defense)}.",
        "Dice pair off from the highest, and each pair costs its loser one army. "
        f"Ties go to the {'attacker' if rules.ties_to_attacker else 'defender'}.",
        *(["Both sides have the same bonus, so it changes no result."] if cancel else []),
    ]


def check_attack(war: War, attackers: int) -> None:
    """Refuse an attack that would break off before its first roll."""
    if attackers <= war.stop_at:
        raise BadArgument(
            "stop_at",
            f"An attack with {armies(attackers)} would stop before its first roll. "
            f"Make `stop_at` less than {attackers:,}, or attack with more.",
        )


def _idle_rules(war: War, attackers: int | None, defenders: int) -> Iterator[str]:
    """Why a rule that was asked for makes no difference to battles of up to this size."""
    attack, defense, usual = war.rules.attack.dice, war.rules.defense.dice, Rules()
    if attackers and attack != usual.attack.dice and attackers <= min(attack, usual.attack.dice):
        yield f"The attacker's limit on dice changes nothing with only {armies(attackers)}."
    if defense != usual.defense.dice and defenders <= min(defense, usual.defense.dice):
        yield f"The defender's limit on dice changes nothing with only {armies(defenders)}."
    if war.best_defender and min(defense, defenders) == 1:
        yield "The defender has only one die to roll, so choosing the best changes nothing."
    if attackers and war.rounds and war.rounds >= attackers - war.stop_at + defenders - 1:
        yield "No battle here can last longer than the limit on rolls, so it changes nothing."


def war_in_words(war: War, attackers: int | None, defenders: int) -> list[str]:
    """The assumptions that battles of up to this size rest on."""
    home = "Attackers are the armies that fight. One more must stay at home"
    stops = [f"when down to {armies(war.stop_at)} or fewer"] if war.stop_at else []
    stops += [f"after {counted(war.rounds, 'roll')}"] if war.rounds else []
    return [
        f"{home}, so this takes {attackers + 1:,} on the territory." if attackers else f"{home}.",
        *dice_in_words(war.rules, "rolls up to"),
        "The defender sees each attack, then rolls the number of dice most likely to hold."
        if war.best_defender
        else "Both sides roll as many dice as they can.",
        f"The attacker breaks off {', or '.join(stops)}."
        if stops
        else "The attacker fights to the last army.",
        *_idle_rules(war, attackers, defenders),
    ]
