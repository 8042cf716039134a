"""Compares a result with NumPy's."""

import numpy

import vgpu.numpy as np


def assert_same(ours, theirs, where=""):
    """The same structure, shapes and types, and values that differ only by rounding."""
    if isinstance(theirs, tuple | list):
        assert isinstance(ours, tuple | list) and len(ours) == len(theirs), where
        for part, expected in zip(ours, theirs, strict=True):
            assert_same(part, expected, where)
        return
    if not isinstance(theirs, numpy.ndarray | numpy.generic):
        assert type(ours) is type(theirs) and ours == theirs, where
        return
    assert isinstance(ours, np.ndarray) or isinstance(theirs, numpy.generic), where
    got = numpy.asarray(ours)
    assert (got.shape, got.dtype) == (theirs.shape, theirs.dtype), where
    if theirs.dtype.kind in "fc":
        error = min(float(numpy.finfo(theirs.dtype).eps) * 1000, 0.01)
        numpy.testing.assert_allclose(got, theirs, rtol=error, atol=error, err_msg=where)
    else:
        numpy.testing.assert_array_equal(got, theirs, err_msg=where)
