"""Fights of several pieces a side, in which each action touches only a few of the pieces."""

from oddsmith.solver.skirmish.playbook import Action
from oddsmith.solver.skirmish.skirmish import Skirmish

__all__ = ["Action", "Skirmish"]
