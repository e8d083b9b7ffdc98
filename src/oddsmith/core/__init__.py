"""The engine: distributions, pools, decks and tries. Other layers import only from here."""

from oddsmith.core.dist.dist import Dist, P, as_dist, chance, d, joint
from oddsmith.core.dist.rounding import finer
from oddsmith.core.pools.deck import Deck
from oddsmith.core.pools.pool import Pool, SortedRoll
from oddsmith.core.sweeps import least, run_all, sweep
from oddsmith.core.tries.schedules import reaches
from oddsmith.core.tries.tries import Tries

__all__ = [
    "Deck",
    "Dist",
    "P",
    "Pool",
    "SortedRoll",
    "Tries",
    "as_dist",
    "chance",
    "d",
    "finer",
    "joint",
    "least",
    "reaches",
    "run_all",
    "sweep",
]
