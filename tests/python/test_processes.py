"""Locks, interrupts, forks and exit. A hang shows as the time limit of `running.python`."""

from concurrent.futures import ThreadPoolExecutor

from running import output_of, python

import vgpu.numpy as np

ENDLESS = """
def endless():
    u = np.arange(512.0 * 512, dtype="f4").reshape(512, 512)
    return vgpu.iterate(10**9, lambda u: np.sin(u + np.roll(u, 1, 0)), u)
"""


def test_long_work_lets_other_threads_run_and_obeys_ctrl_c():
    program = """
import os, signal, threading, time
def interrupt():
    while vgpu.stats().dispatches < 20:
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=interrupt).start()
try:
    print(endless().sum())
except KeyboardInterrupt:
    print("stopped", np.arange(5000.0).max())
"""
    assert output_of(ENDLESS + program) == "stopped 4999.0"


def test_a_program_ends_while_daemon_threads_work():
    program = """
import threading, time
def short():
    while True:
        float(np.ones(5000).cumsum()[-1])
for work in short, lambda: float(endless().sum()):
    threading.Thread(target=work, daemon=True).start()
    start = vgpu.stats().dispatches
    while vgpu.stats().dispatches < start + 20:
        time.sleep(0.01)
print("end")
"""
    assert output_of(ENDLESS + program) == "end"


def test_threads_write_to_their_own_parts_of_one_array():
    shared = np.zeros((4, 3000), "f4")

    def work(k):
        for _ in range(60):
            shared[k] += k
            shared[k, 0] += 1
            float(shared[k].max())

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert shared[:, :2].tolist() == [[60 * k + 60, 60 * k] for k in range(4)]


def test_workers_of_each_kind_take_and_give_arrays(tmp_path):
    (tmp_path / "main.py").write_text("""
import multiprocessing
import vgpu.numpy as np
def work(a):
    return (a + np.ones(5000)).cumsum()[-2:]
if __name__ == "__main__":
    print(work(np.zeros(5000))[-1])
    for method in "fork", "spawn":
        with multiprocessing.get_context(method).Pool(2) as pool:
            print(*sum(pool.map(work, [np.full(5000, k) for k in range(3)])))
""")
    assert python(tmp_path / "main.py").stdout.split() == ["5000.0", *["29994.0", "30000.0"] * 2]
