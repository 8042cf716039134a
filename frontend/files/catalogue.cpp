#include "frontend/files/catalogue.hpp"

#include <algorithm>
#include <array>

#include "frontend/files/text.hpp"
#include "ir/base/errors.hpp"
#include "vgpu/files.hpp"

namespace vgpu {
namespace detail {
namespace {

std::string as_written(std::string_view name) { return std::string(name); }

/// So that "sxx" finds "Sxx [MPa]".
std::string folded_without_unit(std::string_view name) {
    const bool has_unit = name.ends_with(']') || name.ends_with(')');
    return files::folded(name.substr(0, has_unit ? name.find_first_of("[(") : name.size()));
}

/// How a column's name and the wanted one are spelled for comparison, from the closest match to the loosest.
using Spelling = std::string (*)(std::string_view);
constexpr std::array<std::pair<Spelling, Spelling>, 3> spellings{
    {{as_written, as_written}, {files::folded, files::folded}, {folded_without_unit, files::folded}}};

}  // namespace

std::vector<std::int64_t> Catalogue::matches(std::string_view name) const {
    std::vector<std::int64_t> positions;
    for (const auto& [spell_item, spell_wanted] : spellings) {
        const std::string wanted = spell_wanted(name);
        for (std::int64_t k = 0; k < std::ssize(items_); ++k) {
            if (spell_item(items_[k].name) == wanted) positions.push_back(k);
        }
        if (!positions.empty() || kind_ == Kind::members) break;
    }
    return positions;
}

Array Catalogue::find(std::string_view name) const {
    const std::vector<std::int64_t> positions = matches(name);
    if (positions.empty())
        fail("{}: it has no {} {}; {}", origin_, noun(), files::in_quotes(name), known_names());
    if (positions.size() > 1) {
        fail("{}: {} names both {} {} and {} {}: take one by its position", origin_, files::in_quotes(name),
             noun(), positions[0], noun(), positions[1]);
    }
    return at(positions[0]);
}

Array Catalogue::at(std::int64_t position) const {
    const std::int64_t count = std::ssize(items_);
    if (position < -count || position >= count)
        fail("{}: it has no {} {}, since it has {}", origin_, noun(), position, count);
    const Item& item = items_[position < 0 ? position + count : position];
    if (const auto* const refusal = std::get_if<files::Refusal>(&item.contents)) {
        fail("{}: {} {}: {}", origin_, noun(),
             item.name.empty() ? std::to_string(position) : files::in_quotes(item.name), refusal->reason);
    }
    return std::get<Array>(item.contents);
}

std::string Catalogue::known_names() const {
    constexpr std::size_t most_listed = 100;
    if (items_.empty()) return "it is empty";
    if (std::ranges::all_of(items_, &std::string::empty, &Item::name)) {
        return fmt::format("no header names its {} {}s: take them by position", items_.size(), noun());
    }
    std::string list = "it has ";
    for (std::size_t k = 0; k < std::min(items_.size(), most_listed); ++k) {
        list += (k == 0 ? "" : ", ") + files::in_quotes(items_[k].name);
    }
    return items_.size() > most_listed ? fmt::format("{} and {} more", list, items_.size() - most_listed)
                                       : list;
}

}  // namespace detail

Array NamedArrays::operator[](std::string_view name) const { return catalogue_->find(name); }
Array NamedArrays::at(std::int64_t position) const { return catalogue_->at(position); }
bool NamedArrays::contains(std::string_view name) const { return !catalogue_->matches(name).empty(); }
std::size_t NamedArrays::size() const { return catalogue_->items().size(); }

std::vector<std::string> NamedArrays::names() const {
    std::vector<std::string> names;
    for (const auto& item : catalogue_->items()) names.push_back(item.name);
    return names;
}

}  // namespace vgpu
