"""Random well-typed problems as .sexp text."""

import dataclasses
import functools
import itertools
import math

from sexpr.builtins import BUILTINS
from sexpr.builtins.registry import Effect
from sexpr.syntax.forms import write
from sexpr.types import ANY, BOOL, FLOAT, INT, STRING, UNIT, Arrow, Pair, Vector, substitute

INTS, ANYS = Vector(INT), Vector(ANY)
VECTORS = (INTS, Vector(FLOAT), Vector(BOOL), Vector(INTS), ANYS)
PAIRS = (Pair(INT, STRING), Pair(BOOL, INTS), Pair(STRING, ANY))
ODD_INTS = (-(2**63), 2**63 - 1, 2**53 + 1, 2**32, 2**31, -(2**31) - 1, 255, 128, 64, 63, -64)
_UNWRITTEN = (UNIT, ANY, ANYS, PAIRS[2])
"""The types that no input has."""
ODD_FLOATS = (
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    1e300,
    -1e19,
    2.0**63,
    5e-324,
    math.inf,
    -math.inf,
    math.nan,
)


@dataclasses.dataclass(frozen=True)
class Style:
    """What the bodies of a problem may use."""

    types: tuple
    effects: bool = False
    dynamic: bool = False
    functions: bool = False
    lookups: bool = False


STYLES = {
    "bits": Style((BOOL,)),
    "floats": Style((FLOAT, BOOL)),
    "numbers": Style((INT, FLOAT, BOOL)),
    "lookups": Style((INT, FLOAT, BOOL), lookups=True),
    "state": Style((INT, BOOL, UNIT), effects=True),
    "arrays": Style((INT, BOOL, UNIT, INTS), effects=True),
    "everything": Style((INT, FLOAT, BOOL, UNIT, ANY, STRING, *VECTORS), effects=True),
    "text": Style((STRING, INT, INTS, BOOL, UNIT, Vector(STRING)), effects=True),
    "pairs": Style((INT, BOOL, STRING, UNIT, ANY, INTS, *PAIRS, Vector(PAIRS[0])), effects=True),
    "functions": Style((INT, BOOL, INTS, FLOAT, UNIT, ANY), effects=True, functions=True),
    "dynamic": Style((INT, FLOAT, BOOL, UNIT, ANY, INTS), effects=True, dynamic=True),
}


def random_value(random, type_):
    odd = random.random() < 0.12
    if type_ == INT:
        return random.choice(ODD_INTS) if odd else random.randint(-2, 5)
    if type_ == FLOAT:
        return random.choice(ODD_FLOATS) if odd else round(random.gauss(0, 3), random.randint(0, 9))
    if type_ == STRING:
        return "".join(random.choices("aaB 7ß€", k=random.randint(0, 4)))
    if type_ == ANY:
        return random_value(random, random.choice((INT, FLOAT, UNIT)))
    if isinstance(type_, Pair):
        return tuple(random_value(random, part) for part in type_.arguments)
    if isinstance(type_, Vector):
        return [random_value(random, type_.element) for _ in range(random.randint(1, 5))]
    return random.random() < 0.5 if type_ == BOOL else None


@dataclasses.dataclass(frozen=True)
class Name:
    """A variable; or with `parameters`, something to call. A lazy parameter has none."""

    text: str
    type: object
    parameters: tuple | None = None
    assignable: bool = False


class Author:
    """Writes one problem. Each method from `expression` on gives text of the type asked for."""

    def __init__(self, random, style):
        self.random, self.style, self.serial = random, style, 0
        self.result = None
        """The type that `return` takes here."""
        self.spent = set()
        """Lazy parameters not to force again, as that would keep a pure problem out of lanes."""

    def problem(self):
        random, style = self.random, self.style
        held = [type_ for type_ in style.types if type_ not in _UNWRITTEN]
        inputs = [self.name("x", type_) for type_ in held + random.choices(held[:3], k=3)]
        main = ANY if style.dynamic and random.random() < 0.9 else random.choice(style.types)
        lines = ["(typing dynamic)"] * style.dynamic
        lines += [f"(input {each.text} {each.type})" for each in inputs]
        scope = inputs * 1
        if ANY in style.types:
            lines.append("(define (any (x Any)) Any x)")
        for type_ in random.sample(held, min(2, len(held))):
            constant = self.name("c", type_)
            lines.append(f"(define {constant.text} {self.literal(type_)})")
            if isinstance(
                type_, Vector | Pair
            ):  # hidden from the checker, which would refuse a write
                lines.append(f"(define (get-{constant.text}) {type_} {constant.text})")
                constant = Name(f"get-{constant.text}", type_, parameters=())
            scope.append(constant)
        states = []
        for type_ in random.choices(style.types, k=4 * style.effects):
            states.append(self.name("s", type_, assignable=True))
            lines.append(f"(state {states[-1].text} {type_} {self.leaf(type_, scope)})")
        scope += states * 2
        for _ in range(2):
            lines.append(self.function("define", self.type(), scope))
        if style.effects and random.random() < 0.3:
            scope.append(Name("self", main, tuple((each.type, False) for each in inputs)))
        for type_ in [main, main, *random.choices(style.types, k=4)]:
            lines.append(self.function("primitive", type_, scope * 1))
        lines += self.vocabulary(main)
        rows = (" ".join(write(random_value(random, x.type)) for x in inputs) for _ in range(11))
        lines.append(f"(cases (rows {' '.join(f'({row})' for row in rows)}))")
        return "\n".join(lines + self.harness(main, inputs + states))

    def vocabulary(self, main):
        lines, random = [], self.random
        for type_, builtins, constant in (
            (BOOL, "if and or not xor", "(choice true false)"),
            (INT, "if + - * / % mod > =", "(uniform -3 6)"),
            (FLOAT, "if + - * / % sin exp < min", "(normal 0.0 2.0)"),
            (STRING, "if append slice sort length < =", '(choice "" "a" "€ B")'),
        ):
            if type_ in self.style.types:
                lines.append(f"(use {type_} {' '.join(random.sample(builtins.split(), 3))})")
                lines.append(f"(ephemeral k{type_} {type_} {constant})")
        for type_ in self.style.types:
            if type_ in _UNWRITTEN:
                lines.append(f"(primitive (leaf{len(lines)}) {type_} {self.literal(type_)})")
        steps = 10**7 if self.style.lookups else 300  # lanes allow for the longest loops
        limits = f"(limits :loop 4 :loops 12 :calls 4 :steps {steps} :memory 120)"
        return [*lines, f"(main {main})", limits]

    def harness(self, main, variables):
        """An error form that depends on the result, and on all that a program may have changed."""
        first = variables[0].text
        if self.style.types == (BOOL,):
            return [f"(output y Bool (xor {first} {variables[1].text}))"]
        if main == FLOAT and not self.style.effects:
            target = f"(if (< (abs {first}) 9) (float {first}) 0.0)"
            return [f"(output y Float {target})", "(scoring :tolerance 4.0 :fault 99.0)"]
        seen = [Name("(program)", main)] * self.random.randint(1, 2)
        seen += variables * self.style.effects
        terms = [f"(* {2 * k + 1} {_digest(each.text, each.type)})" for k, each in enumerate(seen)]
        return [
            f"(error (mod (+ 0 {' '.join(terms)}) 1000003))",
            "(scoring :tolerance 1000 :fault 2000000)",
        ]

    def function(self, keyword, result, scope):
        """A helper or a primitive, which is added to the scope."""
        random, effects = self.random, self.style.effects
        recursive = keyword == "define" and effects and random.random() < 0.3
        count = random.randint(1, 3)
        signature = [(self.type(), not recursive and random.random() < 0.3) for _ in range(count)]
        if self.style.functions and not recursive:
            signature += [(self.arrow(), False) for _ in range(random.randint(0, 2))]
            random.shuffle(signature)
        own = self.name(keyword[0], result, parameters=tuple(signature))
        parameters = [self.parameter(type_, lazy) for type_, lazy in signature]
        self.result = result
        body = self.expression(result, scope + parameters * 6 + [own] * 3 * recursive, 4)
        self.result = None
        scope += [own] * 2
        declared = " ".join(
            f"({each.text} {f'(Lazy {type_})' if lazy else type_})"
            for each, (type_, lazy) in zip(parameters, signature, strict=True)
        )
        return f"({keyword} ({own.text} {declared}) {result}\n  {body})"

    def parameter(self, type_, lazy):
        if isinstance(type_, Arrow):
            takes = tuple((each, False) for each in type_.parameters)
            return self.name("f", type_.result, parameters=takes)
        return self.name("a", type_, parameters=() if lazy else None)

    def arrow(self):
        return Arrow(*(self.type() for _ in range(self.random.randint(2, 4))))

    def name(self, prefix, type_, **details):
        self.serial += 1
        return Name(f"{prefix}{self.serial}", type_, **details)

    def type(self):
        return self.random.choice(self.style.types[:3] + self.style.types)

    def expression(self, type_, scope, depth):
        if isinstance(type_, Arrow):
            bound = [self.name("v", each, assignable=True) for each in type_.parameters]
            body = self.expression(type_.result, [*scope, *bound * 6], depth)
            return f"(fn ({' '.join(each.text for each in bound)}) {body})"
        if depth <= 0 or self.random.random() < 0.1:
            return self.leaf(type_, scope)
        forms = [self.builtin] * 5 + [self.conditional, self.let, self.call, self.call, self.leave]
        if self.style.effects:
            forms += [self.begin] * 3 + [self.loop, self.loop, self.convert, self.vector]
            forms += [self.assignment] * 4
        if self.style.lookups:
            forms += [self.lookup, self.lookup, self.plain_loop, self.plain_loop]
        while not (text := self.random.choice(forms)(type_, scope, depth - 1)):
            pass
        return text

    def leaf(self, type_, scope):
        names = [each for each in scope if each.type == type_ and not each.parameters]
        if not names or self.random.random() < 0.2:
            return self.literal(type_)
        return self.use(self.random.choice(names), scope, 0)

    def literal(self, type_):
        if type_ == ANYS:
            return f"[{self.literal(ANY)} {self.literal(ANY)}]"
        if isinstance(type_, Pair):
            return f"(pair {' '.join(map(self.literal, type_.arguments))})"
        if isinstance(type_, Vector) and isinstance(type_.element, Pair):
            return f"[{self.literal(type_.element)} {self.literal(type_.element)}]"
        text = write(random_value(self.random, type_))
        return f"(any {text})" if type_ == ANY else text

    def use(self, name, scope, depth):
        if name.parameters is None:
            return name.text
        if name in self.spent:
            return self.literal(name.type)
        if not name.parameters and not self.style.effects:
            self.spent.add(name)
        return self.form(name.text, [type_ for type_, _ in name.parameters], scope, depth)

    def form(self, head, types, scope, depth):
        return f"({' '.join([head, *(self.expression(each, scope, depth) for each in types)])})"

    def call(self, type_, scope, depth):
        names = [each for each in scope if each.type == type_ and each.parameters is not None]
        return names and self.use(self.random.choice(names), scope, depth)

    def builtin(self, type_, scope, depth):
        choices = {}
        for overload in (each for overloads in BUILTINS.values() for each in overloads):
            if Effect.RANDOM in overload.effects or (overload.effects and not self.style.effects):
                continue
            for result, *types in _signatures(overload, self.style.types):
                if result == type_:
                    extra = types[:1] * (overload.folds and self.random.random() < 0.3)
                    choices.setdefault(overload.name, []).append(types + extra)
        if not choices:
            return None
        name = self.random.choice(list(choices))
        types = self.random.choice(choices[name])
        indices = {"ref": 1, "put!": 1, "swap!": 2, "slice": 2}.get(name)
        if not indices or self.random.random() < 0.15:
            return self.form(name, types, scope, depth)
        # Most indices are kept in range, or faults would hide everything else.
        vector = self.name("v", types[0])
        parts = [self.expression(each, scope, depth) for each in types]
        parts[1 : 1 + indices] = [f"(mod {i} (length {vector.text}))" for i in parts[1:][:indices]]
        return f"(let (({vector.text} {parts[0]})) ({name} {vector.text} {' '.join(parts[1:])}))"

    def conditional(self, type_, scope, depth):
        shapes = [("if", [BOOL, type_, type_])]
        if type_ == BOOL:
            shapes += [("and", [BOOL] * 2), ("or", [BOOL] * 3)]
        if type_ == UNIT:
            shapes += [("when", [BOOL, UNIT]), ("unless", [BOOL, UNIT, UNIT])]
        if ANY in self.style.types:
            shapes.append(("if", [ANY, type_, type_]))
        if self.random.random() < 0.8:
            return self.form(*self.random.choice(shapes), scope, depth)
        tests = [self.expression(BOOL, scope, depth - 1) for _ in range(2)] + ["else"]
        return f"(cond {' '.join(self.form(test, [type_], scope, depth - 1) for test in tests)})"

    def let(self, type_, scope, depth):
        local = self.name("v", self.type(), assignable=True)
        inner = [*scope, *[local] * 6]
        body = self.expression(type_, inner, depth)
        if self.random.random() < 0.4:
            change = self.form(f"set! {local.text}", [local.type], inner, depth - 1)
            body = f"(when {self.expression(BOOL, inner, 1)} {change}) {body}"
        return f"(let (({local.text} {self.expression(local.type, scope, depth)})) {body})"

    def leave(self, type_, scope, depth):
        early = self.form("return", [self.result], scope, depth - 1)
        test, rest = self.expression(BOOL, scope, depth), self.expression(type_, scope, depth)
        return f"(begin (when {test} {early}) {rest})"

    def begin(self, type_, scope, depth):
        return self.form("begin", [self.random.choice((UNIT, self.type())), type_], scope, depth)

    def assignment(self, type_, scope, depth):
        target = self.random.choice([each for each in scope if each.assignable])
        return type_ == UNIT and self.form(f"set! {target.text}", [target.type], scope, depth)

    def loop(self, type_, scope, depth):
        if type_ not in (INT, FLOAT, UNIT):
            return None
        if type_ == UNIT and self.random.random() < 0.6:
            head = self.random.choice(["while"] + ["braked-while"] * 5)
            return self.form(head, [BOOL, UNIT, self.type()], scope, depth)
        counter = self.name("k", INT)
        start, below = (self.expression(INT, scope, min(1, depth)) for _ in range(2))
        head = "for" if type_ == UNIT else "sum"
        start = self.random.choice((start, "0", "-1"))
        inner = [*scope, *[counter] * 6]
        return self.form(f"{head} ({counter.text} {start} {below})", [type_], inner, depth)

    def lookup(self, type_, scope, depth):
        table = random_value(self.random, Vector(type_))
        index = self.expression(INT, scope, depth)
        if self.random.random() < 0.8:
            index = f"(mod {index} (length {write(table)}))"
        if type_ == BOOL and self.random.random() < 0.3:
            return f"(index? {write(table)} {self.expression(INT, scope, depth)})"
        return f"(ref {write(table)} {index})"

    def plain_loop(self, type_, scope, depth):
        """A loop that can run in lanes, unless it happens to be long."""
        counter, local = self.name("k", INT), self.name("v", type_)
        inner = [each for each in scope if each.parameters is None] + [counter, local] * 4
        start, below = (
            f"(mod {self.leaf(INT, inner[:-8])} {n})" for n in (3, 70 if depth % 2 else 6)
        )
        make = self.random.choice([self.builtin, self.lookup])
        term = make(type_, inner, 0) or local.text
        head = f"({counter.text} {start} {below})"
        loop = (
            f"(for {head} (when {self.leaf(BOOL, inner)} (set! {local.text} {term}))) {local.text}"
        )
        if type_ != BOOL and self.random.random() < 0.5:
            loop = f"(sum {head} {term})"
        return f"(let (({local.text} {self.leaf(type_, scope)})) {loop})"

    def convert(self, type_, scope, depth):
        if ANY not in self.style.types:
            return None
        if type_ == ANY:
            return self.form("any", [self.type()], scope, depth)
        if type_ == BOOL and self.random.random() < 0.7:
            wanted = self.random.choice([each for each in self.style.types if each != ANY])
            return self.form(f"is? {wanted}", [ANY], scope, depth)
        boxed = self.name("v", ANY).text
        guard = f"(is? {type_} {boxed})" if self.random.random() < 0.9 else "true"
        choice = f"(if {guard} (as {type_} {boxed}) {self.leaf(type_, scope)})"
        return f"(let (({boxed} {self.expression(ANY, scope, depth)})) {choice})"

    def vector(self, type_, scope, depth):
        if not isinstance(type_, Vector):
            return None
        return f"[{' '.join(self.expression(type_.element, scope, depth) for _ in range(2))}]"


@functools.cache
def _signatures(overload, types):
    """Each result and parameters that a builtin can have, where its parameters have these types."""
    found = []
    for chosen in itertools.product(types, repeat=len(overload.variables)):
        bindings = dict(zip(overload.variables, chosen, strict=True))
        found.append([substitute(t, bindings) for t in (overload.result, *overload.parameters)])
    return [each for each in found if set(each[1:]) <= set(types)]


def _digest(text, type_, depth=0):
    """An Int that depends on the value."""
    held, index = f"held{depth}", f"index{depth}"
    if isinstance(type_, Pair):
        a, b = map(
            _digest, [f"(first {held})", f"(second {held})"], type_.arguments, [depth + 1] * 2
        )
        return f"(let (({held} {text})) (+ (* 3 {a}) {b}))"
    if isinstance(type_, Vector) or type_ == STRING:
        item = _digest(f"(ref {held} {index})", type_.element, depth + 1)
        return f"(let (({held} {text})) (sum ({index} 0 (length {held})) (* (+ {index} 2) {item})))"
    return {
        INT: text,
        FLOAT: f"(int (* 4096.0 {text}))",
        BOOL: f"(if {text} 1 0)",
        UNIT: f"(begin {text} 0)",
        ANY: f"(let (({held} {text})) (if (is? Int {held}) (as Int {held}) (if {held} 7 0)))",
    }[type_]


def random_problem(random, style):
    return Author(random, STYLES[style]).problem()
