"""A large game as sparse matrices, cut into batches that are solved by policy iteration."""

from array import array
from itertools import chain, count, pairwise, repeat
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components
from scipy.sparse.linalg import bicgstab, splu

from oddsmith.budget import tick
from oddsmith.solver import cycles
from oddsmith.solver.arrays import WIDE, Array
from oddsmith.solver.graph import Graph

_BATCH = 4000  # States, where components are smaller than that.
_TANGLED = 1500  # Factoring a component with more states than this may fill memory.
_BOLD_ROUNDS = 16
_LOOK_AHEAD = 20  # Steps, at first.


class Unproven(Exception):
    """Floats could not prove an answer, so whole numbers must be used."""


class Layout:
    """A game's nodes put in an order in which each batch leads only to itself and earlier ones."""

    def __init__(self, graph: Graph) -> None:
        size = len(graph.states)
        self.first_move = np.frombuffer(graph.first_move, np.int64)
        first_edge = np.array(graph.first_edge, np.int32)
        targets = np.frombuffer(graph.targets, np.int32)
        self.players = np.frombuffer(graph.players, np.int8)
        self.labels = _components(graph, targets, first_edge[self.first_move])
        # Within a component, states found later come first, which keeps the factors sparse.
        self.order = size - 1 - np.argsort(self.labels[::-1], kind="stable")
        self.place = np.empty(size, np.int32)
        self.place[self.order] = np.arange(size)
        borders = np.append(np.flatnonzero(np.diff(self.labels[self.order])) + 1, size)
        marks = np.searchsorted(borders, np.arange(len(graph.ends), size + _BATCH, _BATCH))
        cuts = np.unique(borders[np.minimum(marks, len(borders) - 1)]).tolist()
        self.spans = [slice(low, high) for low, high in pairwise(cuts)]
        weights, self.totals = _weights(graph)
        self.weights = csr_array((weights, targets, first_edge), (len(self.totals), size))


def _components(graph: Graph, targets: Array, firsts: Array) -> Array:
    """Number the components so that none leads to a later one, and check that each can end.

    All the ends count as component -1.
    """
    size, ends = len(graph.states), np.fromiter(graph.ends, np.int64, len(graph.ends))
    links = csr_array((np.ones(len(targets), bool), targets.copy(), firsts.copy()), (size, size))
    links.sum_duplicates()
    links.data = np.broadcast_to(1.0, links.nnz)  # Or SciPy would copy it all, to make it floats.
    groups, labels = connected_components(links, connection="strong")
    before, after = np.repeat(labels, np.diff(links.indptr)), labels[links.indices]
    if (after > before).any():  # SciPy numbers from the ends back, but does not promise to.
        raise Unproven
    crossing = before != after
    before, after = before[crossing], after[crossing]
    steps = csr_array((np.ones(len(before), bool), (before, after)), (groups, groups))
    closed = np.diff(steps.indptr) == 0
    leading = np.flatnonzero(~closed)
    closed[labels[ends]] = False
    if closed.any():
        cycles.refuse_endless(graph, np.flatnonzero(labels == closed.argmax()).tolist())
    # Components of one depth do not depend on each other, so a batch of them settles quickly.
    depths, onward, borders = [0] * groups, steps.indices.data, steps.indptr.data
    for label in leading.tolist():
        depths[label] = 1 + max(
            map(depths.__getitem__, onward[borders[label] : borders[label + 1]])
        )
    ranks = np.argsort(np.argsort(depths, kind="stable"))[labels]
    ranks[ends] = -1
    return ranks


def _weights(graph: Graph) -> tuple[Array, Array]:
    """Weights and totals; long ones are scaled to a total of 2^200, and rounded to wide floats."""
    if (most := max(graph.totals)) < 2**53:
        kind = "I" if most < 2**32 else "Q"
        return np.asarray(array(kind, graph.weights)), np.asarray(array(kind, graph.totals))
    totals = chain.from_iterable(map(repeat, graph.totals, np.diff(graph.first_edge).tolist()))
    pairs = zip(graph.weights, totals, strict=True)
    units = [(weight << 200) // total or 1 for weight, total in pairs]
    rest = [float(unit - int(float(unit))) for unit in units]
    return np.array(units, float).astype(WIDE) + rest, np.full(len(graph.totals), 2.0**200)


class Batch:
    """Some whole components. Its nodes and moves are numbered from 0; `chosen` is a move a node."""

    def __init__(self, layout: Layout, span: slice) -> None:
        self.span, self.nodes = span, layout.order[span]
        starts = layout.first_move[self.nodes]
        counts = layout.first_move[self.nodes + 1] - starts
        self.firsts = np.cumsum(counts) - counts
        self.owner = np.repeat(np.arange(len(self.nodes)), counts)
        self.moves = (starts - self.firsts)[self.owner] + np.arange(len(self.owner))
        self.signs = (1.0 - 2 * layout.players[self.nodes])[self.owner]
        rows = layout.weights[self.moves]
        self.weights, self.totals = rows.data, layout.totals[self.moves]
        self.widths, targets = np.diff(rows.indptr), layout.place.take(rows.indices)
        chances = np.divide(self.weights, np.repeat(self.totals, self.widths), dtype=float)
        self.chances = csr_array((chances, targets, rows.indptr), rows.shape)
        self.within = self.chances[:, span]
        own = np.ones(len(self.moves)), self.owner, np.arange(len(self.moves) + 1)
        self.equations = csr_array(own, self.within.shape) - self.within
        self.leaves = np.diff(self.within.indptr) < self.widths
        # Play must leave if every node's move can leave or go to an earlier node.
        self.descends = np.minimum.reduceat(targets, rows.indptr[:-1]) < span.start + self.owner
        labels = layout.labels[self.nodes]
        self.tangled = bool((labels[_TANGLED:] == labels[:-_TANGLED]).any())
        self._solved: tuple[Array, _System] | None = None

    def best_play(self, constants: Array, scale: float) -> tuple[Array, Array]:
        """Each node's value and move, when a move is worth its constant plus what it leads to.

        This is policy iteration, kept to moves with which play ends. The first rounds are bold:
        they look some steps ahead, and both players switch at once. Later ones are those of
        Hoffman and Karp, as in the rational solver.
        """
        if len(self.moves) == len(self.nodes):
            return self.system(self.firsts)(constants), self.firsts
        leaving = np.maximum(1 - self.within @ np.ones(len(self.nodes)), 0) * self.leaves
        # Start from what a node is worth when play leaves the batch straight from it.
        sums, shares = (np.add.reduceat(x, self.firsts) for x in (constants, leaving))
        values = (sums + 1e-3 * sums.mean()) / (shares + 1e-3 * shares.mean() + 1e-30)
        chosen, seen = self.firsts, set()
        for rounds in count():
            bold = rounds < _BOLD_ROUNDS
            if ahead := bold and rounds % 5 == 0:
                work = self.within.nnz + 5000  # Even a step of a tiny batch takes time.
                crossing = len(self.nodes) ** 2  # The steps in which a random walk gets across.
                steps = min(_LOOK_AHEAD << rounds, 32 + min(crossing, 100_000_000 // work))
                values = self._look_ahead(constants, values, steps)
            worth = self.signs * (constants + self.within @ values)
            # Ties in a long game differ by rounding, so later rounds ask more of a switch.
            margin = scale * 2.0 ** (min(rounds // 2, 9) - 50)
            better = self._switched(worth, chosen, margin)
            if not bold and (replies := (better != chosen) & (self.signs[self.firsts] < 0)).any():
                better = np.where(replies, better, chosen)
            if rounds and not ahead and (better == chosen).all():
                break
            good = worth >= worth[better][self.owner] - margin
            chosen = self._ending(better, good)
            values = self.system(chosen)(constants[chosen])
            scale = max(scale, np.abs(values).max())
            if not bold:
                if (key := hash(chosen.tobytes())) in seen:  # Only rounding is left to chase.
                    break
                seen.add(key)
        return values, chosen

    def most(self, constants: Array, chosen: Array, margin: float) -> Array:
        """The most that can be collected from each node, if both players want that."""
        for _ in range(100):
            values = self.system(chosen)(constants[chosen])
            better = self._switched(constants + self.within @ values, chosen, margin)
            if (better == chosen).all():
                return values
            if self._stuck(better).any():
                break
            chosen = better
        raise Unproven

    def _look_ahead(self, constants: Array, values: Array, steps: int) -> Array:
        sides, within = self.signs[self.firsts], self.within.copy()
        within.data *= np.repeat(self.signs, np.diff(within.indptr))
        constants = self.signs * constants
        for _ in range(steps):
            tick()
            values = sides * self._highest(constants + within @ values)
        return values

    def _highest(self, worth: Array) -> Array:
        highest: Array = worth[self.firsts]
        np.maximum.at(highest, self.owner, worth)
        return highest

    def _switched(self, worth: Array, chosen: Array, margin: float) -> Array:
        highest = self._highest(worth)
        best = np.flatnonzero(worth == highest[self.owner])[::-1]
        better = chosen.copy()
        better[self.owner[best]] = best
        return np.where(highest > worth[chosen] + margin, better, chosen)

    def _search_back(self, moves: Array) -> Array:
        """For each node, the next on a shortest way out by these moves: -1 outside, -2 none."""
        size, rows = len(self.nodes), self.within[moves]
        exits = self.owner[moves[self.leaves[moves]]]
        sources = np.concatenate([np.repeat(self.owner[moves], np.diff(rows.indptr)), exits])
        targets = np.concatenate([rows.indices, np.full(len(exits), size)])
        backward = csr_array((np.ones(len(sources)), (targets, sources)), (size + 1, size + 1))
        onward = breadth_first_order(backward, size)[1][:-1]
        return np.where(onward == size, -1, np.where(onward < 0, -2, onward))

    def _stuck(self, chosen: Array) -> Array:
        ends = self.descends[chosen].all()
        return np.zeros(1, bool) if ends else self._search_back(chosen) < -1

    def _ending(self, chosen: Array, good: Array) -> Array:
        """These moves, but nodes that would never leave head out, by `good` moves if they can."""
        for usable in (good, np.ones_like(good)):
            if not (stuck := self._stuck(chosen)).any():
                break
            onward = self._search_back(np.flatnonzero(usable))[self.owner]
            helps = self.leaves.copy()
            move_of = np.repeat(np.arange(len(self.moves)), np.diff(self.within.indptr))
            helps[move_of[self.within.indices == onward[move_of]]] = True
            chosen = np.where(stuck, self._switched(1.0 * (helps & usable), chosen, 0), chosen)
        return chosen

    def system(self, chosen: Array) -> "_System":
        """The linear equations of these moves, ready to solve."""
        if self._solved is None or not np.array_equal(self._solved[0], chosen):
            self._solved = chosen, _System(self.equations[chosen], self.tangled)
        return self._solved[1]


class _System:
    """Solves one matrix for any right side.

    A large component is first tried by iteration. That is quick just where factors would be dense,
    when every state is a few steps from every other.
    """

    def __init__(self, matrix: Any, tangled: bool) -> None:
        self.matrix, self.tangled = matrix, tangled
        self.factors: Any = None

    def __call__(self, right: Array, transposed: bool = False) -> Array:
        tick()
        if self.factors is None and self.tangled:
            answer = _iterate(self.matrix.T if transposed else self.matrix, right)
            if answer is not None:
                return answer
        if self.factors is None:
            order: Any = "COLAMD" if self.tangled else "NATURAL"
            try:
                self.factors = splu(
                    self.matrix.T, order, diag_pivot_thresh=0, panel_size=1, relax=1
                )
            except RuntimeError:  # Singular, because some chance of leaving rounded to nothing.
                raise Unproven from None
        answer = self.factors.solve(right, "N" if transposed else "T")
        if not np.isfinite(answer).all():
            raise Unproven
        return np.asarray(answer)


def _iterate(matrix: Any, right: Array) -> Array | None:
    answer = np.zeros_like(right)
    for _ in range(2):
        rest = right - matrix @ answer
        if size := np.abs(rest).max():
            with np.errstate(all="ignore"):
                # A start without pattern keeps a sparse right side from breaking the method down.
                guess = np.random.default_rng(0).random(len(right))
                step, failed = bicgstab(
                    matrix, rest / size, x0=guess, rtol=1e-9, maxiter=100, callback=lambda _: tick()
                )
            if failed:
                return None
            answer += step * size
    return answer
