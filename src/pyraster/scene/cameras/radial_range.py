"""How far from the axis OpenCV's radial model holds, and where it has to be bridged.

The model takes a radius r to r N(r²) / D(r²), for cubics N and D. It holds for as long as that rises. Fitted to an
ordinary lens it has more coefficients than it needs, so D often gets a root inside the picture that a root of N almost
cancels. The curve then leaps about within a ring a few pixels wide, and goes on as before. That is no fold: a straight
line across the ring keeps the model one to one.

Roots are found by bisection, because LAPACK rounds differently from one CPU to the next.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

_FARTHEST = 1e6  # a radius: within a millionth of a radian of 90 degrees
_WIDEST_BRIDGE = 0.3  # as a share of its radius
_NEARLY_FLAT = 1 / 16  # a slope so low that tangential terms could fold the model there
_NEARLY_ZERO = 1e-4  # a denominator so small that rounding can hide the turns beside it
_STEP = 1 / 2048  # by which a bridge grows, as a share of its radius


class Bridge(NamedTuple):
    """Between the radii `low` and `high`, the distorted radius is `offset + slope * r`."""

    low: float
    high: float
    offset: float
    slope: float


class RadialRange(NamedTuple):
    limit: float  # no radius from this one on is seen
    bridges: tuple[Bridge, ...]
    peak: float = math.inf  # the distorted radius at the fold, if the curve turns there


class _Curve:
    """The distorted radius as a function of the true one. Polynomials are in r², lowest power first."""

    def __init__(self, numerator: Sequence[float], denominator: Sequence[float]) -> None:
        self.numerator, self.denominator = numerator, denominator

    def where_slope_is(self, slope: float) -> list[float]:
        """Squared radii: the roots of the quotient rule's numerator, less `slope` times D²."""
        difference = [0.0] * 7
        for i, j in itertools.product(range(4), repeat=2):
            difference[i + j] += (
                (1 + 2 * (i - j)) * self.numerator[i] - slope * self.denominator[i]
            ) * self.denominator[j]
        return _roots(difference)

    def value(self, r: float) -> float:
        return r * _evaluate(self.numerator, r * r) / (_evaluate(self.denominator, r * r) or math.nan)

    def slope(self, r: float) -> float:
        above, below = _evaluate(self.numerator, r * r), _evaluate(self.denominator, r * r) or math.nan
        rise, run = _evaluate(_derivative(self.numerator), r * r), _evaluate(_derivative(self.denominator), r * r)
        return (above + 2 * r * r * (rise - above / below * run)) / below


@functools.lru_cache(maxsize=256)
def radial_range(k1: float, k2: float, k3: float, k4: float, k5: float, k6: float) -> RadialRange:
    curve = _Curve((1, k1, k2, k3), (1, k4, k5, k6))
    is_rational = bool(k4 or k5 or k6)
    poles, turns = _roots(curve.denominator), curve.where_slope_is(0)
    dips = curve.where_slope_is(_NEARLY_FLAT) if is_rational else []
    extrema = _roots(_derivative(curve.denominator))
    dips += [square for square in extrema if abs(_evaluate(curve.denominator, square)) < _NEARLY_ZERO]
    bridges: list[Bridge] = []
    for square in sorted(poles + turns + dips):
        radius = math.sqrt(square)
        if bridges and radius < bridges[-1].high:
            continue
        bridge = _bridge(curve, radius, bridges) if is_rational else None
        if bridge:
            bridges = [*(earlier for earlier in bridges if earlier.high < bridge.low), bridge]
        elif square in poles + turns:
            if square in poles:
                return RadialRange(radius, tuple(bridges))
            # Tangential terms move a fold a little either way. Within this margin, the Jacobian's sign finds it.
            return RadialRange(1.02 * radius, tuple(bridges), curve.value(radius))
    return RadialRange(_FARTHEST, tuple(bridges))


def _bridge(curve: _Curve, radius: float, earlier: list[Bridge]) -> Bridge | None:
    """The narrowest bridge over `radius` whose slope, like the curve's at both ends, is half to twice the usual one.

    It takes in any earlier bridge that it meets. None if the curve does not recover.
    """
    usual = sorted(curve.slope(radius * (1 + _WIDEST_BRIDGE * (i / 31 - 0.5))) for i in range(32))[16]  # the median
    step = radius * _STEP
    low, high = radius - step, radius + step
    while usual > 2 * _NEARLY_FLAT and high - low < _WIDEST_BRIDGE * radius:
        low = min([low, *(bridge.low for bridge in earlier if bridge.high >= low - 4 * step)])
        chord = (curve.value(high) - curve.value(low)) / (high - low)
        low_fits, high_fits, chord_fits = (
            usual / 2 <= slope <= usual * 2 for slope in (curve.slope(low), curve.slope(high), chord)
        )
        if low_fits and high_fits and chord_fits:
            return Bridge(low, high, curve.value(low) - chord * low, chord)
        if high_fits or not low_fits:
            low -= step
        if low_fits or not high_fits:
            high += step
    return None


def _evaluate(polynomial: Sequence[float], x: float) -> float:
    total = 0.0
    for coefficient in reversed(polynomial):
        total = total * x + coefficient
    return total


def _derivative(polynomial: Sequence[float]) -> list[float]:
    return [power * coefficient for power, coefficient in enumerate(polynomial)][1:]


def _roots(polynomial: Sequence[float]) -> list[float]:
    """Where it changes sign, from 0 to the farthest radius squared. Between its extrema it is monotonic."""
    if not any(polynomial[1:]):
        return []
    roots = []
    for low, high in itertools.pairwise([0.0, *_roots(_derivative(polynomial)), _FARTHEST * _FARTHEST]):
        starts_positive = _evaluate(polynomial, low) > 0
        if starts_positive != (_evaluate(polynomial, high) > 0):
            while low < (middle := (low + high) / 2) < high:
                low, high = (middle, high) if (_evaluate(polynomial, middle) > 0) == starts_positive else (low, middle)
            roots.append(high)
    return roots
