import ast
import copy
import inspect
import io
import pickle
from pathlib import Path

import numpy
import pytest
import scipy.integrate
import scipy.ndimage
import scipy.optimize
import scipy.sparse
import scipy.stats
from comparing import assert_same
from matplotlib.figure import Figure

import vgpu
import vgpu.numpy as np
from vgpu_cache import VGPUCache


def grid():
    return np.arange(12.0).reshape(3, 4) ** 2


def test_a_call_that_we_lack_runs_in_numpy_and_is_counted(fallbacks):
    before = vgpu.stats().numpy_fallbacks
    assert_same(np.unwrap(grid()), numpy.unwrap(numpy.asarray(grid())))
    assert_same(np.pad(grid(), 1, "mean"), numpy.pad(numpy.asarray(grid()), 1, "mean"))
    assert_same(np.median(grid(), overwrite_input=False), numpy.float64(30.5))
    assert np.gcd.reduce(np.array([12, 18])) == 6
    assert vgpu.stats().numpy_fallbacks == before + 4
    assert all(name in vgpu.report() for name in ("unwrap", "pad", "median", "gcd.reduce"))


def test_what_numpy_writes_comes_back(fallbacks):
    a, host = np.zeros((2, 3)), numpy.zeros(3)
    np.maximum.at(a[1], [0, 0], [5, 2])
    assert np.ldexp(1.0, np.arange(3), out=(row := a[0])) is row
    np.add(a[0], 1, out=host)
    assert (a.tolist(), host.tolist()) == ([[1, 2, 4], [5, 0, 0]], [2, 3, 5])


def test_functions_with_a_shortcut_look_like_the_others():
    assert pickle.loads(pickle.dumps(np.roll)) is np.roll
    assert np.sum.__doc__ == numpy.sum.__doc__
    assert np.ndarray.sum(np.ones(3)) == 3


def test_types_that_we_lack_stay_in_numpy(fallbacks):
    assert type(np.array(["a", "b"])) is type(np.zeros(2, [("x", "f4")])) is type(np.zeros((1,) * 9)) is numpy.ndarray
    assert np.ones(1).astype(">f4").tobytes() == b"\x3f\x80\0\0"
    assert np.sum(numpy.ma.array([1, 2, 4], mask=[0, 1, 0])) == 5
    assert not (np.ones(2) == None).any()  # noqa: E711
    assert np.zeros_like(np.array(["a"])).tolist() == [""]


def test_fallbacks_can_be_switched_off():
    with pytest.raises(NotImplementedError, match="unwrap would run in NumPy"):
        np.unwrap(grid())
    with pytest.raises(AttributeError, match="no_such_call"):
        np.no_such_call()


def test_numpys_own_calls_take_our_arrays():
    a, host = grid(), numpy.asarray(grid())
    for call in numpy.sin, numpy.mean, numpy.transpose, numpy.cumsum, lambda x: host - x, lambda x: host.T @ x:
        assert isinstance(call(a), np.ndarray)
        assert_same(call(a), call(host))
    numpy.testing.assert_array_equal(numpy.concatenate([a, a]), numpy.concatenate([host, host]))
    host += a
    host[0] = a[1]
    assert type(host) is numpy.ndarray and host[:2, 0].tolist() == [16, 32]
    assert numpy.arange(5)[np.array([1, 3])].tolist() == [1, 3]
    assert a[0, 1] == 1


def test_scipy_takes_our_arrays(fallbacks):
    host = numpy.asarray(grid())
    assert_same(np.asarray(scipy.ndimage.gaussian_filter(grid(), 1)), scipy.ndimage.gaussian_filter(host, 1))
    matrix = scipy.sparse.diags_array([np.ones(3), np.ones(2)], offsets=[0, 1]).tocsr()
    numpy.testing.assert_array_equal(matrix @ grid(), matrix @ host)
    numpy.testing.assert_array_equal(grid().T @ matrix, host.T @ matrix)
    solution = scipy.integrate.solve_ivp(lambda t, y: np.array([y[1], -np.sin(y[0])]), (0, 1), np.array([0.0, 0.01]))
    assert solution.y[0, -1] == pytest.approx(0.01 * numpy.sin(1), rel=1e-2)


def test_scipy_takes_our_generators():
    def draws(np):
        matrix = scipy.sparse.random(9, 9, 0.3, random_state=np.random.default_rng(1)).toarray()
        samples = scipy.stats.t(3).rvs(4, random_state=np.random.RandomState(2))
        best = scipy.optimize.differential_evolution(
            lambda x: x @ x, [(1, 2)], seed=np.random.default_rng(3), maxiter=3
        )
        return [numpy.asarray(each).tolist() for each in (matrix, samples, best.x)]

    assert draws(np) == draws(numpy)


def test_matplotlib_draws_the_same_picture():
    def picture(np):
        x = np.linspace(0, 3, 20)
        xs, ys = np.meshgrid(x, x)
        field, figure = np.round(xs * 4) * np.round(ys * 4), Figure((2, 2))
        a, b, c, d = figure.subplots(2, 2).flat
        a.imshow(field, vmax=field.max(), extent=(x[0], x[-1], 0, 3))
        b.plot(x, field[5], x, field[:, ::9])
        c.contourf(xs, ys, field)
        c.quiver(xs[::5, ::5], ys[::5, ::5], field[::5, ::5], field[::5, ::5])
        d.scatter(x, field[3], c=field[4])
        d.hist(field.ravel())
        figure.savefig(pixels := io.BytesIO(), format="raw")
        return pixels.getvalue()

    assert picture(np) == picture(numpy)


def test_dlpack_shares_memory_on_the_cpu():
    a = grid().to_device("cpu")
    first, second = numpy.from_dlpack(a), numpy.from_dlpack(a)
    assert numpy.shares_memory(first, second) and not first.flags.writeable
    a[0, 1] = -1
    a += 1
    assert (first[0, 1], a[0, 1]) == (1, 0)

    host = numpy.arange(5000.0)
    before = vgpu.stats().bytes_in_use
    borrowed = np.from_dlpack(host)
    assert (vgpu.stats().bytes_in_use == before) == (borrowed.device == "cpu")
    doubled = borrowed * 2
    borrowed[3] = -1
    del borrowed
    assert host[3] == 3
    host[:] = 0
    assert doubled[7] == 14
    assert np.from_dlpack(numpy.arange(4)[::2]).tolist() == [0, 2]


def test_arrays_are_pickled_copied_and_saved(tmp_path):
    a = grid()
    np.save(tmp_path / "a.npy", a.T)
    np.savetxt(tmp_path / "a.txt", a.T)
    for other in (
        pickle.loads(pickle.dumps(a.T)),
        copy.deepcopy(a.T),
        np.load(tmp_path / "a.npy"),
        np.loadtxt(tmp_path / "a.txt"),
    ):
        other += 1
        assert_same(other, numpy.asarray(a).T + 1)
    assert repr(pickle.loads(pickle.dumps(a.max()))) == "np.float64(121.0)"
    assert pickle.loads(pickle.dumps((np.sin, np.sum, np.linalg.inv))) == (np.sin, np.sum, np.linalg.inv)
    rng = np.random.default_rng(1)
    assert pickle.loads(pickle.dumps(rng)).random() == rng.random()


def test_calls_have_numpys_help():
    assert np.roll.__doc__ == numpy.roll.__doc__ and np.sin.__doc__ == numpy.sin.__doc__
    assert list(inspect.signature(np.roll).parameters) == ["a", "shift", "axis"]


def test_the_stubs_list_what_the_extension_has():
    stubs = ast.parse(Path(vgpu.__file__).with_name("_core.pyi").read_text()).body
    listed = {each.name for each in stubs if isinstance(each, ast.FunctionDef | ast.ClassDef)}
    listed |= {each.target.id for each in stubs if isinstance(each, ast.AnnAssign)}
    assert {name for name in listed if name[0] != "_"} == {name for name in dir(vgpu._core) if name[0] != "_"}


def test_the_cache_class_works_with_numpys_arrays(capsys):
    cache, a = VGPUCache(), numpy.linspace(-1, 1, 12, dtype="f4").reshape(3, 4)
    b = cache.divide(cache.add(cache.sin(a), cache.cos(a)), cache.sqrt(cache.subtract(3, cache.negative(a))))
    assert_same(b, (numpy.sin(a) + numpy.cos(a)) / numpy.sqrt(3 + a))
    assert_same(cache.softmax(cache.relu(a)), numpy.exp(a.clip(0)) / numpy.exp(a.clip(0)).sum(-1, keepdims=True))
    assert_same((cache.matmul(a, a.T), cache.sum(a, 0), cache.min(a)), (a @ a.T, a.sum(0), a.min()))
    a[1:] = a[1:] + cache.multiply(a[1:], 2)
    assert (cache.max(a).item(), b.shape, cache.add(1, 2).item()) == (3, (3, 4), 3)
    assert cache.report() == capsys.readouterr().out != ""
