"""A question that is far too large is refused before the work starts, and the refusal says why."""

import pytest

from oddsmith.analyses.catalog import find
from oddsmith.errors import BadArgument, TooLarge

BANNER = {"chances": "1%", "featured": "50%"}
TURN = {"bonus": 7, "armor": 16, "damage": "d6"}
VOLLEY = {"attacks": "10", "hit": 3, "wound": 4, "models": 1000, "wounds": 1000}
PAIRS = " and ".join(f"(k{n} or k{n + 1})" for n in range(0, 300, 2))


@pytest.mark.parametrize(
    ("command", "arguments", "field"),
    [
        ("tries", BANNER | {"chances": "1e-300"}, "chances"),
        ("tries", {"chances": "0", "every": 10, "boost": "1e-300"}, "boost"),
        ("tries", {"chances": "1%", "then": "1e-300 featured=50%"}, "then"),
        ("tries", BANNER | {"within": 10**12, "got": 10**10}, "got"),
        ("tries", BANNER | {"hits": 500, "max_losses": 20}, "hits"),
        ("tries", BANNER | {"confidence": [f"{n}%" for n in range(99)]}, "confidence"),
        ("tries", {"chances": "1%", "then": "2%", "confidence": "0." + "9" * 30}, "confidence"),
        ("d20", TURN | {"damage": "1000d1000"}, "damage"),
        ("d20", TURN | {"once": "+".join(["d100"] * 3000)}, "once"),
        ("d20", TURN | {"trade": "5 for 5000d1000"}, "trade"),
        ("d20", TURN | {"versus": "damage 5000d1000"}, "versus"),
        ("d20", TURN | {"bonus_dice": "1000d100"}, "bonus_dice"),
        ("volley", VOLLEY | {"attacks": "1000d1000"}, "attacks"),
        ("volley", VOLLEY | {"extra_hits": "5000d1000"}, "extra_hits"),
    ],
)
def test_an_absurd_value_is_blamed(command, arguments, field):
    with pytest.raises(BadArgument) as caught:
        find(command).function(**arguments)
    assert caught.value.parameter == field


@pytest.mark.parametrize(
    ("command", "arguments", "work"),
    [
        ("tries", BANNER | {"chances": "1e-9", "hits": 500, "pity": 9000}, "so many hits"),
        ("d20", TURN | {"attacks": 20, "trade": "5 for 1000d6"}, "This turn"),
        ("volley", VOLLEY | {"attacks": "200", "damage": "20", "ignore": 4}, "This volley"),
        (
            "draw",
            {"cards": "a=900, b=900", "deck": 9000, "mulligans": 3, "turn": 2000},
            "mulligans",
        ),
        ("draw", {"cards": [f"k{n}=4" for n in range(300)], "want": PAIRS}, "Wanting 300"),
        ("draw", {"cards": "a=9", "deck": 10**9, "want": "a=5", "confidence": "9%"}, "each number"),
    ],
)
def test_absurd_work_is_foreseen(command, arguments, work):
    with pytest.raises(TooLarge, match=work):
        find(command).function(**arguments)
