// The processes that mpirun started together, and the sums and copies among them.
//
// NULL stands for a process that is alone, for which every exchange does nothing. All ranks make the same exchanges in
// the same order. A rank that fails just returns its error, and ranks_leave then ends the others.
#ifndef CLSEQ_COLLECTIVE_RANKS_H
#define CLSEQ_COLLECTIVE_RANKS_H

#include "collective/transport.h"

#include <stdint.h>

typedef struct Ranks Ranks;

// Loads and starts MPI only if a launcher started several processes; otherwise `*ranks` is NULL. Once in a process.
MUST_CHECK Status ranks_join(Ranks **ranks);
// Says how this rank ended, and frees `ranks`. Returns what is left to report: `outcome`, with the rank's name unless
// all failed alike, in which case rank 0 alone gets it. After a failure the process must exit with one.
MUST_CHECK Status ranks_leave(Ranks *ranks, Status outcome);

int ranks_count(const Ranks *ranks);
int ranks_own(const Ranks *ranks);
// This rank's place among those on its host, and their number.
int ranks_own_on_host(const Ranks *ranks);
int ranks_count_on_host(const Ranks *ranks);
// "rank 1 on HOST".
const char *ranks_name(const Ranks *ranks);

// Rank 0 alone writes files and results.
static inline bool ranks_leads(const Ranks *ranks) {
    return ranks_own(ranks) == 0;
}

// Where the part of `rank` starts, if `total` things are dealt evenly. For ranks_count that is `total`.
size_t ranks_part_start(const Ranks *ranks, int rank, size_t total);

// Waits until all ranks have come here.
MUST_CHECK Status ranks_meet(Ranks *ranks);
// Every rank gets the bytes of rank `from`.
MUST_CHECK Status ranks_broadcast(Ranks *ranks, int from, void *bytes, size_t size);
// The same from rank 0, for memory that only it has. The others get `*size` and a copy to free, with a NUL after it.
MUST_CHECK Status ranks_broadcast_new(Ranks *ranks, char **bytes, size_t *size);
// `all` holds `size` bytes for each rank. Each fills its own place, and gets the rest.
MUST_CHECK Status ranks_gather(Ranks *ranks, void *all, size_t size);
// The same for unequal parts: rank r fills the elements from starts[r] up to starts[r + 1]. An element's size is a
// multiple of 4, and all together are under 8 GiB.
MUST_CHECK Status ranks_gather_parts(Ranks *ranks, void *all, size_t element_size, const size_t *starts);
// Every rank gets the sums, with the same bits.
MUST_CHECK Status ranks_sum(Ranks *ranks, SumType type, void *values, size_t count);
// Each rank gets the sums of its own part alone, as in ranks_gather_parts. `scratch` holds that part once for each
// rank.
MUST_CHECK Status ranks_sum_parts(Ranks *ranks, float *values, const size_t *starts, float *scratch);
// FAULT_INPUT on every rank, unless all give the same hash. `what` ends "rank 1 differs from rank 0 in ".
MUST_CHECK Status ranks_require_same(Ranks *ranks, uint64_t hash, const char *what);

#endif
