"""Sets of inputs. Each is a list of tuples of arrays, and each tuple is the operands of one case."""

import itertools

import numpy as np

FLOATS = ["float16", "float32", "float64"]
INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
NUMBERS = INTEGERS + FLOATS
TYPES = ["bool"] + NUMBERS

generator = np.random.RandomState(1)


def ordinary(shape, dtype="float32"):
    """Small values with many ties. Three floats in four use every digit of their type."""
    values = generator.randint(-20, 21, shape)
    floats = (values + generator.uniform(0.01, 0.99, shape) * (generator.randint(0, 4, shape) > 0)) / 4
    kind = np.dtype(dtype).kind
    return np.asarray({"b": values > 0, "u": abs(values), "i": values, "f": floats}[kind]).astype(dtype)


def timestamps(shape, dtype="int32"):
    """Integers that lie closer together than float32 can tell."""
    return (1_700_000_000 + generator.randint(0, 1000, shape)).astype(dtype)


def special(dtype):
    """The values at which functions go wrong. None is denormal, since devices may flush those."""
    if dtype == "bool":
        return np.array([False, True, True])
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        magnitudes = [1, 2, 3, 7, 8, 31, 32, 63, 64, 100, limits.max // 3, limits.max - 1, limits.max]
        magnitudes += [x for x in (2049, 2**24 + 1) if x < limits.max]  # float16 and float32 round these.
        negatives = [-1, -2, -9, -100, limits.min + 1, limits.min] if limits.min else []
        return np.array([0] + magnitudes + negatives, dtype)
    limits = np.finfo(dtype)
    magnitudes = [0, limits.tiny * 8, 1e-3, 0.3, 0.5, 0.999, 1, 1.5, 2, 2.5, 3, 10.25, 87, 1234.5, 2048, limits.max / 8,
                  np.inf] + ([2**24] if dtype != "float16" else [])
    return np.array(magnitudes + [-float(x) for x in magnitudes] + [np.nan], dtype)


def spoiled(a):
    """`a` with NaN and infinities here and there."""
    a = a.copy()
    a.flat[3::11] = np.nan
    a.flat[5::17] = np.inf
    a.flat[6::23] = -np.inf
    return a


def positions(shape, length, dtype="int32"):
    """Valid indices, with repeats. Signed ones may count from the end."""
    return generator.randint(0 if dtype.startswith("u") else -length, length, shape).astype(dtype)


def of_shapes(*cases, types=TYPES):
    """Each case is a tuple of the operands' shapes. The first case comes in every type."""
    typed = [(cases[0], dtype) for dtype in types] + [(case, "float32") for case in cases[1:]]
    return [tuple(ordinary(shape, dtype) for shape in case) for case, dtype in typed]


def each(*shapes, types=TYPES):
    return of_shapes(*[(shape,) for shape in shapes], types=types)


def only(types, cases):
    return [case for case in cases if all(x.dtype.name in types for x in case)]


def not_empty(cases):
    return [case for case in cases if all(x.size for x in case)]


def followed_by(cases, *operands):
    return [case + operands for case in cases]


NOTHING = [()]
ORDINARY = each((5, 7), (), (0,), (3, 0), (2, 3, 4), (1029,))
UNARY = [(special(dtype),) for dtype in TYPES] + only(["float32"], ORDINARY)

BROADCASTS = [((5, 7), (5, 7)), ((), ()), ((), (3,)), ((4, 8), (8,)), ((3, 1, 5), (2, 1)), ((0, 3), (1, 3)),
              ((2,), (3,))]
MIXED_TYPES = [("bool", "int8"), ("uint8", "int8"), ("int32", "uint32"), ("int32", "float32"),
               ("float16", "int16"), ("float32", "float64")]
ORDINARY_PAIRS = of_shapes(*BROADCASTS) + [(ordinary(9, s), ordinary(9, t)) for s, t in MIXED_TYPES]
BINARY = [(special(dtype)[:, None], special(dtype)) for dtype in TYPES] + ORDINARY_PAIRS[len(TYPES) - len(FLOATS):]
WIDE_INTEGERS = ["int32", "uint32", "int64"]
TIMES = [(timestamps(shape, dtype),) for dtype in WIDE_INTEGERS for shape in [(5, 7), (3, 4, 5)]]
TIMES_AND_FLOATS = [(timestamps((9, 1), dtype), timestamps(7, "float32")) for dtype in WIDE_INTEGERS]
TIMES_AND_FLOATS += [pair[::-1] for pair in TIMES_AND_FLOATS]
ALL_TYPE_PAIRS = [(special(s)[:, None], special(t)) for s, t in itertools.permutations(TYPES, 2)]
# NumPy refuses negative integer exponents.
POWERS = [(a, b if np.result_type(a, b).kind == "f" else np.maximum(b, b.dtype.type(0))) for a, b in BINARY]
TERNARY = of_shapes(((5, 7),) * 3, ((),) * 3, ((3, 1), (4,), ()), ((0,), (1,), ())) + [
    (special(dtype)[:, None, None], special(dtype)[::3, None], special(dtype)[1::4]) for dtype in FLOATS]

VECTORS = each((13,), (1,), (0,), (64,), (2051,))
MATRICES = each((5, 7), (1, 1), (8, 4), (0, 3), (3, 0), (67, 33))
CUBES = each((3, 4, 5), (1, 6, 1), (4, 8, 12), (2, 0, 3))
ARRAYS = MATRICES + only(["float32"], VECTORS + CUBES) + each((2, 1, 2, 3, 1, 2, 1, 2), types=["int32"])
WITH_NAN = [(spoiled(ordinary(shape, dtype)),) for dtype in FLOATS for shape in [(5, 7), (2, 3, 4)]] + [
    (np.full((2, 3), np.nan, "float32"),)]
EXTREMES = [(generator.choice(special(dtype), (5, 7)),) for dtype in INTEGERS]
# Odd and round sizes for teams, batches, chunks, tiles and merges, along rows and across them.
SCHEDULES = [(ordinary(shape, dtype),) for dtype in ["float32", "float64", "int32"]
             for shape in [(25, 3), (64, 256), (1001, 515), (3, 70001), (70001, 3), (300007,)]]
# Enough rows that a group takes several in turn.
MANY_ROWS = [(ordinary((8195, 515), dtype),) for dtype in ["float32", "float64"]]
CANCELLING = [(np.array([[1_700_000_001, -1_700_000_000], [-1_700_000_003, 1_700_000_000]], "int32"),)]
REDUCIBLE = ARRAYS + WITH_NAN + TIMES + CANCELLING + SCHEDULES
ORDERED = REDUCIBLE + EXTREMES
# Products of these neither round nor overflow, in any order.
FACTORS = [(generator.choice([1, -1, 2, 0.5], shape).astype(dtype),)
           for dtype in FLOATS for shape in [(3, 4), (2, 3, 2), (0, 2)]] + only(["bool"] + INTEGERS, ORDERED)
NEAR_ONE = [((1 + ordinary(shape, dtype) / 100).astype(dtype),) for dtype in FLOATS[1:] for shape in [(25, 3), (7, 9)]]
