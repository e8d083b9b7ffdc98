"""Text to nested tuples, by recursive descent. Each tuple starts with the name of its kind."""

import re

LOOSEST_FIRST = ["& |", "= != < <= > >=", "+ -", "* /", "^", "@", "d"]
SYMBOL = r'"[^"]*"|\d+|[A-Z_]+|\.\.|[<>!]=|\S'
KEYWORD = "output|named|result|set|to|loop|over|function|if|else"


class Mistake(Exception):
    """What kind of thing is wrong, and the line on which its statement starts."""

    def __init__(self, kind, line=None):
        self.kind, self.line = kind, line


class Parser:
    def __init__(self, source):
        def blank(found):
            return found[0] if found[0][0] == '"' else re.sub(".", " ", found[0])

        self.text, self.at = re.sub(r'"[^"]*"|\\[^\\]*\\', blank, source), 0

    def peek(self, words=KEYWORD):
        found = re.compile(rf"\s*({words}|{SYMBOL}|$)").match(self.text, self.at)
        self.start, self.end = found.span(1)
        return found[1]

    def take(self, pattern, words=KEYWORD):
        """The next token if it fits the pattern, or else None."""
        token = self.peek(words)
        if not re.fullmatch(pattern, token):
            return None
        self.at = self.end
        return token

    def need(self, pattern):
        if not (token := self.take(pattern)):
            raise Mistake("syntax")
        return token

    def statements(self, closer, in_function):
        found = []
        while self.peek() != closer:
            if found and found[-1][0] == "result":
                raise Mistake("syntax")
            line = self.text.count("\n", 0, self.start) + 1
            kind, *parts = self.statement(in_function)
            if kind in (("output", "set", "function") if in_function else ("result",)):
                raise Mistake("syntax")
            found.append((kind, line, *parts))
        return found

    def block(self, in_function):
        self.need("{")
        found = self.statements("}", in_function)
        self.need("}")
        return found

    def statement(self, in_function):
        word = self.need("[A-Z_]+|output|result|set|loop|function|if")
        if word == "output":
            value = self.expression()
            return word, value, self.need('"[^"]*"')[1:-1] if self.take("named") else None
        if word == "set":
            name = self.need('"[^"]*"')[1:-1]
            self.need("to")
            text = self.take('"[^"]*"')
            return word, name, ("constant", text[1:-1]) if text else self.expression()
        if word == "loop":
            name = self.need("[A-Z_]+")
            self.need("over")
            return word, name, self.expression(), self.block(in_function)
        if word == "if":
            test, then, otherwise = self.expression(), self.block(in_function), []
            if self.take("else"):
                if self.peek() == "if":
                    line = self.text.count("\n", 0, self.start) + 1
                    kind, *parts = self.statement(in_function)
                    otherwise = [(kind, line, *parts)]
                else:
                    otherwise = self.block(in_function)
            return word, test, then, otherwise
        self.need(":")
        if word == "function":
            return word, *self.heading(), self.block(in_function=True)
        return (
            (word, self.expression()) if word == "result" else ("assign", word, self.expression())
        )

    def heading(self):
        words, parameters = [], []
        while word := self.take("[a-z]+|[A-Z_]+", "[a-z]+"):
            words.append(word if word.islower() else "_")
            if not word.islower():
                parameters.append((word, self.need("[nsd?]") if self.take(":") else "?"))
        return " ".join(words), parameters

    def expression(self, words=KEYWORD, level=0):
        """Inside a call any run of small letters is a word, so only a lone `d` is an operator."""
        if level == len(LOOSEST_FIRST):
            return self.operand(words)
        left = self.expression(words, level + 1)
        while (symbol := self.peek(words)) in LOOSEST_FIRST[level].split():
            self.at = self.end
            left = "binary", symbol, left, self.expression(words, level + 1)
        return left

    def operand(self, words):
        token = self.need(r"\d+|[A-Z_]+|[-+!#d({\[]")
        if token.isdigit():
            return "constant", int(token)
        if token in "-+!#d":
            return "unary", token, self.operand(words)
        if token == "(":
            inside = self.expression()
            self.need(r"\)")
            return inside
        if token == "{":
            return "sequence", self.elements()
        return self.call() if token == "[" else ("variable", token)

    def elements(self):
        found = []
        while not self.take("}"):
            if found:
                self.need(",")
            first = self.expression()
            last = self.expression() if self.take(r"\.\.") else None
            found.append((first, last, self.expression() if self.take(":") else ("constant", 1)))
        return found

    def call(self):
        words, arguments = [], []
        while not self.take("]"):
            if word := self.take("[a-z]{2,}|[a-ce-z]", "[a-z]+"):
                words.append(word)
            else:
                words.append("_")
                arguments.append(self.expression("[a-z]+"))
        return "call", " ".join(words), arguments


def parse(source):
    return Parser(source).statements("", in_function=False)
