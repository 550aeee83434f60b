"""Lowering `braked-while`, which also ends when it has made too many tests."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ...emit.code import Block
from ...tracing.events import Event
from .locals import Locals

_SAFE_FACTOR = 2**31  # the product of two of these fits in a word


@contextmanager
def braked_loop(locals_: Locals) -> Iterator[Block]:
    """Repeat the `with` block, which makes one test.

    Evolved loops mostly spin until the brake ends them. A pass that leaves all as it was
    would be repeated exactly, so those repeats are charged for and not run.
    """
    machine, keep = locals_.machine, locals_.keep
    code, context, case_left = machine.code, machine.context, machine.braked_tests_left
    loop_left = keep(machine.request.table["loop"])
    with code.loop() as done:
        with code.when((loop_left.value <= 0) | (case_left.value <= 0)):
            machine.trace(Event.BRAKE)
            code.jump(done)
        if context.changes:
            before = context.changes.value, context.steps_left, case_left.value
            changes, steps, tests = map(keep, before)
        loop_left.value -= 1
        case_left.value -= 1
        locals_.braked_loops += 1
        yield done
        locals_.braked_loops -= 1
        if context.changes:
            steps_each, tests_each = steps.value - context.steps_left, tests.value - case_left.value
            with code.when(context.changes.value.eq(changes.value) & (steps_each < _SAFE_FACTOR)):
                repeats = (case_left.value / tests_each).min(loop_left.value).min(_SAFE_FACTOR)
                loop_left.value -= repeats
                case_left.value -= repeats * tests_each
                context.charge(repeats * steps_each)
                machine.work.value -= repeats * steps_each
