import numpy
import pytest
from comparing import assert_same

import vgpu
import vgpu.numpy as np

STEPS = 600


def laplacian(u):
    return u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]


def in_place(np, u):
    for _ in range(STEPS):
        u[1:-1, 1:-1] += 0.2 * laplacian(u)
    return u


def with_swapped_buffers(np, u):
    new = u.copy()
    for _ in range(STEPS):
        new[1:-1, 1:-1] = u[1:-1, 1:-1] + 0.2 * laplacian(u)
        u, new = new, u
    return u


def through_an_argument(np, u):
    def step(old, out):
        np.add(old[1:-1, 1:-1], 0.2 * laplacian(old), out=out[1:-1, 1:-1])

    other = u.copy()
    for _ in range(STEPS // 2):
        step(u, other)
        step(other, u)
    return u


def through_lasting_views(np, u):
    centre, up, down, left, right = u[1:-1, 1:-1], u[:-2, 1:-1], u[2:, 1:-1], u[1:-1, :-2], u[1:-1, 2:]
    for _ in range(STEPS):
        centre += 0.2 * (up + down + left + right - 4 * centre)
    return u


def with_rolls(np, u):
    for _ in range(STEPS):
        u = 0.2 * (u + sum(np.roll(u, shift, axis) for shift in (1, -1) for axis in (0, 1)))
    return u


def field():
    return numpy.random.default_rng(0).random((40, 48), "f4")


@pytest.mark.parametrize(
    "loop", [in_place, with_swapped_buffers, through_an_argument, through_lasting_views, with_rolls]
)
def test_a_plain_loop_fuses_in_time(loop):
    u, before = np.array(field()), vgpu.stats()
    result = loop(np, u)
    assert_same(result, loop(numpy, field()))
    # On a grid this small, the CPU fuses fewer steps of a periodic loop.
    assert vgpu.stats().dispatches - before.dispatches < STEPS / (2 if loop is with_rolls else 4)
    assert vgpu.stats().bytes_in_use - before.bytes_in_use <= 4 * u.nbytes


def test_planes_with_formulas_of_their_own_are_not_all_computed_for_each_plane():
    f = np.array(numpy.ones((9, 512, 1024), "f4"))
    for _ in range(6):
        density, moved = sum(f), []
        for k, plane in enumerate(f):
            speed = (f[k - 1] - f[k - 2]) / density
            relaxed = plane - 1.2 * (plane - density * (1 + 3 * speed + 4.5 * speed * speed))
            moved.append(np.roll(relaxed, (k // 3 - 1, k % 3 - 1), (0, 1)))
            moved[-1][:, 0] = 1
            moved[-1][:, -1] = moved[-1][:, -2]
        f = np.stack(moved)
    assert "stencil over (9, " not in vgpu.explain(f)


def test_draws_without_a_seed_fuse_into_a_loop():
    rng, x, before = np.random.default_rng(), np.zeros(4000, "f4"), vgpu.stats()
    for _ in range(400):
        x += rng.standard_normal(x.shape, "f4")
    assert float(x.std()) == pytest.approx(20, rel=0.1)
    assert vgpu.stats().dispatches - before.dispatches < 100
    assert vgpu.stats().compiles - before.compiles < 10


def test_iterate_takes_a_body_that_changes_its_copy():
    def step(u):
        u[1:-1, 1:-1] += 0.2 * laplacian(u)
        return u

    start = np.array(field())
    assert_same(vgpu.iterate(STEPS, step, start), in_place(numpy, field()))
    assert_same(start, field())


def test_iterate_keeps_the_form_of_its_state():
    def step(t, total, state):
        state["record"][t] = total
        return total + state["rates"][t], state

    total, state = vgpu.iterate_indexed(4, step, 0.0, {"rates": np.arange(4.0), "record": np.zeros(4)})
    assert (total, state["record"].tolist()) == (6, [0, 0, 1, 3])


def test_a_traced_draw_differs_on_each_step():
    rng = np.random.default_rng(1)
    walk = vgpu.iterate(100, lambda x: x + rng.choice(np.array([-1, 1]), 2000), np.zeros(2000, int))
    assert float(walk.std()) == pytest.approx(10, rel=0.1)
    with pytest.raises(ValueError, match="same on each step"):
        vgpu.iterate(3, lambda x: x + rng.zipf(2, 4), np.zeros(4))


def test_mistakes_in_a_body_are_named():
    with pytest.raises(TypeError, match="no return"):
        vgpu.iterate(3, lambda u: None, np.zeros(2))
    with pytest.raises(ValueError, match="iterate"):
        vgpu.iterate(3, lambda u: u + 1 if u[0] < 2 else u, np.zeros(2))
    with pytest.raises(ZeroDivisionError):
        vgpu.iterate(3, lambda u: 1 / 0, np.zeros(2))
    assert vgpu.iterate(3, lambda u: u + 1, np.zeros(2)).tolist() == [3, 3]


def test_compile_records_once_for_each_shape_and_constant():
    traces = []

    @vgpu.compile
    def step(u, factor, *, shift):
        traces.append(factor)
        return {"next": u * factor + shift, "total": u.sum()}

    u = np.ones(3, "f4")
    for _ in range(3):
        u = step(u, 2, shift=numpy.ones(3, "f4"))["next"]
    assert_same(u, numpy.full(3, 15, "f4"))
    assert step(u, 3, shift=u)["total"] == 45
    assert step(u[:2], 3, shift=u[:2])["next"].tolist() == [60, 60]
    assert traces == [2, 3, 3]
    with pytest.raises(ValueError, match="read-only"):
        vgpu.compile(lambda a: a.__iadd__(1))(u)


def test_a_gradient_has_the_form_of_its_parameters():
    def loss(p):
        y = p["w"].copy()
        y[1:] *= p["b"]
        return np.sum(y**2) + vgpu.stop_gradient(p["b"])

    value, slopes = vgpu.value_and_grad(loss, {"w": np.array([1.0, 2.0]), "b": 3.0})
    assert (value, slopes["w"].tolist(), slopes["b"]) == (40, [2, 36], 24)
