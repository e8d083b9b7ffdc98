"""Games as rules: their states, their chances, and the best decisions in them."""

from oddsmith.solver.attrition import Attrition, Firefight
from oddsmith.solver.cycles import Endless
from oddsmith.solver.phase_rules import Move, Phase, Position, Tally
from oddsmith.solver.rounds import Decision, Midturn, Rounds
from oddsmith.solver.rules import Choice, End, Gain, Simultaneous
from oddsmith.solver.skirmish import Action, Skirmish
from oddsmith.solver.solution import Solution
from oddsmith.solver.solving import solve

__all__ = [
    "Action",
    "Attrition",
    "Choice",
    "Decision",
    "End",
    "Endless",
    "Firefight",
    "Gain",
    "Midturn",
    "Move",
    "Phase",
    "Position",
    "Rounds",
    "Simultaneous",
    "Skirmish",
    "Solution",
    "Tally",
    "solve",
]
