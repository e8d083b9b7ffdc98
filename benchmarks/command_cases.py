"""Everyday questions for the commands, each also made ten times as large in each direction."""

from typing import Any, NamedTuple


class Family(NamedTuple):
    """A command's `usual` arguments, and by name the changes that make them ten times as large."""

    command: str
    usual: dict[str, Any]
    larger: dict[str, dict[str, Any]]


_SOFT_PITY = {"chances": ["0.6%"], "soft_pity": 74, "step": "6%", "pity": 90}
_LONG_PITY = {"chances": ["0.06%"], "soft_pity": 740, "step": "0.6%", "pity": 900}
_DECK = "22 Forest\n4 Elf\n" + "".join(f"2 Card {letter}\n" for letter in "ABCDEFGHIJKLMNOPQ")
_CUBE = "220 Forest\n40 Elf\n" + "".join(f"2 Card {number}\n" for number in range(170))

FAMILIES = {
    "banner with pity": Family(
        "tries",
        _SOFT_PITY | {"featured": "50%", "hits": 3, "within": 300},
        {"copies": {"hits": 30, "within": 3000}, "pity": _LONG_PITY | {"within": 3000}},
    ),
    "banner without pity": Family(
        "tries",
        {"chances": ["1.5%"], "featured": "50%", "hits": 5, "within": 400},
        {"copies": {"hits": 50, "within": 4000}, "rarity": {"chances": ["0.15%"], "within": 4000}},
    ),
    "collection": Family(
        "collect",
        {"chances": ["60x 1%", "25x 0.5%", "5x 0.1%"], "need": 70, "within": 300},
        {
            "items": {"chances": ["600x 0.1%", "250x 0.05%", "50x 0.01%"], "need": 700},
            "rarity": {"chances": ["60x 0.1%", "25x 0.05%", "5x 0.01%"], "within": 3000},
        },
    ),
    "mulligans from a list": Family(
        "draw",
        {"hand": 7, "decklist": _DECK, "want": ["Forest>=3", "Elf"], "turn": 3, "mulligans": 2}
        | {"copies": "Forest"},
        {"deck": {"decklist": _CUBE}, "turn": {"turn": 30}},
    ),
    "turn of attacks": Family(
        "d20",
        {"bonus": 8, "armor": 17, "damage": "2d6+5", "attacks": 2, "trade": "5 for 10"},
        {"attacks": {"attacks": 20}, "dice": {"damage": "20d6+50"}},
    ),
    "volley": Family(
        "volley",
        {"attacks": "3d6", "hit": 3, "wound": 4, "save": 5, "damage": "d3", "models": 10}
        | {"wounds": 3, "also": ["attacks 2, damage d6"]},
        {"attacks": {"attacks": "30d6", "models": 100}, "damage": {"damage": "10d3", "wounds": 30}},
    ),
    "mixed battle": Family(
        "battle",
        {"attacker": "5 infantry, 2 artillery, 2 tank", "defender": "7 infantry, 1 fighter"},
        {
            "units": {
                "attacker": "50 infantry, 20 artillery, 20 tank",
                "defender": "70 infantry, 10 fighter",
            }
        },
    ),
    "armies": Family(
        "heroscape duel",
        {"first": "2x stingers + raelin rotv", "second": "q9 + krav"},
        {"figures": {"first": "20x stingers + raelin rotv"}},
    ),
    "drain": Family("heroscape drain", {"stingers": 3}, {"figures": {"stingers": 30}}),
}
USUAL = {name: (family.command, family.usual) for name, family in FAMILIES.items()}
