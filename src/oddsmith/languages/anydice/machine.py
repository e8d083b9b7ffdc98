"""Running a parsed program, with its settings and outputs."""

from oddsmith.budget import current, refuse, require
from oddsmith.core import Dist
from oddsmith.languages.anydice.calls import Calls
from oddsmith.languages.anydice.dice import DiceValue, die_of
from oddsmith.languages.anydice.interpreter import Scope, Unset
from oddsmith.languages.anydice.syntax import Definition, Mistake, Output, Setting, Statement
from oddsmith.languages.anydice.values import Operand, Sequence, number_of
from oddsmith.report import fraction

_SETTINGS = ("position order", "explode depth", "maximum function depth")
_ORDERS = ("highest first", "lowest first")
_LARGEST_ERROR = 1e-12
_OUTCOMES_PER_OUTPUT = 10  # What an output counts for in the budget, beside its own outcomes.


class TooRough(Exception):
    """Long weights were rounded, and dropping all but a rare case magnified that too much."""


class Machine(Calls):
    """One run of one program."""

    def __init__(self, source: str, program: list[Statement]) -> None:
        super().__init__(program)
        self.source, self.limits = source, current()
        self.outputs: list[tuple[str, Dist[int] | None]] = []
        self.outcomes = self.characters = 0

    def run_program(self) -> None:
        """Run the program, filling `outputs`."""
        try:
            self.interpreter.run(self.program, {}, 0)
        except Unset as unset:
            from oddsmith.languages.anydice.near_misses import unknown_variable

            raise unknown_variable(self.source, unset.args[0].at) from None
        finally:  # These make cycles, which would keep large tables alive.
            self.forget()
            self.built_in.memory.clear()
            del self.interpreter, self.compiler

    def obey(self, statement: Output | Setting | Definition, scope: Scope) -> None:
        """Carry out a statement that only the top of a program may hold."""
        value = self.interpreter.value
        if isinstance(statement, Output):
            shown, label = value(statement.value, scope, 0), statement.label
            if label is None:
                self._output(shown, f"output {len(self.outputs) + 1}")
            else:
                pieces = [x if isinstance(x, str) else _shown(value(x, scope, 0)) for x in label]
                self._output(shown, "".join(pieces))
        elif isinstance(statement, Setting):
            name, given, at = statement
            self._configure(name, given if isinstance(given, str) else value(given, scope, 0), at)
        else:
            super().obey(statement, scope)

    def _output(self, value: Operand, text: str) -> None:
        die = die_of(value)
        if die is not None and die.error > _LARGEST_ERROR:
            raise TooRough
        self.outputs.append((text, die))
        self.outcomes += _OUTCOMES_PER_OUTPUT + (0 if die is None else len(die.weights))
        self.characters += len(text)
        if self.outcomes > self.limits.outcomes and len(self.outputs) > 1:
            made = f"{len(self.outputs):,} outputs"
            refuse("outcomes", f"This program has too much to show after {made}")
        if self.characters > 10 * self.limits.characters:
            refuse("characters", "This program's labels are too long in all")

    def _configure(self, name: str, value: str | Operand, at: int) -> None:
        self.forget()
        self.built_in.memory.clear()
        if name not in _SETTINGS:
            from oddsmith.languages.anydice.near_misses import unknown_setting

            raise unknown_setting(name, at, _SETTINGS)
        if name == "position order":
            if not (isinstance(value, str) and value in _ORDERS):
                hint = 'Write: set "position order" to "lowest first"'
                raise Mistake('The position order is "highest first" or "lowest first".', at, hint)
            self.settings.highest_first = value == _ORDERS[0]
        elif not isinstance(value, int) or value < 1:
            raise Mistake(f"The {name} must be a number above 0.", at, f'Write: set "{name}" to 5')
        elif name == "explode depth":
            self.settings.explode_depth = int(value)
        else:
            self.settings.function_depth = int(value)


def _shown(value: Operand) -> str:
    """A variable as a label shows it."""
    if isinstance(value, Sequence):
        return "{?}" if value.size() else "{}"
    if not isinstance(value, DiceValue):
        return _digits(number_of(value))
    if value.blank():
        return "d{}"
    count = _digits(value.count) if value.count > 1 else ""
    return f"{count}d{_digits(value.sides) if value.sides else '{?}'}"


def _digits(number: int) -> str:
    if number.bit_length() < 2000:
        return str(number)
    require("seconds", number.bit_length() ** 2 * 1e-11, "This label")
    return fraction(number)
