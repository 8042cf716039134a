#include "program.hpp"

#include <sstream>

namespace property {
namespace {

template <class List, class Print>
std::string comma_separated(const List& list, Print print) {
    std::string text;
    for (const auto& item : list) text += (text.empty() ? "" : ", ") + print(item);
    return text;
}

std::string subscript_of(const Pick& pick) {
    if (pick.kind == Pick::Kind::new_axis) return "newaxis";
    if (pick.kind == Pick::Kind::point) return std::to_string(pick.start);
    const std::int64_t stop = pick.start + pick.count * pick.step;
    return fmt::format("slice({}, {}{})", pick.start, stop < 0 ? "{}" : std::to_string(stop),
                       pick.step == 1 ? "" : fmt::format(", {}", pick.step));
}

}  // namespace

std::set<std::string> changes_of(const Program& program) {
    std::set<std::string> names;
    for (const Statement& statement : program)
        names.insert(statement.changes.begin(), statement.changes.end());
    return names;
}

std::string text_of(const Program& program, const std::string& indent) {
    std::string text;
    for (const Statement& statement : program) {
        std::istringstream lines(statement.text);
        for (std::string line; std::getline(lines, line);) text += indent + line + '\n';
    }
    return text;
}

std::string text_of(const Integers& list) {
    return '{' + comma_separated(list, [](auto number) { return std::to_string(number); }) + '}';
}

std::string text_of(const Selection& selection) {
    return comma_separated(selection, [](const Pick& pick) { return subscript_of(pick); });
}

std::string text_of(const std::vector<std::string>& names) { return comma_separated(names, std::identity()); }

}  // namespace property
