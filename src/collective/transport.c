#include "collective/transport.h"

#ifndef CLSEQ_MPI_LIBRARY

Status transport_start(Transport **transport) {
    (void)transport;
    return fail(FAULT_INPUT, "this clseq was built without MPI: install libopenmpi-dev, and build it again");
}

#else

#include "base/clock.h"

#include <dlfcn.h>
#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

// Open MPI's constants are the addresses of its variables, which must be looked up like its functions.
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)dlsym(mpi->library, #global))

// clang-format off
#define FUNCTIONS(X)                                                                                                   \
    X(Init_thread) X(Finalize) X(Error_string) X(Comm_set_errhandler) X(Comm_dup) X(Comm_split_type) X(Comm_rank)      \
    X(Comm_size) X(Ibarrier) X(Iallgather) X(Test) X(Ibcast) X(Iallgatherv) X(Iallreduce) X(Ialltoallv)
// clang-format on

typedef struct {
    Transport transport;
    void *library;
    MPI_Comm world, parting;
    MPI_Request request; // the exchange under way
    double timeout;
    bool stuck; // in an exchange whose memory may be gone by now
#define DECLARE(name) __typeof__(MPI_##name) *(name);
    FUNCTIONS(DECLARE)
#undef DECLARE
} Mpi;

static const double SPIN_SECONDS = 2e-4, SHORTEST_NAP = 3e-5, LONGEST_NAP = 5e-3;
static const double DEFAULT_TIMEOUT = 1800;
static const double NAP_SHARE = 0.02; // of the time waited so far

static Status check(const Mpi *mpi, int code) {
    if (code == MPI_SUCCESS)
        return OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    mpi->Error_string(code, text, &length);
    return fail(FAULT_SYSTEM, "the exchange with the other ranks failed: %s", text);
}

// MPI's own waits never end, and spin on a core that a CPU device or another rank may need. Data only moves while the
// ranks are awake, though.
static int wait_for(Mpi *mpi, double seconds, bool may_nap) {
    for (double began = clock_seconds();;) {
        int done = 0, code = mpi->Test(&mpi->request, &done, MPI_STATUS_IGNORE);
        double waited = clock_seconds() - began;
        if (done || code != MPI_SUCCESS)
            return code;
        if (waited > seconds)
            return MPI_ERR_PENDING;
        double nap = fmin(fmax(NAP_SHARE * waited, SHORTEST_NAP), LONGEST_NAP);
        if (may_nap && waited > SPIN_SECONDS)
            nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * nap)}, NULL);
    }
}

// `code` is from the call that began the exchange.
static Status finish(Mpi *mpi, int code, bool may_nap) {
    TRY(check(mpi, code));
    code = wait_for(mpi, mpi->timeout, may_nap);
    mpi->stuck = code != MPI_SUCCESS;
    if (code == MPI_ERR_PENDING)
        return fail(FAULT_SYSTEM, "another rank has not answered for %g s: check its host, or raise CLSEQ_RANK_TIMEOUT",
                    mpi->timeout);
    return check(mpi, code);
}

static Status meet(Transport *transport) {
    Mpi *mpi = (Mpi *)transport;
    return finish(mpi, mpi->Ibarrier(mpi->world, &mpi->request), true);
}

static Status broadcast(Transport *transport, int from, void *bytes, int size) {
    Mpi *mpi = (Mpi *)transport;
    TRY(meet(transport));
    return finish(mpi, mpi->Ibcast(bytes, size, MPI_BYTE, from, mpi->world, &mpi->request), false);
}

static Status gather(Transport *transport, void *all, int size) {
    Mpi *mpi = (Mpi *)transport;
    TRY(meet(transport));
    return finish(mpi, mpi->Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, all, size, MPI_BYTE, mpi->world, &mpi->request),
                  false);
}

static Status gather_parts(Transport *transport, void *all, Parts parts) {
    Mpi *mpi = (Mpi *)transport;
    MPI_Datatype word = MPI_INT32_T;
    TRY(meet(transport));
    int code =
        mpi->Iallgatherv(MPI_IN_PLACE, 0, word, all, parts.counts, parts.starts, word, mpi->world, &mpi->request);
    return finish(mpi, code, false);
}

static Status sum(Transport *transport, SumType type, void *values, int count) {
    Mpi *mpi = (Mpi *)transport;
    const MPI_Datatype types[] = {[SUM_F32] = MPI_FLOAT, [SUM_I64] = MPI_INT64_T};
    TRY(meet(transport));
    int code = mpi->Iallreduce(MPI_IN_PLACE, values, count, types[type], MPI_SUM, mpi->world, &mpi->request);
    return finish(mpi, code, false);
}

static Status deal(Transport *transport, const void *sent, Parts sent_parts, void *received, Parts received_parts) {
    Mpi *mpi = (Mpi *)transport;
    MPI_Datatype word = MPI_INT32_T;
    TRY(meet(transport));
    int code = mpi->Ialltoallv(sent, sent_parts.counts, sent_parts.starts, word, received, received_parts.counts,
                               received_parts.starts, word, mpi->world, &mpi->request);
    return finish(mpi, code, false);
}

static bool part(Transport *transport, void *all, int size, double seconds) {
    Mpi *mpi = (Mpi *)transport;
    return !mpi->stuck &&
           mpi->Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, all, size, MPI_BYTE, mpi->parting, &mpi->request) ==
               MPI_SUCCESS &&
           wait_for(mpi, seconds, true) == MPI_SUCCESS && mpi->Finalize() == MPI_SUCCESS;
}

static Status read_timeout(Mpi *mpi) {
    const char *text = getenv("CLSEQ_RANK_TIMEOUT");
    char *end = NULL;
    mpi->timeout = text && *text ? strtod(text, &end) : DEFAULT_TIMEOUT;
    if (mpi->timeout > 0 && !(end && *end))
        return OK;
    return fail(FAULT_INPUT, "CLSEQ_RANK_TIMEOUT must be a number of seconds above 0, not '%s'", text);
}

static Status load(Mpi *mpi) {
    // By name first, as the launcher may have set the search path. MPI's plug-ins need its symbols to be global.
    mpi->library = dlopen(strrchr(CLSEQ_MPI_LIBRARY, '/') + 1, RTLD_NOW | RTLD_GLOBAL);
    if (!mpi->library)
        mpi->library = dlopen(CLSEQ_MPI_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
    bool found = mpi->library != NULL;
#define LOOK_UP(name) found = found && (*(void **)&mpi->name = dlsym(mpi->library, "MPI_" #name)) != NULL;
    FUNCTIONS(LOOK_UP)
#undef LOOK_UP
    return found ? OK : fail(FAULT_SYSTEM, "cannot load Open MPI (install openmpi-bin): %s", dlerror());
}

static Status find_place(Mpi *mpi) {
    Transport *transport = &mpi->transport;
    MPI_Comm host = NULL;
    mpi->world = MPI_COMM_WORLD;
    TRY(check(mpi, mpi->Comm_set_errhandler(mpi->world, MPI_ERRORS_RETURN)));
    TRY(check(mpi, mpi->Comm_dup(mpi->world, &mpi->parting)));
    TRY(check(mpi, mpi->Comm_size(mpi->world, &transport->count)));
    TRY(check(mpi, mpi->Comm_rank(mpi->world, &transport->own)));
    TRY(check(mpi, mpi->Comm_split_type(mpi->world, MPI_COMM_TYPE_SHARED, transport->own, MPI_INFO_NULL, &host)));
    TRY(check(mpi, mpi->Comm_size(host, &transport->count_on_host)));
    return check(mpi, mpi->Comm_rank(host, &transport->own_on_host));
}

Status transport_start(Transport **transport) {
    static Mpi mpi = {.transport = {.meet = meet,
                                    .broadcast = broadcast,
                                    .gather = gather,
                                    .gather_parts = gather_parts,
                                    .sum = sum,
                                    .deal = deal,
                                    .part = part}};
    TRY(read_timeout(&mpi));
    TRY(load(&mpi));
    setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0); // ranks may share cores without the launcher's knowing
    int threading = 0;
    if (mpi.Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading) != MPI_SUCCESS)
        return fail(FAULT_SYSTEM, "MPI did not start");
    *transport = &mpi.transport;
    return find_place(&mpi);
}

#endif
