"""Decides whether two contestants computed the same arrays, from the same sample of each. See timing.hpp."""

import math
import statistics
from collections.abc import Sequence

SAMPLE_SIZE = 256
# Relative to an element, or to the typical one where terms cancel. It allows float32 sums in any order of blocks.
TOLERANCE = 2e-5

Samples = Sequence[Sequence[float]]


def positions(size: int) -> list[int]:
    """The first element, the last, and others in no pattern."""
    return [0, size - 1, *(k * k * 2654435761 % size for k in range(1, SAMPLE_SIZE - 1))]


def disagreement(ours: Samples, theirs: Samples, tolerance: float = TOLERANCE) -> str:
    """Where two lists of sampled outputs differ. Empty if they do not."""
    if len(ours) != len(theirs):
        return f"there are {len(theirs)} outputs, and vgpu has {len(ours)}"
    for output, (own, other) in enumerate(zip(ours, theirs, strict=True)):
        typical = min(1.0, math.sqrt(sum(x * x for x in other) / len(other)))
        for a, b in zip(own, other, strict=True):
            if not math.isclose(a, b, rel_tol=tolerance, abs_tol=TOLERANCE * typical):
                return f"output {output} has {b} where vgpu has {a}"
    return ""


def disagreement_in_distribution(ours: Samples, theirs: Samples) -> str:
    """For outputs of random draws: where the means or the spreads differ by more than chance would allow."""
    for output, (own, other) in enumerate(zip(ours, theirs, strict=True)):
        means, spreads = [statistics.fmean(x) for x in (own, other)], [statistics.stdev(x) for x in (own, other)]
        for measure, (a, b) in ("mean", means), ("spread", spreads):
            if abs(a - b) > 5 * spreads[0] * math.sqrt(2 / len(own)):
                return f"output {output} has the {measure} {b} where vgpu has {a}"
    return ""
