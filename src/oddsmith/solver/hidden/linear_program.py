"""The linear program of a sequence form, whose answer is both players' plans."""

from collections import defaultdict
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq_mat

from oddsmith import budget
from oddsmith.errors import Unknown
from oddsmith.solver.hidden.sequences import SequenceForm
from oddsmith.solver.mixes.simplex import maximise
from oddsmith.solver.values.units import to_fraction

Plans: TypeAlias = list[list[Any]]  # For each player, the weight of each sequence.
Sum: TypeAlias = tuple[dict[int, Any], int]  # Each variable's factor, and the bound on the total.

_NOISE = 1e-11


class Corner(NamedTuple):
    """An answer in floats, with the room that it leaves in each constraint and its dual's."""

    point: list[float]
    prices: list[float]
    slacks: list[float]
    price_slacks: list[float]


class LinearProgram:
    """The variables are player 0's plan, the value, and what each view of player 1 is worth.

    A view is worth at most what any move there is. The prices of those bounds are player 1's plan.
    """

    def __init__(self, form: SequenceForm) -> None:
        self.sizes, self.value = form.sizes, form.sizes[0]
        self.free = range(self.value, self.value + 1 + len(form.views[1]))  # These may be negative.
        self.largest = max(map(abs, form.payoffs.values()), default=0) or 1
        bounds: list[dict[int, Any]] = [{} for _ in range(form.sizes[1])]
        bounds[0][self.value] = 1
        for variable, view in enumerate(form.views[1], self.value + 1):
            for sequence in view.sequences.values():
                bounds[sequence][variable] = 1
            for parent, share in view.parents.items():
                bounds[parent][variable] = -share
        for (mine, yours), payoff in form.payoffs.items():
            bounds[yours][mine] = -payoff
        self.at_most: list[Sum] = [(terms, 0) for terms in bounds]
        self.equal: list[Sum] = [({0: 1}, 1)]
        for view in form.views[0]:
            arriving: dict[int, Any] = {parent: -share for parent, share in view.parents.items()}
            self.equal.append((dict.fromkeys(view.sequences.values(), 1) | arriving, 0))

    def in_fractions(self) -> Plans:
        """The exact plans, by the simplex method."""
        best = maximise({self.value: 1}, self.at_most, self.equal, self.free)
        return [[best.point[sequence] for sequence in range(self.value)], best.at_most_prices]

    def in_floats(self) -> Corner:
        """The answer of HiGHS, for payoffs scaled to suit its fixed tolerances."""
        from scipy.optimize import linprog  # SciPy is slow to load.
        from scipy.sparse import csr_array

        def matrix(sums: list[Sum], unit: Any) -> Any:
            entries, columns, starts = list[float](), list[int](), [0]
            for terms, _ in sums:
                entries += [float(a / unit if x < self.value else a) for x, a in terms.items()]
                columns += terms
                starts.append(len(columns))
            return csr_array((entries, columns, starts), (len(sums), self.free.stop))

        options: Any = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
        answer: Any = linprog(
            [-float(x == self.value) for x in range(self.free.stop)],
            matrix(self.at_most, self.largest),
            [0.0] * len(self.at_most),
            matrix(self.equal, 1),
            [float(bound) for _, bound in self.equal],
            [(0, None)] * self.value + [(None, None)] * len(self.free),
            options=options | {"time_limit": float(budget.current().seconds)},
        )
        if answer.status == 1:
            budget.refuse("seconds", "This ran out of time")
        if answer.status:
            raise Unknown(
                "This game's chances or scores differ too much in size to be solved in floats. "
                "Make them less extreme."
            )
        prices = [-float(price) for price in (*answer.ineqlin.marginals, *answer.eqlin.marginals)]
        slacks = [*answer.slack, *answer.con]
        return Corner(answer.x.tolist(), prices, slacks, answer.lower.marginals.tolist())

    def plans(self, corner: Corner) -> Plans:
        """The plans in floats."""
        return [corner.point[: self.sizes[0]], corner.prices[: self.sizes[1]]]

    def sharpened(self, corner: Corner) -> Plans:
        """The plans at the same corner in fractions; `ArithmeticError` if there is none."""
        rows = self.at_most + self.equal
        columns: list[Sum] = [({}, int(x == self.value)) for x in range(self.free.stop)]
        for row, (terms, _) in enumerate(rows):
            for x, factor in terms.items():
                columns[x][0][row] = factor
        mine = _meeting(rows, corner.slacks, corner.point)
        yours = _meeting(columns, corner.price_slacks, corner.prices)
        return [[mine[s] for s in range(self.sizes[0])], [yours[s] for s in range(self.sizes[1])]]


def _meeting(sums: list[Sum], slacks: list[float], near: list[float]) -> dict[int, Any]:
    """The point that is 0 where `near` is, and takes the sums without slack to their bounds."""
    used = [x for x, entry in enumerate(near) if abs(entry) > _NOISE]
    places = {x: place for place, x in enumerate(used)}
    tight = [each for each, slack in zip(sums, slacks, strict=True) if abs(slack) < _NOISE]
    tight = [(terms, bound) for terms, bound in tight if any(x in places for x in terms)]
    budget.require("megabytes", len(tight) * len(used) / 2**14, "An exact answer")
    system = fmpq_mat(len(tight), len(used) + 1)
    for row, (terms, bound) in enumerate(tight):
        system[row, len(used)] = bound
        for x in terms:
            if x in places:
                system[row, places[x]] = terms[x]
    solved, rank = system.rref()
    if rank != len(used):
        raise ArithmeticError("These sums do not fix one point.")
    return defaultdict(int, {x: to_fraction(solved[place, rank]) for x, place in places.items()})
