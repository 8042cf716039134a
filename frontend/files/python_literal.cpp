#include "frontend/files/python_literal.hpp"

#include <algorithm>

#include "frontend/files/contents.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::files {
namespace {

using Kind = Literal::Kind;

constexpr int deepest = 32;

class Parser {
public:
    explicit Parser(std::string_view source) : rest_(source) {}

    Literal whole() {
        Literal literal = value(0);
        skip_space();
        if (!rest_.empty()) reject();
        return literal;
    }

private:
    // NOLINTBEGIN(misc-no-recursion): `deepest` bounds it.
    Literal value(int depth) {
        if (depth > deepest) reject();
        if (accept('(')) return sequence(Kind::tuple, ')', depth);
        if (accept('[')) return sequence(Kind::list, ']', depth);
        if (accept('{')) return sequence(Kind::dictionary, '}', depth);
        if (rest_.starts_with("u'") || rest_.starts_with("u\"")) take(1);  // Python 2 marks its strings.
        if (accept('\'')) return string('\'');
        if (accept('"')) return string('"');
        const std::string_view word = take(rest_.find_first_of("()[]{},:'\" \t\r\n"));
        if (word.empty()) reject();
        return {Kind::word, word};
    }

    Literal sequence(Kind kind, char closing, int depth) {
        Literal literal{kind};
        while (!accept(closing)) {
            literal.items.push_back(value(depth + 1));
            if (kind == Kind::dictionary) {
                if (!accept(':')) reject();
                literal.items.push_back(value(depth + 1));
            }
            if (!accept(',') && !rest_.starts_with(closing)) reject();
        }
        return literal;
    }
    // NOLINTEND(misc-no-recursion)

    Literal string(char quote) {
        std::size_t length = 0;
        while (length < rest_.size() && rest_[length] != quote) length += rest_[length] == '\\' ? 2 : 1;
        if (length >= rest_.size()) reject();
        return {Kind::string, take(length + 1).substr(0, length)};
    }

    std::string_view take(std::size_t count) {
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    void skip_space() { take(rest_.find_first_not_of(" \t\r\n")); }

    bool accept(char symbol) {
        skip_space();
        return rest_.starts_with(symbol) && !take(1).empty();
    }

    [[noreturn]] void reject() const {
        fail("its header is malformed at {}", rest_.empty() ? "its end" : in_quotes(rest_));
    }

    std::string_view rest_;
};

}  // namespace

Literal parse_literal(std::string_view source) { return Parser(source).whole(); }

}  // namespace vgpu::files
