"""Constants, all derived with mpmath in tests/elementary/test_constants.py.

Each polynomial P interpolates its function at the Chebyshev nodes of its interval, which is within
a bit of the best possible. Its coefficients are listed from the lowest power up.
"""

# Each of these three is the sum of its parts.
PI = (3.141592653589793, 1.224646799147353e-16, 2.1657133478438278e-32)
LN2 = (0.6931471805599453, 2.3190468138462996e-17)
TWO_THIRDS = (0.6666666666666666, 3.700743415417188e-17)

SINE = (
    -0.16666666666666666,
    0.008333333333333316,
    -0.00019841269841254795,
    2.7557319219115013e-06,
    -2.505210761086116e-08,
    1.6058976915095007e-10,
    -7.643957622560617e-13,
    2.7312868913092307e-15,
)
"""sin r = r (1 + r² P(r²)), for |r| up to a little over π/2."""

EXPONENTIAL = (
    0.5000000000000001,
    0.16666666666666669,
    0.041666666666624164,
    0.008333333333330065,
    0.0013888888917196719,
    0.00019841269863040545,
    2.4801521322368692e-05,
    2.7557268480310024e-06,
    2.7620075879983367e-07,
    2.5100375832561234e-08,
)
"""exp r = 1 + r + r² P(r), for |r| up to ln 2 / 2."""

LOGARITHM = (
    0.666666666666667,
    0.39999999999899505,
    0.28571428625975487,
    0.2222221113479508,
    0.18182889125261723,
    0.15331721600556042,
    0.14616449685043406,
)
"""log m = 2s + s³ P(s²), where s = (m - 1) / (m + 1), for m from √½ to √2."""

LOGARITHM_TAIL = (
    0.4,
    0.28571428571429364,
    0.22222222221656232,
    0.18181818335314404,
    0.15384594970895457,
    0.13334804238225345,
    0.11706248540922386,
    0.11723051028097753,
)
"""log m = 2s + ⅔ s³ + s⁵ P(s²) to about 66 bits, with s and m as for LOGARITHM."""

INVERSE_PI_BITS = int(
    "28be60db9391054a7f09d5f47d4d377036d8a5664f10e4107f9458eaf7aef1586dc91b8e909374b8"
    "01924bba827464873f877ac72c4a69cfba208d7d4baed1213a671c09ad17df904e64758e60d4ce7d"
    "272117e2ef7e4a0ec7fe25fff7816603fbcbc462d6829b47db4d9fb3c9f2c26dd3d18fd9a797fa8b"
    "5d49eeb1faf97c5ecf41ce7de294a4ba9afed7ec47e3574215",
    16,
)
"""The whole part of 2¹¹⁵⁹ / π."""
