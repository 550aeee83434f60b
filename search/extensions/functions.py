"""Making settings of a user's function.

    def tournament(toolbox, population, count, size: int = 7): ...

becomes a frozen dataclass named `tournament` in a SPEC, with the field `size`.
"""

from __future__ import annotations

import contextlib
import inspect
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, make_dataclass
from functools import partial
from itertools import dropwhile, takewhile
from pathlib import Path
from types import FunctionType, NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, Union, get_args, get_origin

import sexpr
from sexpr import Error

from ..jit.structs import hints_of
from ..settings.spec import Between, Settings

E = TypeVar("E", bound="Extension")
T = TypeVar("T")

_TRACEBACK = "traceback_in_extension"
_PACKAGE = Path(sexpr.__file__).parent, Path(__file__).parents[1], Path(contextlib.__file__)
"""Where the code is that no user wrote. Some of our functions are wrapped by contextlib."""


@dataclass(frozen=True)
class Extension(Settings):
    """Settings that are carried out by a Python function."""

    is_python = True
    function: ClassVar[Callable[..., Any]]
    """The user's function, as it was before it was decorated."""
    takes: ClassVar[tuple[str, ...]]
    """The arguments that come before the function's settings."""

    def __call__(self, *positional: object, **named: object) -> Self:
        """The same function with other settings."""
        return type(self)(*positional, **named)

    def __repr__(self) -> str:
        return f"<{self.noun} {self}>"

    def bound(self, read: Callable[[Any], T]) -> Callable[..., T]:
        """The function with its settings filled in. `read` checks what it returns."""
        own = (each.name for each in fields(self) if not each.kw_only)
        function = partial(self.function, **{name: getattr(self, name) for name in own})

        def call(*arguments: object) -> T:
            try:
                return read(function(*arguments))  # a generator runs as it is read
            except Exception as failure:
                blame(failure, f"the {self.noun} `{self.name}`")
                raise

        return call

    def misuse(self, wanted: str, found: object) -> Error:
        return Error(f"the {self.noun} `{self.name}` must {wanted}, not {describe(found)}")


def blame(failure: Exception, place: str) -> None:
    """Say where the user's code raised this, unless that is said already or it was ours alone."""

    def is_ours(frame: traceback.FrameSummary) -> bool:
        return any(map(Path(frame.filename).is_relative_to, _PACKAGE))

    below = dropwhile(is_ours, _frames(failure))
    frames = list(takewhile(lambda frame: not is_ours(frame), below))
    if (frames or not isinstance(failure, Error)) and _TRACEBACK not in vars(failure):
        lines = [*traceback.format_list(frames[-10:]), *traceback.format_exception_only(failure)]
        failure.add_note(note := f"It was raised in {place}.")
        vars(failure)[_TRACEBACK] = note, f"{place} failed:\n{''.join(lines).rstrip()}"


def _frames(failure: Exception) -> Iterator[traceback.FrameSummary]:
    """Its traceback. A function that cloudpickle has sent names its file only in its globals."""
    trace = failure.__traceback__
    frames = (frame for frame, _ in traceback.walk_tb(trace))
    for summary, frame in zip(traceback.extract_tb(trace), frames, strict=False):
        if summary.filename == "<dynamic-code>" and (file := frame.f_globals.get("__file__")):
            summary = traceback.FrameSummary(file, summary.lineno, summary.name)
        yield summary


def explanation(failure: BaseException) -> str | None:
    """If an extension raised this, even in a worker: its part of the traceback, and later notes."""
    if _TRACEBACK not in vars(failure):
        return None
    note, text = vars(failure)[_TRACEBACK]
    return "\n".join([text, *failure.__notes__[failure.__notes__.index(note) + 1 :]])


def describe(value: object) -> str:
    is_known = value is None or isinstance(value, bool | int | float)
    return repr(value) if is_known else f"a value of type {type(value).__name__}"


def define(base: type[E], function: Callable[..., Any], **constants: object) -> E:
    """Register a subclass for the function, and give its default settings."""
    if not isinstance(function, FunctionType) or not function.__name__.strip("_").isidentifier():
        raise Error(f"an extension is a function made by def, not {function!r:.60}")
    name = function.__name__.strip("_").replace("_", "-").lower()
    if (namesake := base.family().members().get(name)) and namesake.is_shipped():
        raise Error(f"the {base.noun} `{name}` exists already; give your function another name")
    namespace = constants | {
        "name": name,
        "function": staticmethod(function),
        "__doc__": function.__doc__,
        "__module__": function.__module__,
        # The function's name will stand for an instance, and this is how pickle finds the class.
        "__qualname__": f"{function.__qualname__}.__class__",
    }
    settings = [_setting(base, function, each) for each in _settings_of(base, function)]
    kind = make_dataclass(
        function.__name__, settings, bases=(base,), namespace=namespace, frozen=True, repr=False
    )
    kind.__module__ = function.__module__
    defaults: E = kind()
    return defaults


def _settings_of(base: type[Extension], function: FunctionType) -> Sequence[inspect.Parameter]:
    parameters = list(inspect.signature(function).parameters.values())
    fixed, settings = parameters[: len(base.takes)], parameters[len(base.takes) :]
    are_placed = [each.kind <= each.POSITIONAL_OR_KEYWORD for each in fixed]
    has_defaults = [each.default is not each.empty for each in settings]
    if sum(are_placed) < len(base.takes) or not all(has_defaults):
        raise Error(
            f"`{function.__name__}` must take ({', '.join(base.takes)}), and then only settings "
            "that have defaults"
        )
    return settings


def _setting(
    base: type[Extension], function: FunctionType, parameter: inspect.Parameter
) -> tuple[str, Any, Any]:
    """A dataclass's field. Its type is the parameter's annotation, or else its default's."""
    name, default = parameter.name, parameter.default
    what = f"the setting `{name}` of `{function.__name__}`"
    if name == "function" or hasattr(base, name):
        raise Error(f"{what} needs another name, since every {base.noun} has a `{name}`")
    if parameter.annotation is not parameter.empty:
        alone = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
        alone.__annotations__ = {name: parameter.annotation}  # the others may not be importable
        hint = hints_of(alone)[name]
    elif isinstance(default, Settings):
        hint = default.family()
    else:
        hint = type(default)
    if not _can_be_spelt(hint):
        raise Error(
            f"{what} must be a bool, an int, a float, a str, a Literal of words, or an operator or "
            "the like, since a SPEC has to spell it; annotate it as one"
        )
    return name, hint, default


def _can_be_spelt(hint: Any) -> bool:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        kinds = [each for each in arguments if each is not NoneType]
        return len(kinds) == 1 and _can_be_spelt(kinds[0])
    if origin is Annotated:
        return arguments[0] in (int, float) and [*map(type, arguments[1:])] == [Between]
    if origin is Literal:
        return all(isinstance(word, str) and word == word.lower() for word in arguments)
    is_family = not origin and isinstance(hint, type) and issubclass(hint, Settings)
    return is_family or hint in (bool, int, float, str)
