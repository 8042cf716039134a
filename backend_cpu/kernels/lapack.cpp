#include "backend_cpu/machine/lapack.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "backend_cpu/blocks/element_types.hpp"
#include "backend_cpu/blocks/job.hpp"
#include "backend_cpu/machine/blas.hpp"

namespace vgpu::cpu {
namespace {

/// Runs a routine on one matrix after another, and keeps its workspaces in between. Each gives LAPACK's
/// status.
template <class Real, class T>
class Factoriser {
public:
    Factoriser(const Job& job, const ir::LapackCall& call) : job_(job), call_(call) {}

    void run(std::int64_t matrix) {
        const std::int64_t size = std::int64_t{m_} * n_;
        const T* const given = elements<T>(job_.buffers[0].data) + matrix * size;
        a_.assign(given, given + size);
        row_ = elements<Real>(job_.buffers.back().data) + matrix * call_.row_length;
        if (job_.kernel.input_count == 2) {
            const std::int64_t count = std::int64_t{m_} * right_sides_;
            std::copy_n(elements<T>(job_.buffers[1].data) + matrix * count, count, field(0));
        }
        status_ = 0;
        run_routine();
        if (status_ != 0) std::fill_n(row_, call_.row_length, std::numeric_limits<Real>::quiet_NaN());
        row_[0] = status_ != 0 ? 1 : 0;
    }

private:
    static constexpr bool is_real = std::same_as<T, Real>;
    using L = Lapack<T>;

    template <class Element = T>
    Element* field(std::size_t number) const {
        return number < call_.fields.size() ? reinterpret_cast<Element*>(row_ + call_.fields[number].start)
                                            : nullptr;
    }

    void run_routine() {
        T* const a = a_.data();
        switch (call_.routine) {
            using enum ir::LapackRoutine;
            case solve:
                L::getrf(&n_, &n_, a, &n_, integers_.data(), &status_);
                if (status_ == 0)
                    L::getrs("N", &n_, &right_sides_, a, &n_, integers_.data(), field(0), &n_, &status_, 1);
                return;
            case solve_lower:
                return L::trtrs("L", "N", "N", &n_, &right_sides_, a, &n_, field(0), &n_, &status_, 1, 1, 1);
            case tridiagonal:
                return L::gtsv(&m_, &right_sides_, a + 1, a + m_, a + 2 * std::int64_t{m_}, field(0), &m_,
                               &status_);
            case pivots: return find_pivots();
            case cholesky:
                L::potrf("L", &n_, a, &n_, &status_, 1);
                return void(std::ranges::copy(a_, field(0)));
            case qr:
            case complete_qr: return find_qr();
            case singular_values: return find_svd("N");
            case svd: return find_svd("S");
            case full_svd: return find_svd("A");
            case eigvalsh: return find_eigh("N");
            case eigh: return find_eigh("V");
            case eig: return find_eig();
        }
    }

    /// Asks a routine for the size of its workspace, and then runs it.
    void with_workspace(const auto& routine) {
        T wanted{};
        int size = -1;
        routine(&wanted, &size);
        // A float may have rounded the size down.
        size = static_cast<int>(std::nextafter(std::real(wanted), std::numeric_limits<Real>::max())) + 1;
        work_.resize(size);
        routine(work_.data(), &size);
    }

    /// LAPACK's iterations print a complaint about NaN, or never end.
    bool refuses_matrix() {
        const auto is_finite = [](T x) { return std::isfinite(std::real(x)) && std::isfinite(std::imag(x)); };
        status_ = std::ranges::all_of(a_, is_finite) ? 0 : 1;
        return status_ != 0;
    }

    void find_pivots() {
        int first_zero = 0;
        L::getrf(&n_, &n_, a_.data(), &n_, integers_.data(), &first_zero);
        for (std::int64_t k = 0; k < n_; ++k)
            field(0)[k] = integers_[k] == k + 1 ? a_[k * n_ + k] : -a_[k * n_ + k];
    }

    void find_qr() {
        std::vector<T> reflectors(k_);
        const auto columns = static_cast<int>(call_.fields[0].columns);
        with_workspace([&](T* work, int* size) {
            L::geqrf(&m_, &n_, a_.data(), &m_, reflectors.data(), work, size, &status_);
        });
        std::ranges::copy(a_, field(1));
        std::copy_n(a_.data(), std::int64_t{m_} * k_, field(0));
        with_workspace([&](T* work, int* size) {
            L::orgqr(&m_, &columns, &k_, field(0), &m_, reflectors.data(), work, size, &status_);
        });
    }

    void find_svd(Option factors) {
        if (refuses_matrix()) return;
        const auto rows_of_vh = static_cast<int>(call_.fields.back().rows);
        with_workspace([&](T* work, int* size) {
            const auto call = [&](auto... more_work) {
                L::gesdd(factors, &m_, &n_, a_.data(), &m_, field<Real>(0), field(1), &m_, field(2),
                         &rows_of_vh, work, size, more_work..., integers_.data(), &status_, 1);
            };
            if constexpr (is_real) {
                call();
            } else {
                reals_.resize(std::int64_t{k_} * (3 * k_ + 2 * std::int64_t{std::max(m_, n_)} + 7));
                call(reals_.data());
            }
        });
    }

    void find_eigh(Option vectors) {
        for (std::int64_t column = 0; column < n_; ++column)
            std::fill_n(a_.begin() + column * n_, column, T{});
        if (refuses_matrix()) return;
        const auto integer_count = static_cast<int>(integers_.size());
        with_workspace([&](T* work, int* size) {
            const auto call = [&](auto... more_work) {
                L::syevd(vectors, "L", &n_, a_.data(), &n_, field<Real>(0), work, size, more_work...,
                         integers_.data(), &integer_count, &status_, 1, 1);
            };
            if constexpr (is_real) {
                call();
            } else {
                const int real_count = 2 * n_ * n_ + 5 * n_ + 1;
                reals_.resize(real_count);
                call(reals_.data(), &real_count);
            }
        });
        if (field(1) != nullptr) std::ranges::copy(a_, field(1));
    }

    void find_eig() {
        if (refuses_matrix()) return;
        const std::int64_t n = n_;
        reals_.resize(2 * n + (is_real ? n * n : 0));
        Real* const re = reals_.data();
        with_workspace([&](T* work, int* size) {
            if constexpr (is_real) {
                L::geev("N", "V", &n_, a_.data(), &n_, re, re + n, nullptr, &n_, re + 2 * n, &n_, work, size,
                        &status_, 1, 1);
            } else {
                L::geev("N", "V", &n_, a_.data(), &n_, field(0), nullptr, &n_, field(1), &n_, work, size, re,
                        &status_, 1, 1);
            }
        });
        if (is_real && status_ == 0) unpack_conjugates(re, re + n, re + 2 * n);
    }

    /// For a pair of conjugate values, LAPACK gives the real and the imaginary part of the first one's
    /// vector.
    void unpack_conjugates(const Real* re, const Real* im, const Real* vectors) const {
        for (std::int64_t k = 0; k < n_; ++k) {
            field<std::complex<Real>>(0)[k] = {re[k], im[k]};
            const Real* const own = vectors + k * n_;
            for (std::int64_t i = 0; i < n_; ++i) {
                field<std::complex<Real>>(1)[k * n_ + i] =
                    im[k] < 0 ? std::complex(own[i - n_], -own[i])
                              : std::complex(own[i], im[k] > 0 ? own[i + n_] : 0);
            }
        }
    }

    const Job& job_;
    const ir::LapackCall& call_;
    const int m_ = static_cast<int>(call_.matrix.rows);
    const int n_ = static_cast<int>(call_.matrix.columns);
    const int k_ = std::min(m_, n_);
    const int right_sides_ = static_cast<int>(call_.fields[0].columns);
    std::vector<T> a_;
    std::vector<T> work_;
    std::vector<Real> reals_;
    std::vector<int> integers_ = std::vector<int>(8 * static_cast<std::size_t>(k_));
    Real* row_ = nullptr;
    int status_ = 0;
};

template <class Real, class T>
void factorise(const Job& job, const ir::LapackCall& call, Threads& threads) {
    const std::int64_t matrices = job.launch.extents[0];
    const auto run_on = [&](std::int64_t begin, std::int64_t end) {
        Factoriser<Real, T> factoriser(job, call);
        for (std::int64_t matrix = begin; matrix < end; ++matrix) factoriser.run(matrix);
    };
    constexpr std::int64_t large_side = 128;
    constexpr std::int64_t many_matrices = 16;
    const std::int64_t side = std::min(call.matrix.rows, call.matrix.columns);
    const bool shares_each_matrix = side >= large_side && matrices < many_matrices;
    const BlasThreads blas(shares_each_matrix && !is_forked_child() ? threads.count() : 1);
    if (shares_each_matrix) return run_on(0, matrices);
    threads.parallel_for(
        matrices, 1000 + call.matrix.rows * call.matrix.columns * side,
        [&](std::int64_t begin, std::int64_t end, Scratch& /*scratch*/) { run_on(begin, end); });
}

template <class Real>
void factorise(const Job& job, const ir::LapackCall& call, Threads& threads) {
    call.matrix.parts == 2 ? factorise<Real, std::complex<Real>>(job, call, threads)
                           : factorise<Real, Real>(job, call, threads);
}

}  // namespace

void run(const Job& job, const ir::Lapack& schedule, Threads& threads) {
    job.kernel.buffers.back() == float64 ? factorise<double>(job, schedule.call, threads)
                                         : factorise<float>(job, schedule.call, threads);
}

}  // namespace vgpu::cpu
