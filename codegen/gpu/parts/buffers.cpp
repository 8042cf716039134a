#include "codegen/gpu/parts/buffers.hpp"

#include <algorithm>

#include "codegen/gpu/parts/slots.hpp"
#include "codegen/gpu/parts/workarounds.hpp"

namespace vgpu::codegen::gpu {
namespace {

/// How a type of 8 or 16 bits shares a word.
struct Packing {
    explicit Packing(DType type) : bits(8 * ir::bytes_of(type)), mask(uint32, (1U << bits) - 1) {}

    Expr word(const Expr& at) const { return at >> (bits == 8 ? 2 : 1); }
    Expr shift(const Expr& at) const {
        return at->form == Form::constant ? static_cast<int>(at->bits) * bits % 32
                                          : (at & (32 / bits - 1)) * bits;
    }

    int bits;
    Expr mask;
};

void store_part_of_word(Writer& w, const Expr& data, const Packing& packing, const Expr& at,
                        const Expr& value) {
    w.comment("Other invocations may write the rest of the word.");
    const Expr shift = w.let("shift", packing.shift(at));
    w.run(built_in("atomicAnd", {data[packing.word(at)], prefix("~", packing.mask << shift)}));
    w.run(built_in("atomicOr", {data[packing.word(at)], (as(uint32, value) & packing.mask) << shift}));
}

void store_words(Writer& w, const Expr& data, const Packing& packing, const Expr& at, const Expr& values) {
    const Expr bits = w.let("bits", as(uint32, values) & packing.mask);
    const int per_word = 32 / packing.bits;
    for (int first = 0; first < values->type.lanes; first += per_word) {
        Expr word = lane_of(bits, first);
        for (int k = 1; k < per_word; ++k) word = word | (lane_of(bits, first + k) << k * packing.bits);
        w.set(data[packing.word(at) + first / per_word], word);
    }
}

Expr load_local(Writer& w, int buffer, const Expr& address) {
    const DType type = w.kernel.buffers[buffer];
    const LocalBuffer local(w, buffer);
    return w.call(w.buffer_name(buffer) + "_element", {{"at", address}}, [&](const Exprs& at) {
        return ir::bytes_of(type) < 4
                   ? element_in(type, local.words[local.start + Packing(type).word(at[0])], at[0])
                   : read_words(w, local.words, local.start + at[0] * words_in(type), type);
    });
}

void store_local(Writer& w, int buffer, const Expr& address, const Expr& value) {
    const DType type = w.kernel.buffers[buffer];
    const LocalBuffer local(w, buffer);
    w.run(w.call(w.buffer_name(buffer) + "_store", {{"at", address}, {"value", value}}, [&](const Exprs& x) {
        if (ir::bytes_of(type) >= 4) {
            write_words(w, local.words, local.start + x[0] * words_in(type), type, x[1]);
        } else {
            const Expr at = w.let("place", local.start * (4 / ir::bytes_of(type)) + x[0]);
            store_part_of_word(w, local.words, Packing(type), at, x[1]);
        }
        return Expr();
    }));
}

}  // namespace

Expr data_of(Writer& w, int buffer) {
    const DType type = w.kernel.buffers[buffer];
    const bool holds_vectors = std::ranges::any_of(w.kernel.accesses, [&](const ir::Access& access) {
        return access.buffer == buffer && (access.by_columns || is_vector_access(w.kernel, access));
    });
    return w.global(
        {.name = w.buffer_name(buffer) + "_data",
         .type = {ir::bytes_of(type) < 4 ? uint32 : type, holds_vectors ? w.kernel.lanes.count : 1},
         .storage = StorageClass::buffer,
         .binding = buffer});
}

Expr last_address(Writer& w, int buffer) {
    return w.integer(w.buffer_name(buffer) + "_last",
                     [=](const ir::Launch& launch) { return launch.buffer_sizes[buffer] - 1; });
}

Expr clamped_address(Writer& w, int buffer, const Expr& address) {
    return built_in("clamp", {address, 0, last_address(w, buffer)});
}

Expr load(Writer& w, int buffer, const Expr& address) {
    if (buffer >= w.kernel.bound_count()) return load_local(w, buffer, address);
    const DType type = w.kernel.buffers[buffer];
    const Expr data = data_of(w, buffer);
    if (ir::bytes_of(type) >= 4 && data->type.lanes == 1) return data[address];
    return w.call(w.buffer_name(buffer) + "_element", {{"at", address}}, [&](const Exprs& at) {
        if (data->type.lanes == 4) {
            const Expr vector = w.let("vector", data[at[0] >> 2]);
            return lane_of(shifted(w, vector, vector, at[0]), 0);
        }
        return element_in(type, load_word(w, buffer, at[0]), at[0]);
    });
}

Expr load_aligned(Writer& w, int buffer, const Expr& address) {
    return data_of(w, buffer)[address >> w.kernel.lanes.count / 2];
}

Expr load_word(Writer& w, int buffer, const Expr& address) {
    return data_of(w, buffer)[Packing(w.kernel.buffers[buffer]).word(address)];
}

Expr element_in(DType type, const Expr& word, const Expr& address) {
    const Packing packing(type);
    const Expr field = built_in("bitfieldExtract", {as(ir::is_signed(type) ? int32 : uint32, word),
                                                    packing.shift(address), packing.bits});
    return type == bool_ ? field != 0 : field;
}

Expr load_vector(Writer& w, const ir::Access& access, const Expr& address) {
    if (access.aligned)
        return access.clamped ? load_whole_vector(w, access.buffer, address)
                              : data_of(w, access.buffer)[address >> 2];
    return w.call(w.buffer_name(access.buffer) + "_vector", {{"at", address}}, [&](const Exprs& at) {
        const Expr low = w.let("low", load_whole_vector(w, access.buffer, at[0]));
        return shifted(w, low, w.let("high", load_whole_vector(w, access.buffer, at[0] + 3)), at[0]);
    });
}

Expr load_whole_vector(Writer& w, int buffer, const Expr& address) {
    return data_of(w, buffer)[clamped_address(w, buffer, address) >> 2];
}

Expr shifted(Writer& w, const Expr& low, const Expr& high, const Expr& address) {
    return w.call("shifted", {{"low", low}, {"high", high}, {"by", address}}, [&](const Exprs& x) {
        w.comment("The four elements from lane `by` % 4 of `low` on.");
        const auto join = [](const Expr& left, const Expr& right, int by) {
            return vector_of([&](int lane) {
                return lane + by < 4 ? lane_of(left, lane + by) : lane_of(right, lane + by - 4);
            });
        };
        const Expr by_two = w.let("by_two", (x[2] & 2) != 0);
        const Expr near = w.let("near", select(w, by_two, join(x[0], x[1], 2), x[0]));
        const Expr next = w.let("next", select(w, by_two, lane_of(x[1], 2), lane_of(x[1], 0)));
        return select(w, (x[2] & 1) != 0, join(near, next, 1), near);
    });
}

void store(Writer& w, int buffer, const Expr& address, const Expr& value) {
    if (buffer >= w.kernel.bound_count()) return store_local(w, buffer, address, value);
    const DType type = w.kernel.buffers[buffer];
    const Expr data = data_of(w, buffer);
    const int lanes = value->type.lanes;
    const bool is_vector = lanes > 1;
    if (ir::bytes_of(type) >= 4 && lanes == data->type.lanes)
        return w.set(data[is_vector ? address >> lanes / 2 : address], value);
    w.run(w.call(w.buffer_name(buffer) + "_store", {{"at", address}, {"value", value}}, [&](const Exprs& x) {
        if (ir::bytes_of(type) < 4)
            (is_vector ? store_words : store_part_of_word)(w, data, Packing(type), x[0], x[1]);
        for (int lane = 0; lane < lanes && ir::bytes_of(type) >= 4; ++lane)
            w.set(data[x[0] + lane], lane_of(x[1], lane));
        return Expr();
    }));
}

}  // namespace vgpu::codegen::gpu
