"""The examples whose turns share a phase."""

from fractions import Fraction as F
from functools import cache
from itertools import combinations

import pytest

from examples import shut_the_box, solitaire_yahtzee, yatzy
from oddsmith import End, Position, TooLarge, d, solve
from tests.solver.oracle import loosely_inside as inside


def test_the_whole_of_yahtzee(capsys):
    """The value is that of yatzy-solver 1.0.0, and of a separate calculation."""
    game = solitaire_yahtzee.main()
    assert "254.5877" in capsys.readouterr().out
    assert game.error < 1e-9 and abs(game.value - F("254.5877287345")) < 1e-10
    assert inside(game.value_at((frozenset(["chance"]), False)), F(70, 3))

    def boxes_for_five_fours(*boxes):
        return set(game.options(Position((frozenset(boxes), True), (0, (4,) * 5))))

    assert boxes_for_five_fours("fours", "ones", "chance") == {"fours"}
    assert boxes_for_five_fours("ones", "chance", "full house") == {"chance", "full house"}
    assert boxes_for_five_fours("ones", "twos") == {"ones", "twos"}
    last = frozenset(["sixes"]), False
    assert inside(game.value_at(Position(last, (0, (1, 2, 6, 6, 6)), tally=45)), 18 + 35)
    assert solitaire_yahtzee.advise(game, (6, 1, 6, 2, 3), 1, last, upper=45) == [(6, 6)]
    with pytest.raises(TooLarge, match="every position"):
        game.table()


@pytest.mark.parametrize(
    ("box", "mean"), [("yatzy", 50 * F(2783176, 6**10)), ("chance", F(70, 3)), ("6s", F(455, 36))]
)
def test_the_last_box_of_yatzy(box, mean):
    assert inside(solve(yatzy.turn, frozenset([box]), rounded=True).value, mean)


def test_yatzy_groups_are_of_different_faces():
    scores = {box: score((2, 2, 5, 5, 5)) for box, score in yatzy.BOXES.items()}
    assert (scores["one pair"], scores["two pairs"], scores["full house"]) == (10, 14, 19)
    assert yatzy.BOXES["two pairs"]((5,) * 5) == yatzy.BOXES["full house"]((5,) * 5) == 0


def test_shut_the_box():
    @cache
    def chance(tiles):
        if not tiles:
            return 1
        roll = d(6) if sum(tiles) <= 6 else 2 @ d(6)
        sets = [set(shut) for size in range(1, 10) for shut in combinations(tiles, size)]
        return sum(
            roll[total] * max((chance(tiles - s) for s in sets if sum(s) == total), default=0)
            for total in roll.weights
        )

    game, box = shut_the_box.main(), frozenset(range(1, 10))
    assert inside(game.value, chance(box))
    assert game.best(Position(box, End(2))) == [(2,)]
