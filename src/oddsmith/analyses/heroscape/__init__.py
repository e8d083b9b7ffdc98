"""Heroscape: single attacks, whole duels with best play, and rankings of the cards."""

from oddsmith.analyses.heroscape.armies import army
from oddsmith.analyses.heroscape.attacks import attack
from oddsmith.analyses.heroscape.drains import drain
from oddsmith.analyses.heroscape.duels import duel
from oddsmith.analyses.heroscape.listings import cards
from oddsmith.analyses.heroscape.matrices import matrix
from oddsmith.analyses.heroscape.ranks import rank
from oddsmith.analyses.heroscape.splits import split
from oddsmith.analyses.heroscape.thresholds import grid, magic

__all__ = ["army", "attack", "cards", "drain", "duel", "grid", "magic", "matrix", "rank", "split"]
