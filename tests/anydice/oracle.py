"""Answers by enumeration."""

from collections import Counter
from fractions import Fraction
from itertools import product

from oddsmith import run_anydice


def chances(program):
    """The last output of a program, as a dict of exact chances."""
    dist = run_anydice(program)[-1][1]
    return {} if dist is None else dict(dist.items())


def uniform(results):
    """The chances of equally likely results, where None is dropped."""
    counts = Counter(result for result in results if result is not None)
    return {x: Fraction(count, counts.total()) for x, count in counts.items()}


def rolls(count, faces):
    """Every roll of like dice, each sorted from the highest."""
    faces = range(1, faces + 1) if isinstance(faces, int) else faces
    return [sorted(roll, reverse=True) for roll in product(faces, repeat=count)]
