"""When Stinger Drain pays: against one foe, or across the roster."""

from concurrent.futures import Executor
from dataclasses import replace
from fractions import Fraction
from typing import Annotated, NamedTuple

from oddsmith.analyses.catalog import Positive, PythonOnly, analysis
from oddsmith.analyses.heroscape import wording
from oddsmith.analyses.heroscape.advice import advise
from oddsmith.analyses.heroscape.arguments import (
    Allies,
    CardFile,
    CardName,
    Position,
    distance_between,
    left_out,
    make_side,
)
from oddsmith.analyses.heroscape.wording import ORDERS, STANDING
from oddsmith.analyses.workers import on_every_core
from oddsmith.core import run_all
from oddsmith.errors import BadArgument, TooLarge
from oddsmith.games.heroscape import NotModelled, Roster, Side, Stack
from oddsmith.games.heroscape.cards.mechanics import Attacks, Dice, Roll
from oddsmith.games.heroscape.cards.official import official_powers
from oddsmith.games.heroscape.cards.roster import Era
from oddsmith.games.heroscape.duels import Duel, Order
from oddsmith.games.heroscape.fighters import attack_count
from oddsmith.games.heroscape.matchups import about
from oddsmith.games.heroscape.positions import effects_against
from oddsmith.games.heroscape.standoffs import Stalemate
from oddsmith.numbers import error_of
from oddsmith.report import (
    Cell,
    Chart,
    Column,
    Report,
    Table,
    and_list,
    counted,
    how_often,
    percent,
)

DRAIN = "Stinger Drain"
USUAL_FOE = "Major Q9"
_USUAL_POSITION = "at range if both have a range above 1, or else adjacent"
# The fans name these as worth draining against, whatever their defense.
DEADLY = ("Braxas", "Zelrig", "Nilfheim", "Cyprien Esenwein")


class _Setting(NamedTuple):
    name: str
    key: str
    height: bool
    su_bak_na: bool


SETTINGS = [
    _Setting("Level", "level", False, False),
    _Setting("On height", "height", True, False),
    _Setting("Level, Su-Bak-Na", "level_su_bak_na", False, True),
    _Setting("On height, Su-Bak-Na", "height_su_bak_na", True, True),
]


class _Question(NamedTuple):
    stingers: Side
    foe: Side
    distance: int
    order: Order
    in_words: bool


class _Answer(NamedTuple):
    never: Fraction
    always: Fraction
    best: Fraction
    words: str

    @property
    def pays(self) -> bool:
        """Whether always draining is proven to beat never draining."""
        return self.always - self.never > error_of(self.always) + error_of(self.never)


def _answer(question: _Question) -> _Answer:
    stingers, foe, distance, order, in_words = question
    card, copies = stingers.stack
    forced = [
        power._replace(
            effects=[
                replace(e, optional=False) if isinstance(e, Roll) else e for e in power.effects
            ]
        )
        if power.name == DRAIN
        else power
        for power in card.powers
    ]
    never, always, best = (
        Duel(side, foe, distance=distance, order=order)
        for side in (
            stingers._replace(without=stingers.without | {DRAIN}),
            stingers._replace(stack=Stack(replace(card, powers=forced), copies)),
            stingers,
        )
    )
    # The drain changes nothing in the foe's turns, so they are worked out only once.
    never.plays["B"] = always.plays["B"] = best.plays["B"]
    own = best.decisions(player=0) if in_words else ()
    words = "; ".join(advice.words for advice in advise(best, own))
    return _Answer(never.chance(0), always.chance(0), best.chance(0), words)


def _answer_if_any(question: _Question) -> _Answer | None:
    try:
        return _answer(question)
    except (NotModelled, Stalemate, TooLarge):
        return None


def _fans_say(question: _Question, setting: _Setting) -> bool:
    """The fans' rule of thumb: drain only against a sturdy hero who kills quickly."""
    card = question.foe.stack.card
    effects = list(effects_against(question.foe, question.stingers))
    auras = sum(e.defense for e in effects if isinstance(e, Dice) and e.helps is not None)
    defense = card.defense + auras
    multi_attacking = any(
        attack_count(e) > 1 or getattr(e, "again", None) or getattr(e, "budget", None)
        for e in effects
        if isinstance(e, Attacks) or (isinstance(e, Roll) and e.timing == "instead")
    )
    if card.kind != "hero" or card.life == 1:
        return False
    if setting.height and not setting.su_bak_na:
        return bool(auras) and card.name in ("Major Q9", "Captain America")
    if setting.su_bak_na and not setting.height:
        return card.name in DEADLY or (multi_attacking and defense >= 3)
    too_slow = card.name == "Laglor" and not setting.su_bak_na
    return card.name in DEADLY or (multi_attacking and defense >= 5 and not too_slow)


@analysis("heroscape drain", foe="Nilfheim")
def drain(
    foe: CardName = USUAL_FOE,
    *,
    stingers: Positive | None = None,
    foe_aura: Allies = None,
    position: Position | None = None,
    order: Order = "initiative",
    without: list[str] | None = None,
    roster: bool = False,
    era: Era | None = None,
    repriced: bool = False,
    cards: CardFile = None,
    executor: Annotated[Executor | None, PythonOnly()] = None,
) -> Report:
    """When Stinger Drain pays: never, always and at best, with and without height and Su-Bak-Na.

    Args:
        foe: The card that the Marro Stingers fight.
        stingers: Cards of Marro Stingers; by default, about the foe's points.
        foe_aura: Cards whose auras help the foe, such as Raelin.
        position: Adjacent or at range. By default, at range if the foe has a range above 1.
        order: Roll initiative each round, or alternate with the Stingers starting.
        without: Powers to leave out; "unmodelled" is all that are not modelled.
        roster: Test the fans' rule of thumb against every card, in place of one foe. This
            takes minutes.
        era: The foes when `roster` is on; by default, your own if you give any, or else all.
        repriced: Use the publisher's later points.
        cards: Your own cards, as CSV or TOML.
        executor: Any `concurrent.futures.Executor` to run the duels on.

    >>> chances = drain("Crixus").figures
    >>> chances["height_never"] > chances["height_always"]
    True
    """
    library = Roster(cards, repriced)
    marro, hivelord = library.card("Marro Stingers"), library.card("Su-Bak-Na")
    own_drain = next((power for power in marro.powers if power.name == DRAIN), None)
    if own_drain is None:
        raise BadArgument(
            "cards",
            f"The Marro Stingers in your card file have no {DRAIN}. Add it to their powers.",
        )
    foes = [about(marro.points, c) for c in library.of_era(era)] if roster else [library.stack(foe)]
    omitted = left_out(without, [marro, *(stack.card for stack in foes)])
    if DRAIN in omitted and not any(stack.card.has([DRAIN]) for stack in foes):
        raise BadArgument("without", f"{DRAIN} is what this question tests, so it must stay in.")
    allies = [library.ally(name) for name in foe_aura or ()]
    questions = []
    for stack in foes:
        if roster:
            friends = [ally for ally in allies if ally is not stack.card]
            enemy = Side(stack, allies=friends, without=frozenset(omitted))
        else:
            enemy = make_side(library, stack, allies=foe_aura, without=omitted)
        swarm = Stack(marro, stingers) if stingers else about(stack.points, marro)
        for setting in SETTINGS:
            side = Side(swarm, int(setting.height), [hivelord] * setting.su_bak_na)
            side = side._replace(without=frozenset(omitted) - {DRAIN})
            spaces = distance_between(side, enemy, position, None)
            questions.append(_Question(side, enemy, spaces, order, not roster))
    helped = any(marro.has(aura.helps or ()) for aura in hivelord.auras)
    assumptions = [
        "The drain is rolled once a turn: 1-4 loses a Stinger and the turn's attacks, and 10 or "
        "more adds an attack die."
        if own_drain == official_powers()[DRAIN]
        else f"{DRAIN} is as your card file defines it.",
        "Su-Bak-Na has no aura that helps these Stingers, so he changes nothing."
        if not helped
        else "Su-Bak-Na lends the aura that your card file gives him, and does nothing else."
        if hivelord in library.own
        else "Su-Bak-Na adds 1 to that roll, and does nothing else.",
        "The foe plays its best in every case. On height, it is the Stingers who stand higher.",
        ORDERS[order],
        STANDING,
        wording.pricing(repriced),
        *wording.omissions([side for question in questions for side in question[:2]]),
        *wording.file_notes(library),
    ]
    if roster:
        answers = on_every_core(_answer_if_any, questions, "Duelling", executor)
        count = f"{counted(stingers, 'card')} of" if stingers else "about its own points in"
        where = {"adjacent": "adjacent", "range": "at range", None: _USUAL_POSITION}[position]
        setting_notes = [
            f"Each foe meets {count} Stingers; a common foe is stacked to about the points of one "
            f"card of them. The two sides are {where}.",
            *(f"Every foe that it can help has {ally.name}'s aura." for ally in allies),
            *wording.which_cards(None, era),
            *wording.unused("`roster` plays every card", foe=foe != USUAL_FOE),
        ]
        report = _survey(questions, answers, setting_notes + assumptions)
    else:
        assumptions += wording.unused("`roster` is off", era=era)
        report = _one_foe(questions, run_all(_answer, questions, executor, "Duelling"), assumptions)
    return replace(report, warnings=wording.file_warnings(library))


def _one_foe(questions: list[_Question], answers: list[_Answer], assumptions: list[str]) -> Report:
    stingers, foe, distance, *_ = questions[0]
    level = answers[0]
    columns = [Column("Setting"), *(Column(name, "chance") for name in ("Never", "Always", "Best"))]
    rows: list[list[Cell]] = [[s.name, *a[:3]] for s, a in zip(SETTINGS, answers, strict=True)]
    verdicts: list[list[Cell]] = [
        [
            setting.name,
            "always" if answer.pays else "never",
            "always" if _fans_say(question, setting) else "never",
            f"{answer.words[:1].upper()}{answer.words[1:]}."
            if answer.words
            else "No choice arises.",
        ]
        for setting, question, answer in zip(SETTINGS, questions, answers, strict=True)
    ]
    chances = Table("The Stingers' chance to win", columns, rows)
    return Report(
        f"Heroscape: Stinger Drain against {foe.stack}",
        f"On level ground, {stingers.stack} beat {foe.stack} {how_often(level.never)} "
        f"if they never drain, {percent(level.always)} if they always do, and "
        f"{percent(level.best)} if they choose best each turn.",
        [
            f"Position: {wording.apart(distance)}.",
            *assumptions,
            *wording.circumstances(foe, str(foe.stack)),
        ],
        [
            chances,
            Table(
                "When to drain",
                [*map(Column, ["Setting", "Better habit", "Fans say", "Best play, roughly"])],
                verdicts,
            ),
            Chart("bars", chances, "Chance to win"),
        ],
        {
            f"{setting.key}_{policy}": chance
            for setting, answer in zip(SETTINGS, answers, strict=True)
            for policy, chance in zip(("never", "always", "best"), answer[:3], strict=True)
        },
    )


def _survey(
    questions: list[_Question], answers: list[_Answer | None], assumptions: list[str]
) -> Report:
    size = len(SETTINGS)
    foes = {
        str(questions[start].foe.stack): list(
            zip(questions[start : start + size], found, strict=True)
        )
        for start in range(0, len(questions), size)
        if len(found := [answer for answer in answers[start : start + size] if answer]) == size
    }
    if not foes:
        raise BadArgument(
            "without", "No duel against these cards has an answer. Set `without` to unmodelled."
        )
    summary: list[list[Cell]] = []
    right = 0
    for index, setting in enumerate(SETTINGS):
        cases = [(_fans_say(q, setting), a) for q, a in (row[index] for row in foes.values())]
        right += (agreed := sum(says == answer.pays for says, answer in cases))
        summary.append(
            [
                setting.name,
                sum(answer.pays for _, answer in cases),
                sum(says for says, _ in cases),
                sum(says and answer.pays for says, answer in cases),
                Fraction(agreed, len(cases)),
                sum(a.best - (a.always if says else a.never) for says, a in cases) / len(cases),
            ]
        )
    gains: list[list[Cell]] = [
        [name, *(100 * (answer.always - answer.never) for _, answer in row)]
        for name, row in sorted(
            foes.items(), key=lambda foe: foe[1][0][1].never - foe[1][0][1].always
        )
    ]
    share = Fraction(right, size * len(foes))
    paying = sum(answer.pays for row in foes.values() for _, answer in row)
    abstain = 1 - Fraction(paying, size * len(foes))
    if unanswered := [str(q.foe.stack) for q in questions[::size] if str(q.foe.stack) not in foes]:
        assumptions.append(
            "Not played, as a power is not modelled, the duel cannot end or it is past a limit: "
            f"{and_list(unanswered, 20)}."
        )
    counts = ["Always beats never", "The rule says drain", "Both"]
    return Report(
        "Heroscape: Stinger Drain across the roster",
        f"Against {counted(len(foes), 'foe')} in four settings, the fans' rule of thumb picks "
        f"the better of always and never draining {how_often(share, 0)}; simply never "
        f"draining is right {how_often(abstain, 0)}.",
        assumptions,
        [
            Table(
                "The rule of thumb",
                [
                    Column("Setting"),
                    *wording.number_columns(*counts),
                    Column("Rule is right", "chance", 0),
                    Column("Mean loss to best play", "chance"),
                ],
                summary,
            ),
            Table(
                "What always draining adds to the chance to win, in percentage points",
                [Column("Foe"), *(Column(setting.name, "number", 2) for setting in SETTINGS)],
                gains,
            ),
        ],
        {"foes": len(foes), "rule_is_right": share, "never_is_right": abstain},
    )
