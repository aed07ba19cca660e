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
    X(Comm_size) X(Ibarrier) X(Iallgather) X(Test) X(Bcast) X(Allgather) X(Allgatherv) X(Allreduce) X(Alltoallv)
// clang-format on

typedef struct {
    Transport transport;
    void *library;
    MPI_Comm world, parting;
#define DECLARE(name) __typeof__(MPI_##name) *(name);
    FUNCTIONS(DECLARE)
#undef DECLARE
} Mpi;

static const double SPIN_SECONDS = 2e-4, SHORTEST_NAP = 3e-5, LONGEST_NAP = 5e-3;
static const double NAP_SHARE = 0.02; // of the time waited so far

static Status check(const Mpi *mpi, int code) {
    if (code == MPI_SUCCESS)
        return OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    mpi->Error_string(code, text, &length);
    return fail(FAULT_SYSTEM, "the exchange with the other ranks failed: %s", text);
}

// MPI's own waits spin, on a core that a CPU device or another rank may need.
static int wait_for(const Mpi *mpi, MPI_Request *request, double seconds) {
    for (double began = clock_seconds();;) {
        int done = 0, code = mpi->Test(request, &done, MPI_STATUS_IGNORE);
        double waited = clock_seconds() - began;
        if (done || code != MPI_SUCCESS)
            return code;
        if (waited > seconds)
            return MPI_ERR_PENDING;
        double nap = fmin(fmax(NAP_SHARE * waited, SHORTEST_NAP), LONGEST_NAP);
        if (waited > SPIN_SECONDS)
            nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * nap)}, NULL);
    }
}

static Status meet(const Mpi *mpi) {
    MPI_Request request = NULL;
    TRY(check(mpi, mpi->Ibarrier(mpi->world, &request)));
    return check(mpi, wait_for(mpi, &request, INFINITY));
}

static Status broadcast(Transport *transport, int from, void *bytes, int size) {
    const Mpi *mpi = (Mpi *)transport;
    TRY(meet(mpi));
    return check(mpi, mpi->Bcast(bytes, size, MPI_BYTE, from, mpi->world));
}

static Status gather(Transport *transport, void *all, int size) {
    const Mpi *mpi = (Mpi *)transport;
    TRY(meet(mpi));
    return check(mpi, mpi->Allgather(MPI_IN_PLACE, 0, MPI_BYTE, all, size, MPI_BYTE, mpi->world));
}

static Status gather_parts(Transport *transport, void *all, Parts parts) {
    const Mpi *mpi = (Mpi *)transport;
    MPI_Datatype word = MPI_INT32_T;
    TRY(meet(mpi));
    return check(mpi, mpi->Allgatherv(MPI_IN_PLACE, 0, word, all, parts.counts, parts.starts, word, mpi->world));
}

static Status sum(Transport *transport, SumType type, void *values, int count) {
    const Mpi *mpi = (Mpi *)transport;
    const MPI_Datatype types[] = {
        [SUM_F32] = MPI_FLOAT, [SUM_F64] = MPI_DOUBLE, [SUM_I32] = MPI_INT32_T, [SUM_I64] = MPI_INT64_T};
    TRY(meet(mpi));
    return check(mpi, mpi->Allreduce(MPI_IN_PLACE, values, count, types[type], MPI_SUM, mpi->world));
}

static Status deal(Transport *transport, const void *sent, Parts sent_parts, void *received, Parts received_parts) {
    const Mpi *mpi = (Mpi *)transport;
    MPI_Datatype word = MPI_INT32_T;
    TRY(meet(mpi));
    return check(mpi, mpi->Alltoallv(sent, sent_parts.counts, sent_parts.starts, word, received, received_parts.counts,
                                     received_parts.starts, word, mpi->world));
}

static bool part(Transport *transport, void *all, int size, double seconds) {
    const Mpi *mpi = (Mpi *)transport;
    MPI_Request request = NULL;
    return mpi->Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, all, size, MPI_BYTE, mpi->parting, &request) == MPI_SUCCESS &&
           wait_for(mpi, &request, seconds) == MPI_SUCCESS && mpi->Finalize() == MPI_SUCCESS;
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
    static Mpi mpi = {.transport = {.broadcast = broadcast,
                                    .gather = gather,
                                    .gather_parts = gather_parts,
                                    .sum = sum,
                                    .deal = deal,
                                    .part = part}};
    TRY(load(&mpi));
    setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0); // ranks may share cores without the launcher's knowing
    int threading = 0;
    if (mpi.Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading) != MPI_SUCCESS)
        return fail(FAULT_SYSTEM, "MPI did not start");
    *transport = &mpi.transport;
    return find_place(&mpi);
}

#endif
