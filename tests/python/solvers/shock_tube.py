"""Sod's shock tube with limited slopes and a time step that follows the flow."""

import numpy as np

n, gamma = 100, 1.4
x = (np.arange(n) + 0.5) / n
state = np.array([np.where(x < 0.5, 1, 0.125), np.zeros(n), np.where(x < 0.5, 2.5, 0.25)])


def flux_and_speed(q):
    rho, momentum, energy = q
    u = momentum / rho
    p = (gamma - 1) * (energy - momentum * u / 2)
    return np.stack([momentum, momentum * u + p, u * (energy + p)]), abs(u) + np.sqrt(gamma * p / rho)


t, steps = 0.0, 0
while t < 0.2:
    padded = np.pad(state, ((0, 0), (2, 2)), mode="edge")
    jumps = np.diff(padded)
    a, b = jumps[:, :-1], jumps[:, 1:]
    slope = np.sign(a) * np.maximum(0, np.minimum(abs(a), np.sign(a) * b))
    left, right = (padded[:, 1:-1] + slope / 2)[:, :-1], (padded[:, 1:-1] - slope / 2)[:, 1:]
    (f_left, s_left), (f_right, s_right) = flux_and_speed(left), flux_and_speed(right)
    speed = np.maximum(s_left, s_right)
    dt = min(0.4 / n / speed.max(), 0.2 - t)
    state -= dt * n * np.diff(f_left + f_right - speed * (right - left), axis=1) / 2
    t += dt
    steps += 1
print(steps, *state[0, 10::20], np.trapezoid(state[2], x))
