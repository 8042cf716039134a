#include "ir/plan/sorts.hpp"

#include <bit>

#include "ir/kernel/layout.hpp"

namespace vgpu::ir {
namespace {

class SortDrafter {
public:
    SortDrafter(const SortRequest& request, TaskList& list, const Limits& limits)
        : request_(request), list_(list), limits_(limits), keys_(list.arrays[request.keys]) {}

    std::vector<Step> run() && {
        const std::int64_t tile = limits_.gpu
                                      ? Sort::keys_per_invocation(keys_.type, limits_) * limits_.group_size()
                                      : request_.length;
        const auto merges =
            static_cast<int>(std::bit_width(static_cast<Bits>(ceil_div(request_.length, tile) - 1)));
        const int digits = request_.digits;
        // A digit takes three launches, and half as long again as a merge. An order needs two more bindings.
        const bool radix_wins = 2 * merges >= 3 * digits && keys_.size >= 512 * limits_.plenty_of_groups();
        radix_wins&& limits_.buffers > 4 * int{request_.gives_order} ? sort_by_digits(digits)
                                                                     : sort_by_merging(merges);
        return std::move(passes_);
    }

private:
    Shape domain() const { return {keys_.size / request_.length, request_.length}; }

    /// Adds a pass that moves the keys, and their order if that is asked for.
    void add_move(Draft draft, bool is_last) {
        for (const int source : std::exchange(latest_, {})) draft.read(source);
        if (request_.gives_order && limits_.gpu) latest_.push_back(list_.add_array(keys_.type, keys_.size));
        latest_.push_back(is_last ? request_.result
                                  : list_.add_array(list_.arrays[request_.result].type, keys_.size));
        for (const int target : latest_) draft.write(target);
        passes_.push_back(std::move(draft.step));
    }

    /// It sorts tiles, and then merges runs of them that double with each pass.
    void sort_by_merging(int merges) {
        for (int pass = 0; pass <= merges; ++pass) {
            Draft draft(Sort{.gives_order = request_.gives_order, .merges = pass > 0}, domain(),
                        list_.arrays);
            draft.step.launch.own = Sort::Arguments{(std::int64_t{1} << pass) / 2};
            add_move(std::move(draft), pass == merges);
        }
    }

    void sort_by_digits(int digits) {
        const std::int64_t tile = Radix::keys_per_invocation(keys_.type, limits_) * limits_.group_size();
        const Shape table{domain()[0] * Radix::buckets, ceil_div(request_.length, tile)};
        for (int digit = 0; digit < digits; ++digit) {
            const int counts = list_.add_array(int32, element_count(table));
            Draft count(Radix{}, domain(), list_.arrays);
            count.read(latest_.front());
            count.write(counts);
            count.step.launch.own = Radix::Arguments{digit};
            passes_.push_back(std::move(count.step));

            Draft move(Radix{.moves = true}, domain(), list_.arrays);
            move.read(running_sums(counts, table));
            move.step.launch.own = Radix::Arguments{digit};
            add_move(std::move(move), digit == digits - 1);
        }
    }

    int running_sums(int counts, const Shape& table) {
        const int sums = list_.add_array(int32, element_count(table));
        Draft scan(Scan{}, table, list_.arrays);
        scan.store(scan.load(counts, dense_address(table)), sums, dense_address(table));
        scan.step.kernel.body().stores[0].combine = Op::add;
        merge_axes(scan.step, {2});
        passes_.push_back(std::move(scan.step));
        return sums;
    }

    const SortRequest& request_;
    TaskList& list_;
    const Limits& limits_;
    Stored keys_;
    std::vector<int> latest_{request_.keys};  ///< The arrays that the last pass wrote.
    std::vector<Step> passes_;
};

}  // namespace

std::vector<Step> draft_sort(const SortRequest& request, TaskList& list, const Limits& limits) {
    return SortDrafter(request, list, limits).run();
}

}  // namespace vgpu::ir
