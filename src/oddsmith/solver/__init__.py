"""Games as rules: their states, their chances, and the best decisions in them.

`solve` takes a rule written in the words of `rules`, lists its states in a `graph`, finds their
`values`, and returns `answers`. Games with `phases`, `hidden` information or `simultaneous` moves
each have a method of their own. `rounds`, `skirmish` and `attrition` take rules of a narrower
shape, and so reach sizes that `solve` cannot list.
"""

from oddsmith.solver.answers.solution import Solution
from oddsmith.solver.attrition import Attrition, Firefight
from oddsmith.solver.cycles import Endless
from oddsmith.solver.rounds import Decision, Midturn, Rounds
from oddsmith.solver.rules import Choice, End, Gain, Move, Phase, Position, Simultaneous, Tally
from oddsmith.solver.skirmish import Action, Skirmish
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
