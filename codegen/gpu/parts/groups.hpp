#pragma once

#include "codegen/gpu/ir/writer.hpp"

// What the invocations of a group compute together. All of them must take part. Each operation goes through
// the registers of a subgroup where the device has subgroups, and through shared memory elsewhere.

namespace vgpu::codegen::gpu {

/// A group is split into teams of `Launch::team` members, which are neighbours unless the teams lie `across`.
struct Team {
    Team(Writer& w, bool across);

    Expr size;
    Expr count;    ///< Of the teams in a group.
    Expr member;   ///< This invocation's number in its team.
    Expr number;   ///< Its team's number in the group.
    Expr spacing;  ///< From one member to the next.
};

/// The combination of all members' values, in every member.
Expr team_total(Writer& w, ir::Op combination, DType type, const Expr& value, bool across);

struct Running {
    Expr before;  ///< The combination of the earlier members' values.
    Expr all;
};
Running team_scan(Writer& w, ir::Op combination, const Expr& identity, const Expr& value);

/// Lets invocations take values from their neighbours.
class Exchange {
public:
    /// The value that an invocation of the same subgroup has.
    static Expr take_directly(Writer& w, const Expr& value, const Expr& from);

    /// Offers values to the whole group, under keys of the caller's choice. With a variable for the `half` of
    /// shared memory that is in use, which starts as 0, it waits for the group once and not twice.
    Exchange(Writer& w, const std::map<int, Expr>& offered, const Expr& half = {});
    Expr take(int key, const Expr& from) const { return places_.at(key)[from + start_]; }

private:
    std::map<int, Expr> places_;
    Expr start_ = 0;
};

}  // namespace vgpu::codegen::gpu
