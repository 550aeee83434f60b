"""When a search for formulas expects no more progress."""

from ...engine.work import SECOND
from ...jit import kernel

_SETTLED_AFTER, _LEAST_WAIT = 2, 3 * SECOND


@kernel
def has_settled(work: int, improved_at: int) -> bool:
    """Whether the best formula has stood for much longer than the work that it took to find."""
    return work - improved_at > max(_SETTLED_AFTER * improved_at, _LEAST_WAIT)
