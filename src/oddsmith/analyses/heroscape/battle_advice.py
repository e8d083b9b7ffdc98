"""The best play of an army battle in words: whom to activate, whom to attack, what to use."""

from collections import defaultdict
from itertools import permutations

from oddsmith.analyses.heroscape.rules_of_thumb import Advice, Case, Fact, life_left, rule_of_thumb
from oddsmith.games.heroscape.armies.battles import ArmyBattle
from oddsmith.games.heroscape.armies.pairs import Pairs
from oddsmith.games.heroscape.armies.turns import PASS

_MOST_EXCEPTIONS = 2  # Fewer than in a lone duel, as each one names cards in full.
# How often best play has some cards to pick from, and finds some of them best.
Picks = dict[tuple[frozenset[int], frozenset[int]], float]
# By the life left in each card: how often a power is on offer, and the cost to use or skip it.
Offers = dict[tuple[int, ...], list[tuple[float, dict[str, float]]]]


def advise_armies(battle: ArmyBattle) -> list[Advice]:
    """For each army: the card to activate, each card's target, and when to use each power."""
    activations: dict[int, Picks] = defaultdict(lambda: defaultdict(float))
    targets: dict[int, Picks] = defaultdict(lambda: defaultdict(float))
    offers: dict[tuple[int, str], Offers] = defaultdict(lambda: defaultdict(list))
    for player, stage, states, visits, costs in battle.game.choices():
        picked = {move: cost for move, cost in costs.items() if move != PASS}
        able = frozenset(move.card for move in picked)
        best = frozenset(move.card for move, cost in picked.items() if not cost)
        step = stage.todo[0] if stage and stage.todo else None
        if step and step.do in ("offer", "tend") and picked and PASS in costs:
            lives = tuple(sum(state.lives) if state else 0 for state in states)
            either = {"use": min(picked.values()), "skip": costs[PASS]}
            offers[player, step.power.power][lives].append((visits, either))
        elif len(able) > 1 and step:
            targets[stage.card][able, best] += visits
        elif len(able) > 1 and not stage:
            activations[player][able, best] += visits
    pairs = battle.pairs
    advice = [
        _preference(pairs, player, "keep activating", picks)
        for player, picks in activations.items()
    ]
    for card, picks in sorted(targets.items()):
        player, _ = pairs.place(card)
        verb = f"with {pairs.stacks[card].card.name}, keep attacking"
        advice.append(_preference(pairs, player, verb, picks))
    advice += [_when_to_use(pairs, player, power, met) for (player, power), met in offers.items()]
    return sorted(advice, key=lambda each: each.player)


def _preference(pairs: Pairs, player: int, verb: str, picks: Picks) -> Advice:
    """The order of cards whose first on offer is most often a best pick."""

    def agreement(order: tuple[int, ...]) -> float:
        return sum(n for (able, best), n in picks.items() if min(able, key=order.index) in best)

    order = max(permutations(sorted({card for able, _ in picks for card in able})), key=agreement)
    first, *others = (pairs.stacks[card].card.name for card in order)
    rest = ", and after that to ".join(others)
    words = f"{verb} {first} while you can; only then switch to {rest}"
    return Advice(player, words, agreement(order) / sum(picks.values()))


def _when_to_use(pairs: Pairs, player: int, power: str, offers: Offers) -> Advice:
    """Use a power or skip it, with exceptions by how much is left of each card."""
    facts: list[Fact] = []
    for number, (card, _) in enumerate(pairs.stacks):
        whose = "your" if number in pairs.cards[player] else "the foe's"
        facts.append(life_left(f"{whose} {card.name}", card))
    cases = [Case.of(dict(zip(facts, lives, strict=True)), met) for lives, met in offers.items()]
    words, share, _ = rule_of_thumb(cases, lambda verb: f"{verb} {power}", _MOST_EXCEPTIONS)
    return Advice(player, words, share)
