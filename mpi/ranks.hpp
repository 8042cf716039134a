#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vgpu::mpi {

using Bytes = std::vector<std::byte>;

/// A private copy of a communicator, whose messages never meet the application's.
/// All but `rank` and `size` is collective. An error of MPI's own goes to the communicator's handler.
class Ranks {
public:
    explicit Ranks(MPI_Comm communicator);
    Ranks(const Ranks&) = delete;
    Ranks& operator=(const Ranks&) = delete;
    ~Ranks();

    int rank() const { return rank_; }
    int size() const { return size_; }

    /// Calls `prepare`, which describes what this rank is about to send. If it throws on any rank, or the
    /// descriptions differ, this throws on all of them, where the others would have waited for ever.
    void agree(std::string_view operation, const std::function<std::string()>& prepare) const;

    /// Sends to one rank and receives from another. Either may be MPI_PROC_NULL.
    void pass(std::span<const std::byte> sent, int to, std::span<std::byte> received, int from) const;
    /// Each rank's bytes, which are equally many, in the order of the ranks.
    Bytes collect(std::span<const std::byte> own) const;

private:
    std::string text_of(int source, std::string own) const;

    MPI_Comm communicator_ = MPI_COMM_NULL;
    int rank_ = 0;
    int size_ = 0;
};

}  // namespace vgpu::mpi
