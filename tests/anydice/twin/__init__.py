"""A slow, obvious interpreter of AnyDice's language, which shares no code with Oddsmith.

It walks the program, runs every case of every call and remembers nothing.
"""

import re
from functools import partial, reduce
from itertools import product
from math import prod

from tests.anydice.twin import values
from tests.anydice.twin.parser import Mistake, parse
from tests.anydice.twin.values import EMPTY, Pool, members, mix, number, rolls, small, totals


def run(source, most_steps=20_000):
    """Each output's label and chances. Raises `Mistake`, or `TooBig` past that many steps."""
    interpreter = Interpreter(most_steps)
    interpreter.block(parse(source), {}, depth=0)
    return interpreter.outputs


def kept(n, start, *pools):
    """The sum of the first n dice that `start` leaves of a roll, sorted from the highest."""
    if n <= 0:
        return Pool({0: 1})
    each = [rolls(pool, highest_first=True) for pool in pools if pool.faces] or [{}]
    every = reduce(partial(values.combine, tuple.__add__), each)
    return Pool(mix((sum(start(sorted(roll, reverse=True))[:n]), p) for roll, p in every.items()))


def highest(n, *pools):
    return kept(n, lambda roll: roll, *pools)


def lowest(n, *pools):
    return kept(n, lambda roll: roll[::-1], *pools)


def middle(n, pool):
    return kept(n, lambda roll: roll[max(len(roll) - n, 0) // 2 :], pool)


def explode(pool, depth):
    die = chances = totals(pool)
    for _ in range(small(depth, 100)):
        top = max(die, default=None)
        again = [(top + x, die[top] * p) for x, p in chances.items()]
        chances = mix([(x, p) for x, p in die.items() if x != top] + again)
    return Pool(chances)


def label(text, variables):
    def shown(found):
        value = look_up(found[1], variables)
        if isinstance(value, Pool):
            return value.name
        return "{?}" if isinstance(value, tuple) else str(value)

    return re.sub(r"\[([A-Z_]+)\]", shown, text)


def look_up(name, variables):
    if name not in variables:
        raise Mistake("variable")
    return variables[name]


class Interpreter:
    def __init__(self, most_steps):
        self.steps, self.most_steps = 0, most_steps
        self.outputs, self.functions = [], {}
        self.highest_first = True
        self.depths = {"explode depth": 2, "maximum function depth": 10}
        self.built_in = {
            "absolute _": ("n", abs),
            "_ contains _": ("sn", lambda row, x: int(x in row)),
            "count _ in _": ("ss", lambda wanted, row: sum(map(row.count, wanted))),
            "explode _": ("d", lambda pool: explode(pool, self.depths["explode depth"])),
            "highest _ of _": ("nd", highest),
            "highest _ of _ and _": ("ndd", highest),
            "highest _ of _ and _ and _": ("nddd", highest),
            "lowest _ of _": ("nd", lowest),
            "lowest _ of _ and _": ("ndd", lowest),
            "lowest _ of _ and _ and _": ("nddd", lowest),
            "middle _ of _": ("nd", middle),
            "highest of _ and _": ("nn", max),
            "lowest of _ and _": ("nn", min),
            "maximum of _": ("d", lambda pool: max(totals(pool), default=0)),
            "reverse _": ("s", lambda row: row[::-1]),
            "sort _": ("s", lambda row: tuple(sorted(row, reverse=self.highest_first))),
        }

    def step(self, count=1):
        self.steps = small(self.steps + count, self.most_steps)

    def block(self, statements, variables, depth):
        """Runs statements until one gives a result, and returns that or None."""
        self.step()
        for kind, line, *parts in statements:
            try:
                result = self.statement(kind, parts, variables, depth)
            except Mistake as mistake:
                raise Mistake(mistake.kind, mistake.line or line) from None
            if result is not None:
                return result
        return None

    def statement(self, kind, parts, variables, depth):
        def value(node):
            return self.value(node, variables, depth)

        match kind, *parts:
            case "assign", name, node:
                variables[name] = value(node)
            case "result", node:
                return value(node)
            case "output", node, text:
                chances = values.faces(value(node))
                text = f"output {len(self.outputs) + 1}" if text is None else text
                self.outputs.append((label(text, variables), chances))
            case "function", words, parameters, body:
                self.functions[words] = parameters, body
            case "set", name, node:
                self.set(name, value(node))
            case "if", node, then, otherwise:
                if not isinstance(test := value(node), int):
                    raise Mistake("condition")
                return self.block(then if test else otherwise, variables, depth)
            case "loop", name, node, body:
                if not isinstance(row := value(node), tuple):
                    raise Mistake("loop")
                for variables[name] in row:
                    if (result := self.block(body, variables, depth)) is not None:
                        return result
        return None

    def set(self, name, value):
        if name == "position order" and value in ("highest first", "lowest first"):
            self.highest_first = value == "highest first"
        elif name in self.depths and isinstance(value, int) and value > 0:
            self.depths[name] = value
        else:
            raise Mistake("setting")

    def value(self, node, variables, depth):
        def value(node):
            return self.value(node, variables, depth)

        def bound(node):
            if isinstance(found := value(node), Pool):
                raise Mistake("range")
            small(abs(number(found)))
            return number(found)

        self.step()
        match node:
            case "constant", constant:
                return constant
            case "variable", name:
                return look_up(name, variables)
            case "unary", symbol, operand:
                return values.unary(symbol, value(operand))
            case "binary", "d", count, sides:
                return values.dice(value(count), value(sides))
            case "binary", "@", positions, operand:
                return values.at(value(positions), value(operand), self.highest_first)
            case "binary", symbol, left, right:
                return values.arithmetic(symbol, value(left), value(right))
            case "sequence", elements:
                row = ()
                for first, last, times in elements:
                    part = range(bound(first), bound(last) + 1) if last else members(value(first))
                    row += tuple(part) * bound(times)
                    small(len(row))
                return row
            case "call", words, arguments:
                return self.call(words, [value(node) for node in arguments], variables, depth)

    def call(self, words, arguments, variables, depth):
        if words not in self.functions | self.built_in:
            raise Mistake("function")
        if depth >= self.depths["maximum function depth"]:
            return EMPTY
        if words in self.functions:
            parameters, body = self.functions[words]
            own = dict(variables)  # One copy for all the cases, so assignments carry over.

            def rule(*case):
                for (name, _), value in zip(parameters[::-1], case[::-1], strict=True):
                    own[name] = value  # Of two parameters with one name, the first counts.
                result = self.block(body, own, depth + 1)
                return EMPTY if result is None else result

            return self.expand([kind for _, kind in parameters], rule, arguments)
        return self.expand(*self.built_in[words], arguments)

    def expand(self, kinds, rule, arguments):
        """Applies the rule to every case of the arguments, the first one varying fastest."""
        choices, rolled = [], False
        for kind, value in zip(kinds, arguments, strict=True):
            if isinstance(value, Pool) and kind in "ns":
                rolled = True
                chances = totals(value) if kind == "n" else rolls(value, self.highest_first)
                choices.append(list(chances.items()))
            elif isinstance(value, Pool) or kind == "?":
                choices.append([(value, 1)])
            else:
                forms = {"n": number(value), "s": members(value), "d": Pool(totals(value))}
                choices.append([(forms[kind], 1)])
        self.step(prod(map(len, choices)))
        weighted = []
        for case in product(*reversed(choices)):
            result = rule(*[value for value, _ in reversed(case)])
            if not rolled:
                return result
            weight = prod(p for _, p in case)
            weighted += [(x, weight * p) for x, p in totals(result).items()]
        return Pool(mix(weighted))
