#!/usr/bin/env python3
"""Derives the math library's constants, and reports the error of each series in ULP. Needs python3-mpmath.

    scripts/derive_coefficients.py | clang-format > codegen/math/coefficients.hpp
"""
import sys

import mpmath as mp

mp.mp.prec = 200
PRECISIONS = (24, 53)


def rounded(x, bits):
    with mp.workprec(bits):
        return +x


def fit(function, weight, low, high, terms, bits):
    """Minimises the weighted squared error at Chebyshev nodes, which comes close to the minimax polynomial.

    Each coefficient is rounded in turn, and the later ones are fitted again to make up for it.
    """
    nodes = [low + (high - low) * (1 + mp.cospi(mp.mpf(2 * i + 1) / 128)) / 2 for i in range(64)]
    basis = mp.matrix([[weight(x) * x**k for k in range(terms)] for x in nodes])
    errors = mp.matrix([weight(x) * function(x) for x in nodes])
    gram = basis.T * basis
    coefficients = []
    for k in range(terms):
        coefficients.append(rounded(mp.lu_solve(gram[k:, k:], basis[:, k:].T * errors)[0], bits))
        errors -= coefficients[k] * basis[:, k]
    return coefficients, mp.norm(errors, mp.inf) * 2**bits


def table(name, comment, columns):
    print(f"\n/// {comment}")
    for suffix, column in zip(("32", "64"), columns):
        print(f"inline constexpr std::array {name}{suffix}{{{', '.join(repr(float(c)) for c in column)}}};")
    print(f"inline constexpr Table {name}{{{name}32, {name}64}};")


def series(name, comment, function, weight, low, high, terms):
    """`terms`, and `high` if it is a pair, are for float32 and float64."""
    highs = high if isinstance(high, tuple) else (high, high)
    fits = [fit(function, weight, mp.mpf(low), mp.mpf(h), n, bits) for h, n, bits in zip(highs, terms, PRECISIONS)]
    print(name, *(mp.nstr(error, 2) for _, error in fits), file=sys.stderr)
    table(name, comment, [coefficients for coefficients, _ in fits])


def odd_series(name, function, high, terms):
    series(f"{name}_series", f"{name} x = x + x^3 P(x^2), for |x| <= {high}.",
           lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
           lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)), 0, high**2, terms)


def parts(name, comment, value, widths):
    """Cuts leading parts of the given widths from a constant, and rounds what remains."""
    columns = []
    for leading, bits in zip(widths, PRECISIONS):
        column = []
        for width in leading:
            column.append(mp.fadd(value, -sum(column), prec=width, rounding="d"))
        columns.append(column + [rounded(value - sum(column), bits)])
    table(name, comment, columns)


print("""// Written by scripts/derive_coefficients.py.
#pragma once

#include <array>
#include <cstdint>

#include "codegen/math/floats.hpp"

// NOLINTBEGIN(modernize-use-std-numbers)
namespace vgpu::codegen::math {""")

series("exp_series", "e^x = 1 + x + x^2 P(x), for |x| <= ln 2 / 2.",
       lambda x: (mp.expm1(x) - x) / x**2, lambda x: x**2 / mp.expm1(x), -0.347, 0.347, (5, 11))
series("log_series", "ln(1 + x) = x + x^2 P(x), for 1 + x between sqrt(1/2) and sqrt(2).",
       lambda x: (mp.log1p(x) - x) / x**2, lambda x: x**2 / mp.log1p(x), -0.293, 0.4143, (8, 20))
series("atanh_series", "2 atanh x = 2 x + 2/3 x^3 + x^5 P(x^2), for |x| <= 3 - 2 sqrt(2).",
       lambda z: (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2 - 2 * z / 3) / z**2, lambda z: z**2, 0, 0.0295, (3, 8))
series("sin_series", "sin x = x P(x^2), for |x| <= 0.787.",
       lambda z: mp.sinc(mp.sqrt(z)), lambda z: 1 / z, 0, 0.787**2, (4, 7))
series("cos_series", "cos x = P(x^2), for |x| <= 0.787.",
       lambda z: mp.cos(mp.sqrt(z)), lambda z: 1 / z, 0, 0.787**2, (5, 8))
odd_series("tan", mp.tan, 0.787, (7, 14))
odd_series("asin", mp.asin, 0.5, (5, 12))
odd_series("atan", mp.atan, 1, (8, 20))
odd_series("sinh", mp.sinh, 1, (4, 7))
odd_series("tanh", mp.tanh, 0.75, (6, 13))
series("erf_series", "erf x = x P(x^2), for |x| <= 1.",
       lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z), lambda z: 1, 0, 1, (7, 12))
series("log_erfc_series", "erf(1 + x) = 1 - e^P(x), until that rounds to 1.",
       lambda x: mp.log(mp.erfc(1 + x)), lambda x: mp.erfc(1 + x), 0, (3, 5), (7, 17))
series("cbrt_estimate", "A rough cube root of x, between 1 and 8.", mp.cbrt, lambda x: 1 / mp.cbrt(x), 1, 8, (5, 9))
series("cbrt_correction", "1 / cbrt(1 - x) = 1 + x P(x), for the x that the rough root leaves.",
       lambda x: (1 / mp.cbrt(1 - x) - 1) / x, lambda x: x, -0.0003, (0.035, 0.0003), (4, 4))

parts("ln2_parts", "ln 2. The first part multiplies exactly by any exponent.", mp.ln2, ([15], [41]))
parts("log10_of_2_parts", "log10 2, likewise.", mp.log10(2), ([15], [41]))
parts("two_thirds_parts", "2/3.", mp.mpf(2) / 3, ([24], [53]))
parts("pi_parts", "pi.", mp.pi, ([24], [53]))
parts("half_pi_parts", "pi/2. All parts but the last multiply exactly by the quarter turns of a small angle.",
      mp.pi / 2, ([11] * 2, [33] * 3))
parts("half_pi_fine_parts", "The same, to the full precision of the least rest that a float32 can leave.",
      mp.pi / 2, ([11] * 4, [33] * 3))

with mp.workprec(2400):
    words = [int(mp.ldexp(2 / mp.pi, 32 * (i - 1))) % 2**32 for i in range(70)]
print("\n/// The bits of 2/pi, from 64 places before the point.")
print(f"inline constexpr std::array<std::uint32_t, {len(words)}> two_over_pi_words{{")
print(", ".join(f"{word:#010x}" for word in words) + "};")
print("\n}  // namespace vgpu::codegen::math\n// NOLINTEND(modernize-use-std-numbers)")
