"""Dice and cards beside Icepool and dyce, each through to a full table of float chances.

`python -m benchmarks dice [TEXT]` times the cases whose name or group holds the text, such as
`Farkle`, `fold:`, `map:`, `loop:`, `rule` or `built-in`. With `--dyce`, dyce is timed too.
"""

from benchmarks.dice.compare import main

__all__ = ["main"]
