"""Writes the operands and NumPy's result for every case in table.py, and their list, cases.tsv."""

import argparse
import hashlib
import io
import os
import re
import sys
import warnings
from pathlib import Path

os.environ["NPY_PROMOTION_STATE"] = "weak"  # Makes NumPy 1.24 promote as NumPy 2 does.
sys.dont_write_bytecode = True

import numpy as np

import complex_table
import science_table
from refusals import expected_message
from table import ROWS

# The headers whose every function has a counterpart in NumPy or SciPy.
HEADERS = ["algebra", "complex", "creation", "fft", "linalg", "manipulation", "math", "patterns", "reductions", "statistics"]
WRITTEN = set()


def save(folder, array):
    """Names a file by its contents, so that cases share their operands."""
    data = io.BytesIO()
    np.save(data, np.array(array, order="C"))
    path = folder / f"{hashlib.sha1(data.getvalue()).hexdigest()[:16]}.npy"
    if path not in WRITTEN:
        path.write_bytes(data.getvalue())
        WRITTEN.add(path)
    return path.name


def summing_error(row, operands, dtype):
    """A sum may be off by rounding errors of the sum of its terms' magnitudes. float16 is summed in float32."""
    magnitudes = np.asarray(row.function(*[np.abs(x) if x.dtype.kind == "f" else x for x in operands]), float)
    largest = np.abs(magnitudes[np.isfinite(magnitudes)]).max(initial=0)
    return row.sums * float(np.finfo(np.result_type(dtype, np.float32)).eps) * float(largest)


def line_of(folder, row, operands):
    """The call, the result, the relative and absolute tolerance, signed zeros, the operands.
    Where NumPy refuses, the result is `error:` and a pattern for our message."""
    try:
        result = np.asarray(row.function(*operands))
    except (TypeError, ValueError, IndexError, OverflowError, np.linalg.LinAlgError) as refusal:
        verdict = [f"error:{expected_message(refusal)}", 0, 0, 0]
    else:
        relative = absolute = 0
        if result.dtype.kind in "fc":
            limits = np.finfo(result.dtype)
            relative = row.ulps * float(limits.eps)
            absolute = row.slack * float(limits.eps) + float(limits.tiny)  # Denormals may flush.
            absolute += summing_error(row, operands, result.dtype) if row.sums else 0
            absolute += row.peaks * float(limits.eps) * float(np.abs(result[np.isfinite(result)]).max(initial=0)) if row.peaks else 0
        verdict = [save(folder, result), relative, absolute, int(row.signed_zeros)]
    return "\t".join(map(str, [row.call, *verdict, *[save(folder, x) for x in operands]])) + "\n"


def unchecked_functions(include):
    text = "".join((include / f"{name}.hpp").read_text() for name in HEADERS)
    public = re.sub(r"namespace detail \{.*?\n\}(  // namespace detail|\n\n(?=template <detail))", "", text, flags=re.S)
    declared = set(re.findall(r"^[\w:<>, ]+ ([a-z]\w*)\(", public, re.M))
    return sorted(declared - {name for row in ROWS for name in re.findall(r"\w+", row.call)})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--headers", type=Path, help="fail if a function in this folder has no row in the table")
    arguments = parser.parse_args()
    if arguments.headers and (missing := unchecked_functions(arguments.headers)):
        sys.exit(f"table.py has no row for: {', '.join(missing)}")

    warnings.simplefilter("ignore")  # Many cases overflow or divide by zero on purpose.
    arguments.folder.mkdir(parents=True, exist_ok=True)
    lines = [line_of(arguments.folder, row, operands) for row in ROWS for operands in row.inputs]
    (arguments.folder / "cases.tsv").write_text("".join(lines))
    print(f"{len(lines)} cases from NumPy {np.__version__}")


if __name__ == "__main__":
    main()
