#include "collective/ranks.h"

#include "base/memory.h"
#include "base/random.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    WORD = 4,
    MOST_AT_ONCE = 1 << 27, // elements, since MPI counts in int
    PARTING_SECONDS = 2,    // for which a rank that failed waits to learn whether all did
};

struct Ranks {
    Transport *transport;
    char name[96];
    Parts sent, received;
    uint64_t *hashes; // [count]
};

// How many processes were started together, by Open MPI's mpirun, by Slurm's srun, or by another MPI's launcher.
static long launched_count(void) {
    const char *count = getenv("OMPI_COMM_WORLD_SIZE");
    if (!count)
        count = getenv(getenv("PMIX_RANK") ? "SLURM_STEP_NUM_TASKS" : "PMI_SIZE");
    return count ? strtol(count, NULL, 10) : 1;
}

static void ranks_free(Ranks *ranks) {
    free(ranks->sent.counts);
    free(ranks->sent.starts);
    free(ranks->received.counts);
    free(ranks->received.starts);
    free(ranks->hashes);
    free(ranks);
}

static Status start(Ranks *ranks, long launched) {
    TRY(transport_start(&ranks->transport));
    int count = ranks_count(ranks);
    if (count != launched)
        return fail(FAULT_INPUT, "%ld processes were started, but Open MPI finds %d: use its own mpirun", launched,
                    count);
    char host[64] = "";
    (void)gethostname(host, sizeof host - 1);
    (void)snprintf(ranks->name, sizeof ranks->name, "rank %d on %s", ranks_own(ranks), host);
    TRY(ALLOCATE(ranks->sent.counts, count));
    TRY(ALLOCATE(ranks->sent.starts, count));
    TRY(ALLOCATE(ranks->received.counts, count));
    TRY(ALLOCATE(ranks->received.starts, count));
    return ALLOCATE(ranks->hashes, count);
}

Status ranks_join(Ranks **ranks) {
    *ranks = NULL;
    long launched = launched_count();
    if (launched <= 1)
        return OK;
    Ranks *joined = NULL;
    TRY(ALLOCATE(joined, 1));
    Status status = start(joined, launched);
    if (status)
        ranks_free(joined);
    else
        *ranks = joined;
    return status;
}

// The first rank whose hash is not that of rank 0, or 0 if there is none.
static int first_to_differ(const Ranks *ranks) {
    for (int rank = 1; rank < ranks_count(ranks); rank++)
        if (ranks->hashes[rank] != ranks->hashes[0])
            return rank;
    return 0;
}

Status ranks_leave(Ranks *ranks, Status outcome) {
    if (!ranks)
        return outcome;
    const char *message = outcome ? status_message(outcome) : "";
    ranks->hashes[ranks_own(ranks)] = hash_bytes(0, message, strlen(message));
    double patience = outcome ? (double)PARTING_SECONDS : INFINITY;
    bool all_came = ranks->transport->part(ranks->transport, ranks->hashes, sizeof *ranks->hashes, patience);
    bool alike = all_came && !first_to_differ(ranks);
    if (!alike) {
        outcome = status_prefix(outcome, "%s", ranks->name);
    } else if (!ranks_leads(ranks)) {
        status_free(outcome);
        outcome = OK;
    }
    ranks_free(ranks);
    return outcome;
}

int ranks_count(const Ranks *ranks) {
    return ranks ? ranks->transport->count : 1;
}

int ranks_own(const Ranks *ranks) {
    return ranks ? ranks->transport->own : 0;
}

int ranks_own_on_host(const Ranks *ranks) {
    return ranks ? ranks->transport->own_on_host : 0;
}

int ranks_count_on_host(const Ranks *ranks) {
    return ranks ? ranks->transport->count_on_host : 1;
}

const char *ranks_name(const Ranks *ranks) {
    return ranks ? ranks->name : "rank 0";
}

size_t ranks_part_start(const Ranks *ranks, int rank, size_t total) {
    return total * (size_t)rank / (size_t)ranks_count(ranks);
}

static int next_piece(size_t left) {
    return left < MOST_AT_ONCE ? (int)left : MOST_AT_ONCE;
}

Status ranks_meet(Ranks *ranks) {
    return ranks ? ranks->transport->meet(ranks->transport) : OK;
}

Status ranks_broadcast(Ranks *ranks, int from, void *bytes, size_t size) {
    for (size_t at = 0; ranks && at < size; at += MOST_AT_ONCE)
        TRY(ranks->transport->broadcast(ranks->transport, from, (char *)bytes + at, next_piece(size - at)));
    return OK;
}

Status ranks_broadcast_new(Ranks *ranks, char **bytes, size_t *size) {
    TRY(ranks_broadcast(ranks, 0, size, sizeof *size));
    if (!ranks_leads(ranks))
        TRY(ALLOCATE(*bytes, *size + 1));
    return ranks_broadcast(ranks, 0, *bytes, *size);
}

static Status too_much(size_t bytes) {
    return fail(FAULT_MEMORY, "%zu MiB are too much for one exchange between ranks", bytes >> 20);
}

Status ranks_gather(Ranks *ranks, void *all, size_t size) {
    if (!ranks)
        return OK;
    return size > INT_MAX ? too_much(size) : ranks->transport->gather(ranks->transport, all, (int)size);
}

// In words from the first part.
static Status describe_parts(Ranks *ranks, size_t element_size, const size_t *starts) {
    size_t bytes = (starts[ranks_count(ranks)] - starts[0]) * element_size;
    if (bytes / WORD > INT_MAX)
        return too_much(bytes);
    for (int rank = 0; rank < ranks_count(ranks); rank++) {
        ranks->sent.starts[rank] = (int)((starts[rank] - starts[0]) * element_size / WORD);
        ranks->sent.counts[rank] = (int)((starts[rank + 1] - starts[rank]) * element_size / WORD);
    }
    return OK;
}

Status ranks_gather_parts(Ranks *ranks, void *all, size_t element_size, const size_t *starts) {
    if (!ranks)
        return OK;
    TRY(describe_parts(ranks, element_size, starts));
    return ranks->transport->gather_parts(ranks->transport, (char *)all + starts[0] * element_size, ranks->sent);
}

Status ranks_sum(Ranks *ranks, SumType type, void *values, size_t count) {
    size_t size = type == SUM_I64 ? 2 * WORD : WORD;
    for (size_t at = 0; ranks && at < count; at += MOST_AT_ONCE)
        TRY(ranks->transport->sum(ranks->transport, type, (char *)values + at * size, next_piece(count - at)));
    return OK;
}

static void add(float *restrict sums, const float *restrict terms, size_t count) {
    for (size_t i = 0; i < count; i++)
        sums[i] += terms[i];
}

// Added here, in a fixed order, so that the bits do not depend on MPI's choice of algorithm.
Status ranks_sum_parts(Ranks *ranks, float *values, const size_t *starts, float *scratch) {
    if (!ranks)
        return OK;
    int own = ranks_own(ranks), count = ranks_count(ranks);
    size_t size = starts[own + 1] - starts[own];
    if (size * (size_t)count > INT_MAX)
        return too_much(size * (size_t)count * WORD);
    TRY(describe_parts(ranks, WORD, starts));
    ranks->sent.counts[own] = 0;
    for (int rank = 0; rank < count; rank++) {
        ranks->received.starts[rank] = rank * (int)size;
        ranks->received.counts[rank] = rank == own ? 0 : (int)size;
    }
    TRY(ranks->transport->deal(ranks->transport, values + starts[0], ranks->sent, scratch, ranks->received));
    for (int rank = 0; rank < count; rank++)
        add(values + starts[own], scratch + ranks->received.starts[rank], (size_t)ranks->received.counts[rank]);
    return OK;
}

Status ranks_require_same(Ranks *ranks, uint64_t hash, const char *what) {
    if (!ranks)
        return OK;
    ranks->hashes[ranks_own(ranks)] = hash;
    TRY(ranks_gather(ranks, ranks->hashes, sizeof hash));
    int odd = first_to_differ(ranks);
    return odd ? fail(FAULT_INPUT, "rank %d differs from rank 0 in %s", odd, what) : OK;
}
