"""NumPy 2's calls, recorded and run by vgpu. Those that it lacks run in NumPy, and `vgpu.report()` names them."""

# ruff: noqa: F401, I001
# mypy: implicit-reexport
# fmt: off

from . import _extension, fft, lib, linalg, random
from ._array import flatiter, ndarray
from ._namespace import rest_of as _rest_of
from ._ufuncs import ufunc
from ._algebra import cross, dot, einsum, inner, kron, matmul, outer, tensordot, trace, vdot, vecdot
from ._creation import (
    arange, array, asanyarray, asarray, ascontiguousarray, asfortranarray, astype, copy, empty, empty_like, eye,
    from_dlpack, fromfunction, full, full_like, identity, indices, linspace, logspace, meshgrid, ones, ones_like, tri,
    zeros, zeros_like,
)
from ._dtypes import __array_namespace_info__, can_cast, iscomplexobj, isrealobj, isscalar, iterable, result_type
from ._elementwise import (
    allclose, angle, around, array_equal, divmod, heaviside, isclose, iscomplex, isneginf, isposinf, isreal, modf,
    nan_to_num, round, sinc,
)
from ._grids import c_, diag_indices, diag_indices_from, ix_, mgrid, ogrid, r_, tril_indices, triu_indices
from ._joining import (
    append, block, column_stack, concat, concatenate, delete, diag, diagflat, dstack, hstack, insert, pad, repeat,
    resize, roll, stack, tile, tril, triu, vstack,
)
from ._reductions import (
    all, amax, amin, any, argmax, argmin, count_nonzero, cumprod, cumsum, cumulative_prod, cumulative_sum, max, mean,
    min, nanmax, nanmean, nanmin, nanstd, nansum, nanvar, prod, ptp, std, sum, var,
)
from ._samples import convolve, correlate, diff, gradient, interp, polyfit, polyval, trapezoid
from ._searching import (
    argpartition, argsort, argwhere, digitize, flatnonzero, intersect1d, isin, lexsort, nonzero, partition,
    ravel_multi_index, searchsorted, setdiff1d, sort, union1d, unique, unique_all, unique_counts, unique_inverse,
    unique_values, unravel_index,
)
from ._selection import (
    clip, compress, copyto, extract, fill_diagonal, place, put, put_along_axis, putmask, select, take, take_along_axis,
    where,
)
from ._statistics import average, bincount, corrcoef, cov, histogram, histogram2d, median, percentile, quantile
from ._ufunc_names import (
    abs, absolute, acos, acosh, add, arccos, arccosh, arcsin, arcsinh, arctan, arctan2, arctanh, asin, asinh, atan,
    atan2, atanh, bitwise_and, bitwise_invert, bitwise_left_shift, bitwise_not, bitwise_or, bitwise_right_shift,
    bitwise_xor, cbrt, ceil, conj, conjugate, copysign, cos, cosh, deg2rad, degrees, divide, equal, exp, exp2, expm1,
    fabs, float_power, floor, floor_divide, fmax, fmin, fmod, greater, greater_equal, hypot, invert, isfinite, isinf,
    isnan, left_shift, less, less_equal, log, log10, log1p, log2, logaddexp, logical_and, logical_not, logical_or,
    logical_xor, maximum, minimum, mod, multiply, negative, nextafter, not_equal, positive, pow, power, rad2deg,
    radians, reciprocal, remainder, right_shift, rint, sign, signbit, sin, sinh, sqrt, square, subtract, tan, tanh,
    true_divide, trunc,
)
from ._views import (
    array_split, atleast_1d, atleast_2d, atleast_3d, broadcast_arrays, broadcast_to, diagonal, dsplit, expand_dims,
    flip, fliplr, flipud, hsplit, imag, matrix_transpose, may_share_memory, moveaxis, ndim, permute_dims, ravel, real,
    reshape, rollaxis, rot90, shape, shares_memory, size, split, squeeze, swapaxes, transpose, unstack, vsplit,
)

__getattr__ = _rest_of("", globals())
