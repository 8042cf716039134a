#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "frontend/files/contents.hpp"
#include "vgpu/files.hpp"

namespace vgpu::detail {

/// What stands behind `NamedArrays`.
class Catalogue {
public:
    enum class Kind : std::uint8_t { members, columns };

    struct Item {
        std::string name;
        std::variant<Array, files::Refusal> contents;
    };

    /// `origin` starts each error.
    Catalogue(std::string origin, Kind kind, std::vector<Item> items)
        : origin_(std::move(origin)), kind_(kind), items_(std::move(items)) {}

    NamedArrays publish() && { return NamedArrays(std::make_shared<Catalogue>(std::move(*this))); }

    const std::vector<Item>& items() const { return items_; }

    /// The positions of the items that match a name most closely.
    std::vector<std::int64_t> matches(std::string_view name) const;

    Array find(std::string_view name) const;
    Array at(std::int64_t position) const;

private:
    std::string_view noun() const { return kind_ == Kind::columns ? "column" : "member"; }
    std::string known_names() const;

    std::string origin_;
    Kind kind_;
    std::vector<Item> items_;
};

}  // namespace vgpu::detail
