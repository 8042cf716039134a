#include "frontend/files/matrix_market.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>

#include "frontend/files/contents.hpp"
#include "frontend/files/gzip.hpp"
#include "frontend/files/text.hpp"
#include "ir/base/errors.hpp"
#include "ir/base/limits.hpp"

namespace vgpu::files {
namespace {

enum class Symmetry : std::uint8_t { general, symmetric, skew, hermitian };

class MatrixMarketReader {
public:
    MatrixMarketReader(std::string_view text, double greatest) : rest_(text), greatest_(greatest) {}

    Triplets read() && {
        read_banner();
        const std::int64_t count = read_sizes();
        std::int64_t row = first_row_of(0);
        std::int64_t column = 0;
        for (std::int64_t k = 0; k < count; ++k) {
            if (!next_content()) fail("it is truncated: it has {} of its {} entries", k, count);
            expect_words((is_dense_ ? 0 : 2) + numbers_per_value_, "an entry");
            if (!is_dense_) {
                row = position(words_[0], "row", matrix_.shape[0]);
                column = position(words_[1], "column", matrix_.shape[1]);
            }
            add_entry(row, column);
            if (is_dense_ && ++row == matrix_.shape[0]) row = first_row_of(++column);
        }
        if (next_content())
            fail("line {} is beyond the {} entries that its sizes announce", line_number_, count);
        return std::move(matrix_);
    }

private:
    bool next_line() {
        if (rest_.empty()) return false;
        std::string_view line = rest_.substr(0, rest_.find('\n'));
        rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
        ++line_number_;
        words_.clear();
        constexpr std::size_t most_words = 6;
        for (line = trimmed(line); !line.empty() && words_.size() < most_words;
             line = trimmed(line.substr(words_.back().size())))
            words_.push_back(line.substr(
                0, std::ranges::find_if(line, [](char c) { return c == ' ' || c == '\t'; }) - line.begin()));
        return true;
    }

    /// Skips blank lines and comments.
    bool next_content() {
        while (next_line()) {
            words_.erase(
                std::ranges::find_if(words_, [](std::string_view word) { return word.starts_with('%'); }),
                words_.end());
            if (!words_.empty()) return true;
        }
        return false;
    }

    void expect_words(std::size_t count, std::string_view what) const {
        if (words_.size() != count)
            fail("line {} should be {} of {} number{}", line_number_, what, count, count == 1 ? "" : "s");
    }

    std::size_t keyword(std::size_t word, std::initializer_list<std::string_view> known) const {
        const auto* const found = std::ranges::find(known, folded(words_[word]));
        if (found == known.end())
            fail("its first line has {} in place of one of: {}", in_quotes(words_[word]),
                 fmt::join(known, ", "));
        return found - known.begin();
    }

    void read_banner() {
        while (next_line() && words_.empty()) {
        }
        if (words_.empty()) fail("it is empty");
        if (!words_[0].starts_with('%') || !folded(words_[0]).ends_with("%matrixmarket"))
            fail("it is not a Matrix Market file, which starts with %%MatrixMarket");
        if (words_.size() != 5)
            fail("its first line should be like: %%MatrixMarket matrix coordinate real general");
        keyword(1, {"matrix"});
        is_dense_ = keyword(2, {"coordinate", "array"}) == 1;
        const std::size_t field =
            keyword(3, {"pattern", "complex", "real", "double", "integer", "unsigned-integer"});
        numbers_per_value_ = field == 0 ? 0 : field == 1 ? 2 : 1;
        matrix_.is_complex = field == 1;
        symmetry_ =
            static_cast<Symmetry>(keyword(4, {"general", "symmetric", "skew-symmetric", "hermitian"}));
        if (is_dense_ && field == 0)
            fail("its first line asks for a pattern of a dense array, which has no meaning");
    }

    /// Gives the number of entries.
    std::int64_t read_sizes() {
        if (!next_content()) fail("it is truncated before its sizes");
        expect_words(is_dense_ ? 2 : 3, "the sizes,");
        const std::int64_t rows = whole_number(words_[0]);
        const std::int64_t columns = whole_number(words_[1]);
        if (std::max(rows, columns) > ir::largest_gpu_count)
            fail("a matrix of {} x {} is too large for 32-bit indices", rows, columns);
        if (symmetry_ != Symmetry::general && rows != columns)
            fail("a matrix of {} x {} cannot be symmetric", rows, columns);
        matrix_.shape = {rows, columns};
        const std::int64_t count = !is_dense_ ? whole_number(words_[2])
                                   : symmetry_ == Symmetry::general
                                       ? rows * columns
                                       : rows * (rows + (symmetry_ == Symmetry::skew ? -1 : 1)) / 2;
        if (count > std::ssize(rest_))
            fail("it is truncated: {} entries cannot be in the {} bytes that are left", count, rest_.size());
        // Sorting the entries and finding the rows takes about this much.
        check_size_limit(32 * (static_cast<double>(rows) + static_cast<double>(count)));
        return count;
    }

    std::int64_t first_row_of(std::int64_t column) const {
        return symmetry_ == Symmetry::general ? 0 : column + (symmetry_ == Symmetry::skew ? 1 : 0);
    }

    std::int64_t whole_number(std::string_view word) const {
        std::int64_t number = 0;
        const auto [end, error] =
            std::from_chars(word.begin() + (word.starts_with('+') ? 1 : 0), word.end(), number);
        if (error == std::errc::result_out_of_range)
            fail("line {} has {}, which is too large", line_number_, in_quotes(word));
        if (error != std::errc() || end != word.end() || number < 0)
            fail("line {} has {} in place of a count or an index", line_number_, in_quotes(word));
        return number;
    }

    std::int64_t position(std::string_view word, std::string_view what, std::int64_t count) const {
        const std::int64_t number = whole_number(word);
        if (number < 1 || number > count)
            fail("line {} has the {} {}, but they go from 1 to {}", line_number_, what, number, count);
        return number - 1;
    }

    double value(std::string_view word) const {
        std::string digits(word.substr(word.starts_with('+') ? 1 : 0));
        std::ranges::replace_if(
            digits, [](char c) { return c == 'D' || c == 'd'; }, 'e');  // Fortran's exponent
        double number = 0;
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
        if (error == std::errc::invalid_argument || end != digits.data() + digits.size())
            fail("line {} has {} in place of a number", line_number_, in_quotes(word));
        const bool vanishes = digits.find('-', 1) != std::string::npos;
        if (error == std::errc() ? std::isfinite(number) && std::abs(number) > greatest_ : !vanishes)
            fail("line {} has {}, which is beyond the type's greatest number, {:g}", line_number_,
                 in_quotes(word), greatest_);
        return number;
    }

    void add_entry(std::int64_t row, std::int64_t column) {
        const double real = numbers_per_value_ == 0 ? 1 : value(words_[words_.size() - numbers_per_value_]);
        const double imaginary = matrix_.is_complex ? value(words_.back()) : 0;
        if (is_dense_ && real == 0 && imaginary == 0) return;
        const auto add = [&](std::int64_t i, std::int64_t j, double re, double im) {
            matrix_.rows.push_back(static_cast<std::int32_t>(i));
            matrix_.columns.push_back(static_cast<std::int32_t>(j));
            matrix_.real.push_back(re);
            if (matrix_.is_complex) matrix_.imaginary.push_back(im);
        };
        add(row, column, real, imaginary);
        if (symmetry_ != Symmetry::general && row != column)
            add(column, row, symmetry_ == Symmetry::skew ? -real : real,
                symmetry_ == Symmetry::symmetric ? imaginary : -imaginary);
    }

    std::string_view rest_;
    double greatest_;
    std::vector<std::string_view> words_;  ///< Of the present line.
    std::int64_t line_number_ = 0;
    bool is_dense_ = false;
    std::size_t numbers_per_value_ = 1;
    Symmetry symmetry_ = Symmetry::general;
    Triplets matrix_;
};

}  // namespace

Triplets read_matrix_market(std::string bytes, double greatest) {
    if (is_gzip(bytes)) bytes = gunzip(bytes);
    constexpr std::size_t tar_mark = 257;
    if (bytes.starts_with("PK") || (bytes.size() > tar_mark && bytes.compare(tar_mark, 5, "ustar") == 0))
        fail("it is an archive: unpack it, and load the .mtx file in it");
    return MatrixMarketReader(decode_text(std::move(bytes)), greatest).read();
}

std::string write_matrix_market(const Triplets& matrix, int digits) {
    std::string text = fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                                   matrix.is_complex ? "complex" : "real", matrix.shape[0], matrix.shape[1],
                                   matrix.rows.size());
    for (std::size_t k = 0; k < matrix.rows.size(); ++k) {
        fmt::format_to(std::back_inserter(text), "{} {} {:.{}g}", matrix.rows[k] + 1, matrix.columns[k] + 1,
                       matrix.real[k], digits);
        if (matrix.is_complex)
            fmt::format_to(std::back_inserter(text), " {:.{}g}", matrix.imaginary[k], digits);
        text += '\n';
    }
    return text;
}

}  // namespace vgpu::files
