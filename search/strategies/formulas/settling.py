"""When a search for formulas expects no more progress."""

from ...jit import kernel

_SETTLED_AFTER = 2


@kernel
def has_settled(work: int, improved_at: int, least_wait: int) -> bool:
    """Whether the best formula has stood for much longer than the work that it took to find."""
    return work - improved_at > max(_SETTLED_AFTER * improved_at, least_wait)
