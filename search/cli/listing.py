"""The command `sexpr list`."""

from .options import JsonOption
from .output import print_fields, print_json


def list_problems(as_json: JsonOption = False) -> None:
    """List the problems that come with sexpr-search."""
    from sexpr.syntax.files import shipped_problems

    summaries = {
        name: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("; ")
        for name, path in shipped_problems().items()
    }
    if as_json:
        print_json([{"problem": name, "summary": text} for name, text in summaries.items()])
    else:
        print_fields(summaries.items())
