#include "codegen/glsl/buffers.hpp"
#include "codegen/glsl/identity.hpp"
#include "codegen/glsl/kinds.hpp"
#include "codegen/glsl/lanes.hpp"
#include "ir/kernel/geometry.hpp"

namespace vgpu::codegen::glsl {
namespace {

class ScanPrinter {
public:
    explicit ScanPrinter(Source& source)
        : source_(source),
          main_(source.main),
          kernel_(source.kernel),
          target_(kernel_.stores.front()),
          type_(kernel_.buffers[target_.buffer]),
          last_(kernel_.rank - 1),
          group_size_(ir::group_size(source.target.limits)),
          lanes_(source),
          combine_(define_combiner(source, target_.combine, type_)) {}

    /// Neighbouring invocations take neighbouring columns.
    void print_serial() {
        main_.line("int row = group * {} + local;", group_size_);
        main_.line("if (row >= {}) return;", source_.count("outer_count", 0, last_));
        declare_coordinates(source_, "int", "row", 0, last_);
        lanes_.declare(type_, "value", identity());
        main_.open("for (int i{0} = 0; i{0} < {1}; ++i{0})", last_, source_.extent(last_));
        main_.line("{} before = value;", type_name(type_));
        compute("value");
        follow_those_before("value");
        main_.line("{}", lanes_.store(target_, "value"));
        main_.close();
    }

    /// A team takes a row piece by piece, and scans its members' totals by doubling.
    void print_in_teams() {
        const std::string type = type_name(type_);
        source_.shared(type, "partial", group_size_, std::max(4, ir::bytes_of(type_)));
        main_.line("int member = local % {};", source_.integer("team", &ir::Launch::team));
        main_.line("int row = (group * {} + local) / team;", group_size_);
        declare_coordinates(source_, "int", "row", 0, last_);
        main_.line("{} carry = {};", type, identity());
        main_.open("for (int turn = 0; turn < {}; ++turn)", source_.integer("run", &ir::Launch::run));
        main_.line("int first = (turn * team + member) * {};", kernel_.lanes * kernel_.batch);
        std::string latest;
        for (int part = 0; part < kernel_.batch; ++part) {
            lanes_.declare(type_, value_of(part), identity());
            open_part(part);
            compute(value_of(part));
            main_.close();
            for (int lane = 0; lane < kernel_.lanes; ++lane) {
                const std::string element = lanes_.lane_of(value_of(part), lane);
                if (!latest.empty()) main_.line("{0} = {1}({2}, {0});", element, combine_, latest);
                latest = element;
            }
        }

        main_.line("{} total = {};", type, latest);
        main_.open("for (int gap = 1; gap <= team; gap *= 2)");
        source_.synchronize();
        main_.line("partial[local] = total;");
        source_.synchronize();
        main_.line("if (member >= gap) total = {}(partial[local - gap], total);", combine_);
        main_.close();

        main_.line("{} before = member == 0 ? carry : {}(carry, partial[max(local - 1, 0)]);", type,
                   combine_);
        if (kernel_.batch == 1) {
            open_part(0);
            declare_position();
            follow_those_before("value");
            main_.line("{}", lanes_.store(target_, "value"));
            main_.close();
        } else {
            store_batches();
        }
        main_.line("carry = {}(carry, partial[local - member + team - 1]);", combine_);
        main_.close();
    }

private:
    /// A sum starts from -0, the one value that leaves both zeros as they are.
    std::string identity() const {
        const bool is_float_sum = ir::is_float(type_) && target_.combine == ir::Op::add;
        return literal(type_, is_float_sum ? ir::Bits{1} << (8 * ir::bytes_of(type_) - 1)
                                           : identity_of(target_.combine, type_));
    }

    void declare_position() {
        if (lanes_.needs_position()) main_.line("int i = row * {} + i{};", source_.extent(last_), last_);
    }

    std::string value_of(int part) const {
        return kernel_.batch == 1 ? "value" : fmt::format("value{}", part);
    }

    /// Opens the block for one part of an invocation's batch, which consecutive points make up.
    void open_part(int part) {
        const std::string start = part == 0 ? "first" : fmt::format("first + {}", part * kernel_.lanes);
        main_.open("if (row < {} && {} < {})", source_.count("outer_count", 0, last_), start,
                   source_.extent(last_));
        main_.line("int i{} = {};", last_, start);
    }

    void compute(const std::string& value) {
        declare_position();
        lanes_.load_leaves();
        lanes_.compute({value});
    }

    void follow_those_before(const std::string& value) {
        for (int lane = 0; lane < kernel_.lanes; ++lane)
            main_.line("{0} = {1}(before, {0});", lanes_.lane_of(value, lane), combine_);
    }

    /// The results change hands, so that neighbouring invocations store neighbouring ones.
    void store_batches() {
        source_.shared(type_name(type_), "finished", group_size_ * kernel_.batch,
                       std::max(4, ir::bytes_of(type_)));
        for (int part = 0; part < kernel_.batch; ++part) {
            follow_those_before(value_of(part));
            main_.line("finished[local * {} + {}] = {};", kernel_.batch, part, value_of(part));
        }
        source_.synchronize();
        main_.open("for (int part = 0; part < {}; ++part)", kernel_.batch);
        main_.line("int i{} = (turn * {} + part) * team + member;", last_, kernel_.batch);
        main_.line("if (row >= outer_count || i{} >= {}) break;", last_, source_.extent(last_));
        declare_position();
        main_.line("{}",
                   lanes_.store(target_, fmt::format("finished[(local - member) * {} + part * team + member]",
                                                     kernel_.batch)));
        main_.close();
    }

    Source& source_;
    Code& main_;
    const ir::Kernel& kernel_;
    const ir::Store& target_;
    DType type_;
    int last_;
    int group_size_;
    Lanes lanes_;
    std::string combine_;
};

}  // namespace

void print_scan(Source& source) {
    ScanPrinter printer(source);
    source.kernel.across ? printer.print_serial() : printer.print_in_teams();
}

}  // namespace vgpu::codegen::glsl
