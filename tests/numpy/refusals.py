"""What our error must say when NumPy refuses a call, so that both are about the same thing."""

import re

# A pattern for NumPy's message, and one for ours, in which {0} stands for the first group of NumPy's.
TOPICS = {
    r"axis -?\d+ is out of bounds": r"has no axis|must be at least \d-d",
    r"index (-?\d+) is out of bounds": r" {0} is out of range|it holds {0}$",
    r"take from an empty axes": r"out of range",
    r"too many indices": r"indices are too many",
    r"must be of integer": r"indices must be integers",
    r"boolean index did not match": r"mask of shape .* does not match",
    r"(-?\d+) does not fit (\w+)": r"{0} does not fit in {1}|negative power {0}",
    r"Cannot cast array data": r"cannot put a result of type",
    r"numpy boolean (negative|subtract)|did not contain a loop": r"does not take bool",
    r"not supported for the input types": r"takes integers or bool",
    r"negative integer powers": r"negative power",
    r"no negative elements": r"is negative",
    r"could not (be )?broadcast|cannot broadcast|axis remapping": r"cannot broadcast|target's shape|do not suit",
    r"same shape|must match exactly|same number of dimensions": r"shapes .* differ|cannot join",
    r"1- or 2-d|at least two dimensions|zero-dimensional arrays": r"must be .*\d-d|has no axis",
    r"does not have enough dimensions": r"0-d array",
    r"mismatch in its core dimension|not aligned": r"inner sizes",
    r"cannot reshape": r"cannot arrange",
    r"squeeze out": r"squeeze: .* extent",
    r"equal division": r"equal parts",
    r"window shape cannot be larger": r"window .* does not fit",
    r"too small to calculate a numerical gradient": r"fewer than two elements",
    r"empty sequence|zero-size array": r"no elements",
    r"Singular matrix": r"singular",
    r"not positive definite": r"not positive definite",
    r"must be square": r"must be square",
    r"did not converge|infs or NaNs": r"did not converge",
    r"Invalid number of FFT": r"must be at least 1",
    r"no complex numbers": r"does not take complex numbers",
    r"must be in the range": r"must be from 0",
    r"monotonically": r"must ascend",
    r"negative values|negative dimensions": r"is negative",
    r"out of bounds for array with size|invalid entry in coordinates": r"out of range",
    r"extend empty axis|cannot be empty": r"empty",
}


def expected_message(refusal: Exception) -> str:
    for theirs, ours in TOPICS.items():
        if match := re.search(theirs, str(refusal)):
            return ours.format(*match.groups())
    raise LookupError(f"refusals.py has no topic for: {refusal}")
