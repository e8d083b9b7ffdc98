"""Games of rounds of turns, in which a turn goes the same way wherever it comes in the round."""

from oddsmith.solver.rounds.game import Decision, Rounds
from oddsmith.solver.rounds.turns import Midturn

__all__ = ["Decision", "Midturn", "Rounds"]
