"""One body as a program, to call natively and as exported Python."""

import sexpr
from sexpr.export import to_python


def exported(program):
    module = {"__name__": __name__}
    exec(to_python(program), module)
    return module["program"]


def function(parameter, result, body, declarations=""):
    text = f"{declarations} (input x {parameter}) (primitive (f) {result} {body}) (main {result})"
    return sexpr.loads(text).parse("f")
