// NumPy's `str`, with its default options.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ostream>

#include "frontend/array/elements.hpp"
#include "frontend/array/transfer.hpp"

namespace vgpu {

using namespace frontend;

namespace {

constexpr std::size_t line_width = 75;
constexpr std::int64_t most_elements = 1000;
constexpr std::int64_t edge_items = 3;
constexpr int most_decimals = 8;
constexpr std::int64_t omitted = -1;

/// The positions along an axis that are printed, with `omitted` for those that are left out.
std::vector<std::int64_t> shown_positions(const Shape& shape, int axis) {
    const bool shortened = ir::element_count(shape) > most_elements && shape[axis] > 2 * edge_items;
    std::vector<std::int64_t> positions;
    for (std::int64_t k = 0; k < shape[axis]; ++k) {
        if (shortened && k == edge_items) {
            positions.push_back(omitted);
            k = shape[axis] - edge_items;
        }
        positions.push_back(k);
    }
    return positions;
}

std::vector<Scalar> shown_elements(const Array& a) {
    const std::vector<std::byte> data = download("print", a);
    std::vector<std::int64_t> offsets{0};
    for (int axis = 0; axis < a.ndim(); ++axis) {
        const std::vector<std::int64_t> positions = shown_positions(shape_of(a), axis);
        for (const std::int64_t outer : std::exchange(offsets, {})) {
            for (const std::int64_t k : positions) {
                if (k != omitted) offsets.push_back(outer * shape_of(a)[axis] + k);
            }
        }
    }
    std::vector<Scalar> elements;
    elements.reserve(offsets.size());
    for (const std::int64_t offset : offsets) elements.push_back(element_at(data.data(), offset, type_of(a)));
    return elements;
}

struct Digits {
    std::string whole;
    std::string fraction;
    std::string exponent;  ///< With its sign, or empty.
};

double parsed(const std::string& text) {
    double value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

/// The fewest digits that give the value back in its type, but no more than `most` after the point.
Digits digits_of(double value, DType type, bool scientific, int most) {
    std::string text;
    for (int decimals = 0; decimals <= most; ++decimals) {
        text =
            scientific ? fmt::format("{:#.{}e}", value, decimals) : fmt::format("{:#.{}f}", value, decimals);
        if (to_bits(parsed(text), type) == to_bits(value, type)) break;
    }
    const std::size_t exponent = std::min(text.find('e'), text.size());
    const std::size_t point = std::min(text.find('.'), exponent);
    std::string fraction = text.substr(point, exponent - point).erase(0, 1);
    fraction.erase(fraction.find_last_not_of('0') + 1);
    return {text.substr(0, point), fraction, text.substr(exponent).erase(0, 1)};
}

std::string name_of_non_finite(double value) {
    return std::isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
}

std::string exact_text(const Scalar& element) {
    if (element.kind != Scalar::Kind::boolean) return describe(element);
    return element.integer != 0 ? "True" : "False";
}

std::string with_sign(std::string word) { return word.starts_with('-') ? word : word.insert(0, "+"); }

std::string scalar_text(const Scalar& element, DType type) {
    if (ir::is_complex(type)) {
        const auto text_of = [&](double part) {
            const std::string text = scalar_text(part, ir::part_type(type));
            return text.substr(0, text.size() - (text.ends_with(".0") ? 2 : 0));
        };
        if (element.real == 0 && !std::signbit(element.real)) return text_of(element.imag) + 'j';
        return fmt::format("({}{}j)", text_of(element.real), with_sign(text_of(element.imag)));
    }
    if (!ir::is_float(type)) return exact_text(element);
    if (!std::isfinite(element.real)) return name_of_non_finite(element.real);
    const double magnitude = std::abs(element.real);
    const bool scientific = magnitude != 0 && (magnitude < 1e-4 || magnitude >= 1e16);
    constexpr int enough_decimals = 24;
    const auto [lead, rest, exponent] = digits_of(element.real, type, true, enough_decimals);
    std::string shortest = lead + (rest.empty() ? "" : ".") + rest + "e" + exponent;
    if (scientific) return shortest;
    const Digits plain = digits_of(parsed(shortest), float64, false, enough_decimals);
    return plain.whole + "." + (plain.fraction.empty() ? "0" : plain.fraction);
}

bool needs_exponents(const std::vector<Scalar>& elements) {
    double least = HUGE_VAL;
    double greatest = 0;
    for (const Scalar& element : elements) {
        if (!std::isfinite(element.real) || element.real == 0) continue;
        least = std::min(least, std::abs(element.real));
        greatest = std::max(greatest, std::abs(element.real));
    }
    return greatest >= 1e8 || least < 1e-4 || greatest / least > 1e3;
}

/// Words that line up on their points once they are aligned to the right.
std::vector<std::string> float_words(const std::vector<Scalar>& elements, DType type) {
    const bool scientific = needs_exponents(elements);
    std::vector<Digits> numbers;
    std::size_t decimals = 0;
    std::size_t exponent_width = 0;
    for (const Scalar& element : elements) {
        numbers.push_back(std::isfinite(element.real)
                              ? digits_of(element.real, type, scientific, most_decimals)
                              : Digits{});
        decimals = std::max(decimals, numbers.back().fraction.size());
        exponent_width = std::max(exponent_width, numbers.back().exponent.size());
    }
    std::vector<std::string> words;
    for (std::size_t k = 0; k < elements.size(); ++k) {
        const auto& [whole, fraction, exponent] = numbers[k];
        if (whole.empty()) {
            words.push_back(name_of_non_finite(elements[k].real));
        } else if (scientific) {
            // A number that needs fewer digits than the others shows its true ones, not zeros.
            std::string word = fmt::format("{:#.{}e}", elements[k].real, decimals);
            const std::size_t exponent_start = word.find('e') + 1;
            const std::size_t width = word.size() - exponent_start;
            words.push_back(word.insert(exponent_start + 1, std::max(exponent_width, width) - width, '0'));
        } else {
            words.push_back(fmt::format("{}.{:<{}}", whole, fraction, decimals));
        }
    }
    return words;
}

std::vector<std::string> aligned_right(std::vector<std::string> words, std::size_t width = 0) {
    for (const std::string& word : words) width = std::max(width, word.size());
    for (std::string& word : words) word.insert(0, width - word.size(), ' ');
    return words;
}

std::vector<std::string> complex_words(const std::vector<Scalar>& elements, DType part) {
    std::vector<Scalar> imaginary;
    imaginary.reserve(elements.size());
    for (const Scalar& element : elements) imaginary.emplace_back(element.imag);
    std::vector<std::string> words = aligned_right(float_words(elements, part));
    std::vector<std::string> ends = float_words(imaginary, part);
    for (std::string& end : ends) end = with_sign(end);
    ends = aligned_right(std::move(ends));
    for (std::size_t k = 0; k < words.size(); ++k)
        words[k] += ends[k].insert(ends[k].find_last_not_of(' ') + 1, "j");
    return words;
}

std::vector<std::string> aligned_words(const std::vector<Scalar>& elements, DType type) {
    if (ir::is_complex(type)) return complex_words(elements, ir::part_type(type));
    if (ir::is_float(type)) return aligned_right(float_words(elements, type));
    std::vector<std::string> words;
    std::ranges::transform(elements, std::back_inserter(words), exact_text);
    return aligned_right(std::move(words), type == bool_ ? exact_text(false).size() : 0);
}

/// Puts words into nested brackets.
class Layout {
public:
    Layout(const Shape& shape, std::vector<std::string> words) : shape_(shape), words_(std::move(words)) {}

    std::string text() && {
        write_axis(0);
        return std::move(text_);
    }

private:
    void write_axis(int axis) {
        const int rank = ir::rank_of(shape_);
        text_ += '[';
        for (const std::int64_t k : shown_positions(shape_, axis)) {
            if (axis + 1 == rank) {
                write_word(k == omitted ? "..." : words_[next_++], k == 0);
                continue;
            }
            if (k != 0) text_.append(rank - axis - 1, '\n').append(axis + 1, ' ');
            if (k == omitted) {
                text_ += "...";
            } else {
                write_axis(axis + 1);
            }
        }
        text_ += ']';
    }

    void write_word(const std::string& word, bool first) {
        const std::size_t column = text_.size() - (text_.rfind('\n') + 1);
        if (!first && column + 1 + word.size() > line_width - shape_.size()) {
            text_.erase(text_.find_last_not_of(' ') + 1).append("\n").append(shape_.size(), ' ');
        } else if (!first) {
            text_ += ' ';
        }
        text_ += word;
    }

    Shape shape_;
    std::vector<std::string> words_;
    std::size_t next_ = 0;
    std::string text_;
};

}  // namespace

std::string to_string(const Array& a) {
    if (a.size() == 0) return "[]";
    const std::vector<Scalar> elements = shown_elements(a);
    if (a.ndim() == 0) return scalar_text(elements[0], type_of(a));
    return Layout(shape_of(a), aligned_words(elements, type_of(a))).text();
}

std::ostream& operator<<(std::ostream& out, const Array& a) { return out << to_string(a); }

}  // namespace vgpu
