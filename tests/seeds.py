"""Seeded runs of a test. SEXPR_FUZZ=20 makes them 20 times as many, with new seeds each time."""

import os
import random
import zlib

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

_FACTOR = int(os.environ.get("SEXPR_FUZZ", "0"))
_SALT = random.getrandbits(64) if _FACTOR else 0


class Seeded(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.first_seed = seed

    def __repr__(self):
        return f"Seeded({self.first_seed})"


def seeded(runs):
    """Give the test an argument `random`. A smaller seed is no simpler, so none is shrunk."""
    options = settings(
        max_examples=runs * (_FACTOR or 1),
        derandomize=not _FACTOR,
        database=None,
        deadline=None,
        phases=[Phase.explicit, Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    return lambda test: options(given(random=st.integers(0, 2**32).map(_for_this_test))(test))


def _for_this_test(draw):
    """Hypothesis always draws 0 first, and the same for each of a test's parameters."""
    test = os.environ["PYTEST_CURRENT_TEST"].partition("::")[2]
    return Seeded(zlib.crc32(f"{_SALT} {test} {draw}".encode()))
