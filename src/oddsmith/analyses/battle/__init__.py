"""A battle of mixed armies: who wins, at what cost, when to retreat and what to lose first."""

from oddsmith.analyses.battle.command import battle

__all__ = ["battle"]
