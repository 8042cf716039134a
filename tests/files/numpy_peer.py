"""The other side of the tests of .npy and .npz: `write FOLDER` makes files, `check FOLDER` reads their copies."""

import sys
import zipfile
from pathlib import Path

import numpy as np

TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]


def arrays():
    cube = np.arange(-5, 19).reshape(2, 3, 4)
    named = {f"type{k}{end}": cube.astype(order + code)
             for k, code in enumerate(TYPES) for order, end in zip("<>", ["little", "big"])}
    return named | {
        "fortran": np.asfortranarray(cube.astype(">f4")),
        "scalar": np.array(2.5, "f4"),
        "empty": np.zeros((0, 3), "i2"),
        "special": np.array([np.nan, np.inf, -np.inf, -0.0]),
        "deep": np.arange(256, dtype="u1").reshape((2,) * 8),
    }


def write(folder):
    for k, (name, array) in enumerate(arrays().items()):
        with open(folder / f"{name}.npy", "wb") as file:
            np.lib.format.write_array(file, array, version=(1 + k % 3, 0))
    np.savez(folder / "stored.npz", **arrays())
    np.savez_compressed(folder / "compressed.npz", **arrays())
    np.savez(folder / "refused.npz", good=np.ones(2, "f4"), complex=np.array([1j], np.clongdouble), text=np.array(["a"]),
             pickled=np.array([{}]), structured=np.zeros(1, [("a", "i4"), ("b", "f4", (2,))]),
             dates=np.array(["2020"], "M8[D]"), axes=np.zeros((1,) * 9))
    zipfile.ZIP64_LIMIT = zipfile.ZIP_FILECOUNT_LIMIT = 1  # ZIP64 records in a small file
    np.savez_compressed(folder / "zip64.npz", **arrays())
    assert b"PK\x06\x06" in (folder / "zip64.npz").read_bytes()


def check(folder):
    archives = [np.load(folder / f"{name}.npz.copy") for name in ["stored", "compressed", "zip64"]]
    assert all(list(archive) == list(arrays()) for archive in archives)
    for name, array in arrays().items():
        wanted = array.astype(array.dtype.newbyteorder("="))
        for copy in [np.load(folder / f"{name}.npy.copy")] + [archive[name] for archive in archives]:
            assert (copy.dtype, copy.shape, copy.tobytes()) == (wanted.dtype, wanted.shape, wanted.tobytes()), name


{"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
