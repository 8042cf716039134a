#include <sys/mman.h>
#include <unistd.h>

#include <numeric>

#include "support.hpp"

namespace {

/// Memory that cannot be written, and that ends where an unreadable page begins.
template <class T>
class Fenced {
public:
    explicit Fenced(std::size_t count) : bytes_((count * sizeof(T) / page_ + 1) * page_) {
        start_ = static_cast<char*>(
            mmap(nullptr, bytes_ + page_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        T* const first = reinterpret_cast<T*>(start_ + bytes_) - count;
        for (std::size_t k = 0; k < count; ++k) first[k] = static_cast<T>(k * 7 % 11);
        elements = {first, count};
        REQUIRE(mprotect(start_, bytes_, PROT_READ) + mprotect(start_ + bytes_, page_, PROT_NONE) == 0);
    }
    Fenced(const Fenced&) = delete;
    Fenced& operator=(const Fenced&) = delete;
    ~Fenced() { munmap(start_, bytes_ + page_); }

    std::span<const T> elements;

private:
    std::size_t page_ = sysconf(_SC_PAGESIZE);
    std::size_t bytes_;
    char* start_;
};

TEST_CASE_TEMPLATE("no kernel writes to borrowed memory or reads past its end", T, float, std::uint8_t) {
    if (vg::default_device() != "cpu") return;
    const std::vector<std::function<Array(Array)>> uses{
        [](Array a) { return a + 1; },
        [](Array a) { return vg::sum(a); },
        [](Array a) { return vg::max(a, 0); },
        [](Array a) { return vg::cumsum(a, 1); },
        [](Array a) { return vg::sort(a); },
        [](Array a) { return vg::matmul(a, vg::transpose(a)); },
        [](Array a) {
            return a(vg::array({2, 0}));
        },
        [](Array a) { return a(1, 2) = 9, a; },
        [](Array a) {
            return vg::iterate(
                5, [&](Array u) { return vg::roll(u, 1, 1) + a; }, a);
        },
        [](Array a) {
            return vg::iterate(
                2, [&](Array /*u*/) { return a; }, vg::zeros_like(a));
        },
    };
    for (const int columns : {3, 1667}) {
        const Fenced<T> memory(3 * columns);
        const vg::Borrow borrowed = vg::borrow(memory.elements, {3, -1});
        const Array copy = vg::array(memory.elements, {3, -1});
        for (const auto& use : uses) CHECK(values(use(borrowed.array())) == values(use(copy)));
    }
}

TEST_CASE("a borrow copies nothing, unless an array outlives it") {
    std::vector<float> mine(1 << 20, 2);
    const auto before = vg::stats().bytes_in_use;
    vg::Borrow borrowed = vg::borrow(mine);
    const Array total = vg::sum(borrowed.array());
    vg::eval(total);
    borrowed.end();
    CHECK(vg::stats().bytes_in_use - before < 4096);
    CHECK_ERROR(borrowed.array(), "borrow: the borrow has ended");

    borrowed = vg::borrow(mine);
    const Array pending = vg::sum(borrowed.array());
    borrowed = vg::borrow(mine);
    const Array reshaped = vg::reshape(borrowed.array(), {2, -1});
    vg::eval(reshaped);
    borrowed.end();
    std::ranges::fill(mine, 0);
    for (const Array& a : {total, pending, vg::sum(reshaped)}) CHECK(a.item<int>() == 2 << 20);
    CHECK_ERROR(vg::borrow(mine, {3}), "borrow: cannot arrange the 1048576 elements of (1048576,) as (3,)");
}

TEST_CASE("a view keeps its elements, whatever happens to the array") {
    Array a = vg::arange(100) * 2;
    const vg::HostView<int> view(a);
    a(3) = -1;
    vg::eval(a);
    a += 1;
    vg::eval(a, vg::arange(100) * 3);
    CHECK(std::vector(view.begin(), view.end()) == (vg::arange(100) * 2).to_vector<int>());
    CHECK(vg::HostView<int>(a)[3] == 0);
    CHECK_ERROR(vg::HostView<float>(a), "HostView: the array is int32, not float32: use astype");
    CHECK(mentions(error_of([&] { return vg::HostView<int>(a(computed({100}))); }), "out of range"));
}

TEST_CASE("a view outlives a borrow, and an array's move to the fallback") {
    std::vector<int> mine{1, 2};
    const vg::HostView<int> of_borrowed(vg::borrow(mine).array());
    mine[1] = 0;
    CHECK(of_borrowed[1] == 2);

    const Array a = vg::array({1.f, 2.f});
    const vg::HostView<float> view(a);
    CHECK(vg::sum(a.astype(vg::float64)).item<double>() == 3);  // On the CPU, if the GPU has no float64.
    CHECK(values(vg::array({5.f, 6.f}) + 1) == Values{6, 7});
    CHECK(view[1] == 2);
}

TEST_CASE("where memory is shared, the host writes and reads an array in place") {
    const int* written = nullptr;
    const Array a = vg::array_from<int>({20, 50}, [&](std::span<int> elements) {
        std::iota(elements.begin(), elements.end(), 0);
        written = elements.data();
    });
    CHECK(vg::sum(a(-1)).item<int>() == 48'725);
    const vg::HostView<int> view(a);
    CHECK(view[999] == 999);
    if (vg::default_device() == "cpu" || vg::report().find("llvmpipe") != std::string::npos)
        CHECK(view.data() == written);
}

}  // namespace
