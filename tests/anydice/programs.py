"""Programs made at random, each family aimed at something that a fast interpreter may skip.

Every statement has a line of its own, so that a mistake's line says which statement failed.
"""

SMALL = ["d2", "d3", "d4", "2d2", "d{-1,0,0,2}", "d{0,1,5}", "(d2*3)", "d1"]
POOLS = ["d6", "2d3", "2d4", "3d3", "4d2", "3d4", "4d3", "2d{-1,0,0,2}", "3d(d2+1)", "(-2d3)"]
ODD = ["d{}", "2d{}", "{}", "0d2", "d0", "{2,0,1}", "12", "(d2d2)", "1d(2d2)", "(d2d{})"]
COMPARISONS = ["=", "!=", "<", "<=", ">", ">="]
OPERATORS = ["+", "+", "-", "-", "*", "/", "&", "|", *COMPARISONS]
KINDS = [":n", ":n", ":s", ":s", ":d", ""]


class Writer:
    """Each name holds a number, except that R and S hold sorted rolls."""

    def __init__(self, random):
        self.random, self.pick = random, random.choice

    def often(self, chance):
        return self.random.random() < chance

    def die(self, usual):
        return self.pick(ODD if self.often(0.06) else usual)

    def settings(self):
        return f"""G: 2 H: 0 T: 1 V: 0 P: 1
            set "maximum function depth" to {self.pick([1, 2, 3, 3, 3, 4, 4, 4])}
            set "explode depth" to {self.pick([1, 2])}
            set "position order" to "{self.pick(["highest", "lowest"])} first"
        """

    def term(self, names):
        name, n, sign = self.pick(names), self.pick("0112234"), self.pick(COMPARISONS)
        if name not in "RS":
            return self.pick([name] * 5 + [n, f"({name} {sign} {n})", f"({name} + {n} {sign} 4)"])
        other = self.pick(names)
        return self.pick([
            f"{n}@{name}", f"1@{name}", f"#{name}@{name}", f"{{1,{n}}}@{name}", f"P@{name}",
            f"{{2..#{name}}}@{name}", f"({name} {sign} {n})", f"({n} {sign} {name})", f"#{name}",
            f"({name} {sign} {other})", f"({name} {sign} 1@{other})", f"({name} + 0)",
            f"[count {{1,3,{n}}} in {name}]", f"[count {other} in {name}]",
            f"[{name} contains {n}]", f"{n}@[reverse {name}]", f"{n}@[sort {{{name}, {other}}}]",
        ])  # fmt: skip

    def number(self, names, depth=1):
        if depth == 0 or self.often(0.25):
            return self.term(names)
        a, b = self.number(names, depth - 1), self.number(names, depth - 1)
        usual = [f"({a} {self.pick(OPERATORS)} {b})"] * 12
        rare = [f"[highest of {a} and {b}]", f"[lowest of {a} and {b}]", f"[absolute {a}]"]
        return self.pick([*usual, *rare, f"(-{a})", f"(!{a})", f"({a} ^ 2)", f"(1@({a} * 7))"])

    def test(self, names):
        return f"{self.number(names)} {self.pick(COMPARISONS)} {self.pick([*'123', *names])}"

    def result(self, names, calls):
        a, die = self.number(names, 2), self.die(SMALL)
        usual = [a] * 6 + [self.pick(names), f"{a} + {die}", f"{{{a}, 1}}", "d{}", die, "1"]
        called = [form.format(a=a, call=call) for call in calls for form in _AROUND_A_CALL]
        return "result: " + self.pick(called if called and self.often(0.6) else usual)

    def block(self, names, depth, calls=(), ends=0.9):
        lines = [self.statement(names, depth, calls) for _ in range(self.pick([0, 1, 1, 2, 3]))]
        if self.often(ends):
            lines.append(self.result(names, calls))
        return "{\n" + "\n".join(lines) + "\n}"

    def statement(self, names, depth, calls):
        target = self.pick("HHHTP" + names[0].strip("RS"))
        kind = self.pick(["set", "add", "if", "if", "else", "loop"] if depth else ["set", "add"])
        if kind in ("set", "add"):
            return f"{target}: {f'{target} + ' if kind == 'add' else ''}{self.number(names)}"
        if kind == "loop":
            return self.loop(names, depth, calls)
        branch = f"if {self.test(names)} {self.block(names, depth - 1, calls, 0.6)}"
        return branch + (f" else {self.block(names, 0, calls, 0.5)}" if kind == "else" else "")

    def loop(self, names, depth, calls=()):
        roll = self.pick([name for name in names if name in "RS"] or [f"{{1, {names[0]}}}"])
        over = self.pick([roll, roll, f"[reverse {roll}]", f"{{1..#{roll}}}"])
        name = "P" if ".." in over else "V"
        inner = self.block(name * 3 + names, depth - 1, calls, ends=0.05)
        return f"loop {name} over {over} {inner}"

    def fresh(self):
        """Variables that a body does not reset carry over from case to case."""
        return self.pick(["", "H: 0", "H: 0 T: 1 P: 1 V: 0", "H: 0 T: 1 P: 1 V: 0"]) + "\n"

    def body(self, names, calls=()):
        return "{\n" + self.fresh() + self.block(names, 2, calls)[1:]


_AROUND_A_CALL = ["{call}", "{call}", "1 + {call}", "{a} + {call}", "{call} * 2", "{call} > {a}"]


def several_dice(w):
    """Some of the parameters may go unread."""
    names = "".join(w.random.sample("ABC", w.pick([1, 2, 3, 3]))) * 2 + "H"
    return f"""function: f A:n B:n C:n {w.body(names)}
        output [f ({w.die(SMALL)}) ({w.die(SMALL)}) ({w.die([*SMALL, "2"])})]"""


def sorted_rolls(w):
    kind, names = w.pick([("S:s", "RRSSH"), ("S:s", "RRH"), ("A:n", "RRAH")])
    return f"""function: f R:s and {kind} {w.body(names)}
        output [f {w.die(POOLS)} and {w.die(["2d2", "2d3", "d3", "2", "{3,1}"])}]"""


def loop_over_a_roll(w):
    name, over, x = w.pick([("V", "R", "V"), ("V", "[reverse R]", "V"), ("P", "{1..#R}", "P@R")])
    test = f"{x} {w.pick(COMPARISONS)} {w.pick([*'123TH', '1@R'])}"
    steps = [
        f"H: H + {x}", f"H: H + ({test})", f"H: H * 2 + {x}", f"T: {x}", f"T: T * {x}",
        f"H: [highest of H and {x}]", f"H: H + {name} * {x}", "H: H + 1", "T: T - 1",
        f"H: H + {x} / 2", f"H: H + (R = {x})", "H: H + d2", f"L: {{L, {x}}}",
    ]  # fmt: skip
    exits = [f"result: {x}", "result: H", "result: d{}"]
    forms = [f"if {test} {{\n{w.pick(steps + exits)}\n}}" for _ in range(8)]
    forms += [f"if {test} {{\n{w.pick(steps)}\n}} else {{\n{w.pick(steps)}\n}}" for _ in range(4)]
    inside = "\n".join(w.pick(steps + forms) for _ in range(w.pick([1, 2, 3])))
    return f"""L: {{}} function: f R:s {{ {w.pick(["L: {}", "L: {}", ""])} {w.fresh()}
        loop {name} over {over} {{\n{inside}\n}}
        result: {w.pick(["H", "H", "H + T", f"H * 9 + {name}", "H + #L + 2@L", "H + 1@R"])}
        }}
        output [f {w.die(POOLS)}]"""


def in_stages(w):
    """Bodies of several steps that copy their rolls, pass them on and overwrite their dice."""

    def read():
        roll, n = w.pick("RRS"), w.pick("0123")
        return w.pick([
            f"P@{roll}", f"P@{roll}", f"(P+1)@{roll}", f"(P-1)@{roll}", f"{n}@{roll}", f"#{roll}",
            f"({roll} = P)", f"({roll} = {n})", f"[count {{P, {n}}} in {roll}]", f"[at {roll}]",
            f"[{roll} contains P]", f"P@[sort {roll}]", f"P@[same {roll}]", "[outer]", "A", "B",
            f"[nested {roll} 2d2 A]", f"{{P, {n}}}@{{{roll}}}", "T", "H", "P", n,
        ])  # fmt: skip

    def step(depth):
        simple = [f"H: H * 2 + {read()}"] * 3 + [f"{w.pick('TTABP')}: {read()}"] * 2
        simple.append(w.pick(["S: R", "R: S", "R: {2, 1}", "H: H + d2", "S: [same R]"]))
        if depth == 0 or w.often(0.3):
            return w.pick(simple)
        inner = "\n".join(step(depth - 1) for _ in range(w.pick([1, 1, 2])))
        if w.often(0.4):
            inner += w.pick(["", "", "\nresult: H", "\nresult: d{}", "\nresult: T + d2"])
            return f"if {read()} {w.pick(COMPARISONS)} {read()} {{\n{inner}\n}}"
        over = w.pick(["R", "S", "{1..#R}", "{1..3}", "{3, 1}", "{A, B}", "{B, A, B}", "{1..A}"])
        return f"loop {w.pick('PPPPTA')} over {over} {{\n{inner}\n}}"

    steps = "\n".join(step(2) for _ in range(w.pick([1, 2, 3])))
    first, second = w.pick([("d3", "2"), ("2", "d2"), ("d{0,1,1}", "d2"), ("1", "2")])
    return f"""function: at X:s {{ result: P@X }}
        function: same X {{ result: X }}
        function: outer {{ result: P@R + B }}
        function: nested X:s Y:s Z:n {{ U: 0 loop V over Y {{ U: U + V@X }} result: U + Z }}
        function: f R:s S:s A:n B:n {{ {w.fresh()} {steps}
        result: {w.pick(["H", "H + T", "H * 5 + P", f"H + {read()}"])}
        }}
        output [f ({w.die(POOLS)}) ({w.die(["2d2", "d2", "{3,1}"])}) ({first}) ({second})]"""


def recursion(w):
    die = w.die(["d2", "d3", "d{0,1,1}"])
    calls = [f"[f {die} and B]", f"[f {die} and B - 1]", "[f A - 1 and B]", f"[g {die}]", "[g B]"]
    return f"""function: f A:n and B:n {w.body("AABH", calls)}
        function: g A:n {w.body("AAB", [f"[g {die}]", f"[f A and {die}]"])}
        B: 1
        output [f {die} and 2]
        output [g {die}]
        set "maximum function depth" to {w.pick("123")}
        output [f {die} and 2]"""


def changing_depth(w):
    """The same call from several depths, so that only some of its runs are cut short."""
    step = w.pick(["1 + [down N - 1]", "d2 + [down N - 1]", "[down N - d2] + 1", "[down N - 1]"])
    end = w.pick(["0", "[absolute N]", "d2", "[explode d2]"])
    calls = [f"output [wait {w.pick('0123')} for {w.pick(['1', '2', 'd2'])}]" for _ in range(5)]
    return f"""set "maximum function depth" to {w.pick("3456")}
        function: down N:n {{ if N <= 0 {{ result: {end} }} result: {step} }}
        function: wait K:n for X {{ if K {{ result: [wait K - 1 for X] }} result: [down X] }}
        {" ".join(calls)}"""


def carried_over(w):
    """Each case sees what earlier ones assigned, even those whose parameters it cannot read."""
    kind, names = w.pick([("A:n", "AH"), ("R:s", "RH")])
    change = w.pick(["H: H + 1", "H: !H", f"H: H + {w.term(names)}", f"H: {w.term(names)}"])
    return f"""function: seen {{ result: H }}
        function: f {kind} and B:n {{
        {w.pick([change, f"if {w.test(names)} {{ {change} }}"])}
        result: {w.pick(["H", "[seen]", "H * B", f"H + {w.term(names)}"])}
        }}
        output [f {w.die(POOLS)} and {w.die(SMALL)}]
        output H"""


def dynamic_scope(w):
    """The same call, after a change to something that it reads but is not passed."""
    change = w.pick([
        "G: 3", "H: 2", "A: 2", "G: d2", "G: {1, 2}", "function: h { result: T + 1 }",
        'set "position order" to "lowest first"', 'set "position order" to "highest first"',
        'set "explode depth" to 3', 'set "maximum function depth" to 2',
        "function: absolute X:n { result: G }", "function: count X:s in Y:s { result: 1@Y }",
        "function: highest of X:n and Y:n { result: X + H }", "function: reverse X:s { result: X }",
    ])  # fmt: skip
    outputs = f"output [f {w.die(SMALL)}]\noutput [g {w.die(POOLS[:5])}]\noutput [h]"
    return f"""A: 1
        function: h {w.body("AGHT", ["[explode d2]", "1@2d2"])}
        function: g R:s {w.body("RRAGH", ["[h]"])}
        function: f A:n {w.body(w.pick(["AGH", "GH"]), ["[h]", "[g 2d2]", "[g {G, 1}]"])}
        {outputs}\n{change}\n{outputs}"""


def any_values(w):
    """Numbers, sequences, dice and empty dice in every place, whether they belong there or not."""

    def value(depth):
        if depth == 0:
            return w.pick([*"AABB123", w.pick(SMALL), w.pick(POOLS[:5]), w.pick(ODD)])
        a, b = f"({value(depth - 1)})", f"({value(w.pick(range(depth)))})"
        return w.pick([
            *[f"{a} {w.pick([*OPERATORS, 'd', '@', '^'])} {b}"] * 10, f"{w.pick('-!#d+')}{a}",
            f"{{{a}, {b}}}", f"{{1..{b}, {a}:2}}", f"{{1, 2}}@{a}", f"2d{a}", f"[absolute {a}]",
            f"[{a} contains {b}]", f"[count {a} in {b}]", f"[explode {a}]", f"[maximum of {a}]",
            f"[{w.pick(['highest', 'lowest', 'middle'])} {b} of {a}]", f"[sort {a}]",
            f"[{w.pick(['highest', 'lowest'])} {w.pick(['', '2'])} of {a} and {b}]",
            f"[reverse {a}]",
        ])  # fmt: skip

    first, second = (w.pick([*SMALL, *POOLS[:3], *ODD]) for _ in range(2))
    return f"""function: f A{w.pick(KINDS)} and B{w.pick(KINDS)} {{
        result: {value(w.pick([1, 1, 2]))}
        }}
        X: [f {first} and {second}]
        output X output #X output 1@X"""


def shared_dice(w):
    """Many uses of the same dice, each of which may meet what another left in memory."""

    def use():
        a, b, n, m = w.pick("XXXYZ"), w.pick("XYZ"), w.pick("0123"), w.pick("123")
        return w.pick([
            f"{a} + {n}", f"{n} - {a}", f"{a} - {b}", f"{a} + {b} + {a}", f"-{a}", f"({n})d{a}",
            f"(-{m})d{a}", f"{a} {w.pick(OPERATORS)} {n}", f"{n} {w.pick(OPERATORS)} {a}",
            f"{a} {w.pick(OPERATORS)} {b}", f"{n}@{a}", f"{{2, {m}, 3}}@{a}", f"#{a}", f"d{{{a}}}",
            f"[{w.pick(['highest', 'lowest', 'middle'])} {n} of {a}]", f"[maximum of {a}]",
            f"[count {{{n}, {m}}} in {a}]", f"[top {a}]", f"[plus {a} and {b}]",
        ])  # fmt: skip

    lines = [w.pick([f"output {use()}"] * 3 + [f"{w.pick('YZ')}: {use()}"]) for _ in range(12)]
    return f"""function: top R:s {{ result: 1@R }}
        function: plus A:n and B:d {{ if A {{ result: A - B }} }}
        X: {w.die(POOLS)} Y: {w.die(SMALL)} Z: -X
        """ + "\n".join(lines)


def mistakes(w):
    """A slip that only some cases reach, or none, and whose value may never be used."""
    slip = w.pick([
        "T: Z", "T: 0 * Z", "T: 1 | Z", "T: [missing A]", "T: [later]", "if d2 { }", "if R { }",
        "loop V over A { }", "loop V over d2 { }", "T: d2@R", "T: {1..d2}", "T: {A:d2}",
        "T: [g Z]", "T: [g A]", "Z: 1", "if [g d2] { }",
    ])  # fmt: skip
    return f"""function: g X:n {{\nif X = {w.pick("1239")} {{\nresult: Z\n}}\nresult: 1\n}}
        function: f A:n and R:s {{ {w.fresh()}
        if {w.test("AR")} {w.block("AR", 0, ends=0.6)}
        if {w.test("ARH")} {{\n{slip}\n}}
        result: {w.pick(["1", "A", "1@R", "T"])}
        }}
        output [f {w.die(SMALL)} and {w.die(POOLS)}]
        function: later {{ result: 1 }}
        {w.pick([""] * 9 + ['set "explode depth" to 0', 'set "speed" to 1', "output 1 +"])}"""


FAMILIES = [
    several_dice, sorted_rolls, loop_over_a_roll, in_stages, recursion, changing_depth,
    carried_over, dynamic_scope, any_values, shared_dice, mistakes,
]  # fmt: skip


def write(family, random):
    writer = Writer(random)
    return writer.settings() + family(writer)
