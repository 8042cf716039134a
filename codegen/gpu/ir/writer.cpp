#include "codegen/gpu/ir/writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "codegen/gpu/parts/workarounds.hpp"
#include "codegen/text/expression.hpp"

namespace vgpu::codegen::gpu {

Writer::Writer(const ir::Kernel& written, const GlslTarget& device)
    : kernel(written),
      target(device),
      math{.exact_division = false,
           .keeps_order = !device.es,
           .native_int64 = false,
           .fast = device.fast_math,
           .fused_multiply_add = !device.es && device.limits.family.fuses_multiply_add,
           .loses_signs = device.es && device.limits.family.liberties == ir::Liberties::loses_signs},
      invocations(device.limits.group_size()) {
    const auto unique_name = [&](const std::string& label) {
        std::string name = identifier(label);
        if (std::ranges::count(names_, name) > 0 && std::ssize(names_) >= kernel.input_count)
            name = "new_" + name;
        while (std::ranges::count(names_, name) > 0) name += fmt::format("_{}", names_.size());
        return name;
    };
    for (int buffer = 0; buffer < std::ssize(kernel.buffers); ++buffer)
        names_.push_back(unique_name(buffer_label(kernel, buffer)));
    for (int k = 0; k < std::ssize(kernel.accesses); ++k) {
        const int buffer = kernel.accesses[k].buffer;
        const bool is_only =
            buffer >= 0 && std::ranges::count(kernel.accesses, buffer, &ir::Access::buffer) == 1;
        names_.push_back(is_only ? names_[buffer] : unique_name(access_label(kernel, k)));
    }
    declare_ids();
}

void Writer::declare_ids() {
    const auto id = [&](const char* name) {
        return as(int32, global({name, uint32, StorageClass::built_in}));
    };
    const Expr first = uniform("first_group", int32, &Arguments::first_group);
    ids_ = {let("group", first + id("gl_WorkGroupID.x")), let("local", id("gl_LocalInvocationID.x"))};
}

Expr Writer::make(Variable variable) {
    Variable& made = variables_.emplace_back(std::move(variable));
    return Expr({.form = Form::variable, .type = made.type, .variable = &made});
}

Expr Writer::global(Variable variable) {
    Expr& known = globals_[variable.name];
    if (!known.exists()) known = make(std::move(variable));
    return known;
}

Expr Writer::uniform(std::string name, DType type, std::function<ir::Bits(const Arguments&)> value) {
    return global({.name = std::move(name),
                   .type = type,
                   .storage = StorageClass::uniform,
                   .changes = false,
                   .value = [of = std::move(value)](const Arguments& arguments, int /*element*/) {
                       return of(arguments);
                   }});
}

Expr Writer::integer(std::string name, std::function<std::int64_t(const ir::Launch&)> value) {
    return global({.name = std::move(name),
                   .storage = StorageClass::uniform,
                   .changes = false,
                   .value = [of = std::move(value)](const Arguments& arguments, int /*element*/) {
                       return of(arguments.launch);
                   }});
}

Expr Writer::count(std::string name, int first, int last) {
    if (first == last) return 1;
    return integer(std::move(name),
                   [=](const ir::Launch& launch) { return ir::count_of(launch, first, last); });
}

Expr Writer::declare(Variable variable, const Expr& value) {
    Expr declared = make(std::move(variable));
    add({Verb::declare, value.exists() ? Exprs{declared, value} : Exprs{declared}});
    return declared;
}

Expr Writer::let(std::string name, const Expr& value) {
    if (value->form == Form::constant || (value->variable != nullptr && !value->variable->changes))
        return value;
    const bool is_arithmetic = value->form == Form::infix && ir::is_float(value->type.element);
    return declare({.name = std::move(name), .type = value->type, .changes = false, .precise = is_arithmetic},
                   value);
}

Expr Writer::variable(std::string name, const Expr& value) {
    return declare(
        {.name = std::move(name), .type = value->type, .precise = ir::is_float(value->type.element)}, value);
}

Stmts Writer::collect(const Part& part) {
    Stmts outer = std::exchange(block_, {});
    part();
    return std::exchange(block_, std::move(outer));
}

void Writer::when(const Expr& condition, const Part& then, const Part& otherwise) {
    if (is_constant(condition, 1)) return then();
    add({Verb::branch, {condition}, collect(then), collect(otherwise)});
}

void Writer::loop(std::string counter, const Expr& turns, const std::function<void(const Expr&)>& body) {
    if (is_constant(turns, 1)) return body(0);
    loop(
        std::move(counter), 0,
        [&](const Expr& k) {
            return Exprs{k < turns, k + 1};
        },
        body);
    block_.back().operands[0] = turns;
    write_out_if_it_indexes_doubles(block_);
}

void Writer::loop(std::string counter, const Expr& first, const std::function<Exprs(const Expr&)>& head,
                  const std::function<void(const Expr&)>& body) {
    constexpr int doublings_in_group = 8;
    const Expr k = make({.name = std::move(counter), .changes = false});
    const Exprs parts = head(k);
    add({Verb::loop, {doublings_in_group, parts[0], k, first, parts[1]}, collect([&] { body(k); })});
}

void Writer::repeat_while(const Expr& condition, int usual_turns, const Part& body) {
    add({Verb::loop, {usual_turns, condition}, collect(body)});
}

const Function& Writer::function(const std::string& name, const std::function<void(Function&)>& define) {
    const auto [entry, is_new] = functions_.try_emplace(name);
    if (is_new) define(entry->second);
    return entry->second;
}

Expr Writer::call(const std::string& name, const std::vector<Argument>& arguments, const Definition& define) {
    std::string signature = name;
    for (const Argument& each : arguments)
        signature += fmt::format(" {}{}", ir::info(each.value->type.element).name, each.value->type.lanes);
    const Function& called = function(signature, [&](Function& made) {
        Exprs parameters;
        for (const auto& [label, value, is_result] : arguments)
            parameters.push_back(make({label,
                                       value->type,
                                       is_result ? StorageClass::result : StorageClass::parameter,
                                       {},
                                       is_result}));
        const Ids outer = ids_;
        made = {.name = name, .body = collect([&] {
                                  declare_ids();
                                  if (const Expr value = define(parameters); value.exists())
                                      add({Verb::give, {value}});
                              })};
        ids_ = outer;
        const std::set<const Variable*> read = prune(made.body);
        for (std::size_t k = 0; k < arguments.size(); ++k) {
            if (!arguments[k].is_result && !read.contains(parameters[k]->variable)) continue;
            made.parameters.push_back(parameters[k]);
            taken_[&made].push_back(k);
        }
    });
    Syntax syntax{.form = Form::call, .function = &called};
    if (called.body.back().verb == Verb::give) syntax.type = called.body.back().operands[0]->type;
    for (const std::size_t k : taken_[&called]) syntax.operands.push_back(arguments[k].value);
    return Expr(std::move(syntax));
}

Expr Writer::call_in_lanes(const std::string& name, const std::vector<Argument>& arguments,
                           const Definition& define) {
    int lanes = 1;
    for (const Argument& each : arguments) lanes = std::max(lanes, each.value->type.lanes);
    if (lanes == 1) return call(name, arguments, define);
    return call(fmt::format("{}_x{}", name, lanes), arguments, [&](const Exprs& parameters) {
        Expr calls = vector_of(
            [&](int lane) {
                std::vector<Argument> own = arguments;
                for (std::size_t k = 0; k < own.size(); ++k) own[k].value = lane_of(parameters[k], lane);
                return call(name, own, define);
            },
            lanes);
        if (calls->operands[0]->function->body.back().verb == Verb::give) return calls;
        for (const Expr& each : calls->operands) run(each);
        return Expr();
    });
}

const Function& Writer::finish() {
    prune(block_);
    return function("main", [&](Function& main) { main = {.name = "main", .body = std::move(block_)}; });
}

}  // namespace vgpu::codegen::gpu
