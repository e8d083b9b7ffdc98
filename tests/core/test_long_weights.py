"""Weights of thousands of digits stay exact, and stay Python's own integers."""

import operator
from math import comb

from oddsmith.core.dist.weights import binomial_terms, pair_up

A, B = 3**5000, 7**3000


def test_pairs_of_long_weights():
    found = pair_up({0: A, 1: B}, {0: B, 1: 1}, operator.add)
    assert found == {0: A * B, 1: A + B * B, 2: B}
    assert set(map(type, found.values())) == {int}


def test_binomial_terms_of_long_weights():
    found = binomial_terms(4, A, B)
    assert found == [comb(4, k) * A**k * B ** (4 - k) for k in range(5)]
    assert set(map(type, found)) == {int}
