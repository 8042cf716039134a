#include "mpi/ranks.hpp"

#include <algorithm>

#include "ir/base/errors.hpp"
#include "ir/base/hash.hpp"

namespace vgpu::mpi {
namespace {

/// MPI counts in ints.
constexpr std::size_t longest_message = 1 << 30;

bool is_running() {
    int started = 0, ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started != 0 && ended == 0;
}

void require_running(std::string_view operation) {
    if (!is_running()) fail("{}: call it between MPI_Init and MPI_Finalize", operation);
}

void check(int status) {
    if (status != MPI_SUCCESS) fail("MPI has failed with error {}", status);
}

int count_of(std::span<const std::byte> rest) {
    return static_cast<int>(std::min(rest.size(), longest_message));
}

}  // namespace

Ranks::Ranks(MPI_Comm communicator) {
    require_running("Partition");
    if (communicator == MPI_COMM_NULL) fail("Partition: the communicator is null");
    check(MPI_Comm_dup(communicator, &communicator_));
    MPI_Comm_rank(communicator_, &rank_);
    MPI_Comm_size(communicator_, &size_);
}

Ranks::~Ranks() {
    if (is_running()) MPI_Comm_free(&communicator_);
}

void Ranks::agree(std::string_view operation, const std::function<std::string()>& prepare) const {
    require_running(operation);
    struct Verdict {
        std::uint64_t failed = 0;
        std::uint64_t hash = 0;
    } own;
    std::string text;
    try {
        text = prepare();
        own.hash = ir::hash_text(text).low;
    } catch (const std::exception& error) {
        text = error.what();
        own.failed = 1;
    }
    std::vector<Verdict> all(size_);
    check(MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, communicator_));
    for (int k = 0; k < size_; ++k) {
        if (all[k].failed != 0) fail("{} (on rank {})", text_of(k, text), k);
    }
    for (int k = 1; k < size_; ++k) {
        if (all[k].hash == all[0].hash) continue;
        const std::string first = text_of(0, text);
        fail("{}: rank 0 has {}, but rank {} has {}", operation, first, k, text_of(k, text));
    }
}

void Ranks::pass(std::span<const std::byte> sent, int to, std::span<std::byte> received, int from) const {
    while (!sent.empty() || !received.empty()) {
        check(MPI_Sendrecv(sent.data(), count_of(sent), MPI_BYTE, sent.empty() ? MPI_PROC_NULL : to, 0,
                           received.data(), count_of(received), MPI_BYTE,
                           received.empty() ? MPI_PROC_NULL : from, 0, communicator_, MPI_STATUS_IGNORE));
        sent = sent.subspan(count_of(sent));
        received = received.subspan(count_of(received));
    }
}

Bytes Ranks::collect(std::span<const std::byte> own) const {
    Bytes all(own.size() * size_);
    check(MPI_Allgather(own.data(), count_of(own), MPI_BYTE, all.data(), count_of(own), MPI_BYTE,
                        communicator_));
    return all;
}

std::string Ranks::text_of(int source, std::string own) const {
    auto length = static_cast<int>(own.size());
    check(MPI_Bcast(&length, 1, MPI_INT, source, communicator_));
    own.resize(length);
    check(MPI_Bcast(own.data(), length, MPI_CHAR, source, communicator_));
    return own;
}

}  // namespace vgpu::mpi
