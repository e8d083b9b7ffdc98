"""Small random games, and their values by trying every pair of strategies."""

from fractions import Fraction
from itertools import product

from hypothesis import strategies as st

from oddsmith import Choice, Dist, End, Gain
from oddsmith.numbers import error_of


def inside(number, truth, widest=1e-12):
    """Whether the truth is within a number's bound, and that bound is as tight as promised."""
    return abs(Fraction(number) - Fraction(truth)) <= error_of(number) <= widest


def loosely_inside(number, truth):
    """The same for games with phases, whose floats go through many roundings."""
    return inside(number, truth, 1e-9)


class Move(dict):
    """The weight of each next state, and the points for playing the move."""

    points = 0

    def __repr__(self):
        return f"{dict(self)} for {self.points}"

    def result(self):
        return Gain(self.points, Dist(self)) if self.points else Dist(self)


@st.composite
def games(draw, players=(0, 1), stalling=False, most=5, gains=False):
    """A dict from state to End or (player, moves); each move is a `Move`.

    Without `stalling` every move can lead to a later state, so that all play ends.
    """
    size, ends = draw(st.integers(1, most)), draw(st.integers(1, 3))
    game = {size + i: End(f"end {i}", score=draw(st.integers(-2, 2))) for i in range(ends)}
    last = size + ends - 1
    for state in range(size):
        moves = []
        for _ in range(draw(st.integers(1, 3))):
            move = draw(st.dictionaries(st.integers(0, last), st.integers(1, 3), max_size=2))
            if not (stalling and moves and move):
                move[draw(st.integers(state + 1, last))] = draw(st.integers(1, 3))
            move = Move(move)
            if gains:
                move.points = draw(st.sampled_from([0, -1, 1, -2, Fraction(1, 3)]))
            moves.insert(draw(st.integers(0, len(moves))), move)
        game[state] = (draw(st.sampled_from(players)), moves)
    return game


def rule_of(game):
    def rule(state):
        if isinstance(game[state], End):
            return game[state]
        player, moves = game[state]
        return Choice({i: move.result() for i, move in enumerate(moves)}, player=player)

    return rule


def play(game, picks, score=lambda end: end.score, step=lambda move: move.points):
    """Each state's mean score when every move is fixed, or None if play need not end."""
    states = sorted(game)
    rows = []
    for state in states:
        row = [Fraction(state == other) for other in states]
        if isinstance(game[state], End):
            rows.append([*row, Fraction(score(game[state]))])
            continue
        move = game[state][1][picks[state]]
        for target, weight in move.items():
            row[target] -= Fraction(weight, sum(move.values()))
        rows.append([*row, Fraction(step(move))])
    for i in states:
        pivot = next((j for j in states[i:] if rows[j][i]), None)
        if pivot is None:
            return None
        rows[i], rows[pivot] = rows[pivot], rows[i]
        rows[i] = [x / rows[i][i] for x in rows[i]]
        for j in states:
            if j != i and (factor := rows[j][i]):
                rows[j] = [x - factor * y for x, y in zip(rows[j], rows[i], strict=True)]
    return [row[-1] for row in rows]


def worth(move, values):
    onward = sum(values[state] * weight for state, weight in move.items())
    return move.points + onward / sum(move.values())


def settled_values(game):
    """The values of every pair of strategies that ends, and that neither player can improve on."""
    deciding = [state for state in game if not isinstance(game[state], End)]
    found = set()
    for picks in product(*(range(len(game[state][1])) for state in deciding)):
        values = play(game, dict(zip(deciding, picks, strict=True)))
        if values is not None and all(
            values[state] == (max, min)[game[state][0]](worth(m, values) for m in game[state][1])
            for state in deciding
        ):
            found.add(tuple(values))
    return found
