#include "jobs/self_test.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"
#include "device/cache.h"
#include "device/clblast_identity.h"
#include "device/sources.h"
#include "jobs/check.h"
#include "jobs/self_test/product.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SHORTEST_SIDE = 256, WGMMA_SIDE = 512, LONGEST_SIDE = 4096, REASON_SIZE = 400 };
enum { TWIN_MEBIBYTES = 1024 }; // enough for every case, with a scratch that a crowded card can spare

// Their widths suit every vector, so they build few programs that the default model would not. In bf16, 32 units
// take the persistent kernels, and 16 a launch for each step.
static const char *const CASES[] = {"gemm/aligned-accumulate",
                                    "gemm/aligned-combine",
                                    "gemm/aligned-weight-gradient",
                                    "weight_gradients/padded",
                                    "column_sum/padded-f32",
                                    "recurrent/lstm-16-encoder",
                                    "recurrent/lstm-32-decoder",
                                    "attention/general-padded",
                                    "attention/general-padded-many",
                                    "multi_head/padded-64",
                                    "residual_norm/padded-first",
                                    "gemm_relu_backward/padded",
                                    "cross_entropy/padded-extreme",
                                    "cross_entropy/padded-held",
                                    "beam_step/extreme",
                                    "update/clipped"};

static const char *const INT8_CASES[] = {"gemm/int8-aligned-combine", "recurrent/int8-lstm-16-encoder",
                                         "recurrent/int8-lstm-32-search"};

static const char *const WGMMA_CASE = "recurrent/lstm-576-parts";
static const char *const LARGEST_TILES_CASE = "recurrent/lstm-128-encoder";

static void keep_problem(void *context, const CheckResult *result) {
    if (!result->passed)
        *(Status *)context =
            fail(result->lacked_memory ? FAULT_MEMORY : FAULT_COMPUTE, "%s: %s", result->name, result->problem);
}

static Status run_case(Ops *ops, const char *name) {
    Status problem = OK;
    Status summary =
        check_run(ops, &(CheckRequest){.filter = name, .exact = true, .report = keep_problem, .context = &problem});
    if (!problem)
        return summary;
    status_free(summary);
    return problem;
}

static bool uses_clblast(const Ops *ops) {
    return ops->tuning && tuning_is_portable(ops->tuning, ops->mode);
}

static bool uses_wgmma(const Ops *ops) {
    return ops->tuning && ops->mode == MODE_BF16 && tuning_has_wgmma(ops->tuning);
}

static Status self_test_large_products(Ops *ops) {
    int indirect_from = uses_clblast(ops) ? min_int(ops->tuning->indirect_from, LONGEST_SIDE) : 0;
    return self_test_products(ops, max_int(uses_wgmma(ops) ? WGMMA_SIDE : SHORTEST_SIDE, indirect_from));
}

Status self_test_device(Ops *ops) {
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        TRY(run_case(ops, CASES[i]));
    for (size_t i = 0; ops->quantizes && i < COUNT_OF(INT8_CASES); i++)
        TRY(run_case(ops, INT8_CASES[i]));
    if (uses_wgmma(ops))
        TRY(run_case(ops, WGMMA_CASE));
    return self_test_large_products(ops);
}

// The file that exists once a plan has passed. NULL without a cache folder.
static char *pass_path(const Ops *ops) {
    uint64_t key = hash_bytes(cache_device_key(ops->info), ops->plan, strlen(ops->plan));
    key = hash_bytes(key, CLSEQ_VERSION, sizeof CLSEQ_VERSION);
    key = hash_combine(key, clblast_identity());
    for (const KernelSource *source = kernel_sources; source->name; source++)
        key = hash_bytes(key, source->text, strlen(source->text));
    return cache_path(key, "verified");
}

static Status record_pass(const Ops *ops, const char *path) {
    TRY(cache_create_folder());
    return file_replace(path, (const Bytes[]){{ops->plan, strlen(ops->plan)}, {"\n", 1}}, 2);
}

// The cases reach neither the narrow parameters nor our largest tiles, unless those are the only choice.
static Status self_test_other_shapes(OpsRequest request) {
    Tuning tuning = *request.tuning;
    bool has_narrow_class = tuning_has_narrow_class(&tuning);
    if (has_narrow_class)
        memcpy(tuning.xgemm, tuning.narrow_xgemm, sizeof tuning.xgemm);
    tuning.cores = 1;
    request.tuning = &tuning;
    Ops *twin = NULL;
    TRY(ops_open(&request, &twin));
    Status status = run_case(twin, LARGEST_TILES_CASE);
    if (!status && has_narrow_class)
        status = self_test_large_products(twin);
    ops_close(twin);
    return status;
}

// A twin leaves no trace in the run's memory, profile or warning. It shares the context, and so CLBlast's programs.
static Status self_test_twin(OpsRequest request, const Ops *ops, bool *whole_plan) {
    request.tuning = ops->tuning;
    request.profile = false;
    request.memory_limit = (size_t)TWIN_MEBIBYTES * MEBIBYTE;
    Ops *twin = NULL;
    TRY(ops_open(&request, &twin));
    Status status = self_test_device(twin);
    if (status && twin->replays) { // the card is busy, which a run copes with in the same way
        status_free(status);
        status = self_test_device(twin);
    }
    *whole_plan = !twin->replays;
    ops_close(twin);
    return status || !uses_clblast(ops) || ops->info->kind == DEVICE_CPU ? status : self_test_other_shapes(request);
}

// A failure is not remembered, since its cause may pass. Nor is a pass without the persistent kernels.
static Status self_test_once(const OpsRequest *request, const Ops *ops) {
    char *path = pass_path(ops);
    bool known = path && access(path, F_OK) == 0;
    bool whole_plan = false;
    Status status = known ? OK : self_test_twin(*request, ops, &whole_plan);
    if (whole_plan && !status && path)
        status_free(record_pass(ops, path)); // without a cache we are only slower
    free(path);
    return status;
}

// Ever plainer plans.
typedef enum { PLAN_PORTABLE, PLAN_LIBRARY, PLAN_UNTILED, PLAN_PLAINEST, FALLBACK_COUNT } Fallback;

static const char *const FALLBACK_NAMES[] = {
    "the portable kernels", "the portable kernels and CLBlast's own parameters",
    "the portable kernels without the fused step", "the plainest kernels and parameters"};

static Status open_fallback(OpsRequest *request, const DeviceInfo *info, Fallback fallback, Ops **ops) {
    static const int plain_xgemm[XGEMM_PARAMETERS] = {0, 1, 16, 2, 8, 8, 32, 8, 8, 32, 0, 0, 0, 0, 1, 1};
    Tuning tuning;
    TRY((fallback == PLAN_UNTILED ? tuning_built_in : tuning_of_library)(info, MODE_PORTABLE, &tuning));
    if (fallback >= PLAN_UNTILED)
        tuning.fused_step_limit = tuning.small_products = 0;
    if (fallback == PLAN_PLAINEST) { // without CLBlast's direct kernel
        memcpy(tuning.xgemm, plain_xgemm, sizeof tuning.xgemm);
        tuning.indirect_from = 1;
    }
    OpsRequest plainer = *request;
    plainer.tuning = fallback == PLAN_PORTABLE ? NULL : &tuning;
    return ops_open(&plainer, ops);
}

// Takes over `*ops`, which failed for `reason`.
static Status fall_back(OpsRequest request, const char *reason, Ops **ops) {
    DeviceInfo info = *(*ops)->info;
    char failed_plan[sizeof(*ops)->plan];
    request.portable = true;
    for (Fallback fallback = 0; fallback < FALLBACK_COUNT; fallback++) {
        memcpy(failed_plan, (*ops)->plan, sizeof failed_plan);
        ops_close(*ops);
        *ops = NULL;
        TRY(open_fallback(&request, &info, fallback, ops));
        if (strcmp((*ops)->plan, failed_plan) == 0)
            continue;
        Status status = self_test_once(&request, *ops);
        status_free(status);
        if (!status) {
            ops_warn(*ops, "using %s, because the check at start failed (`clseq check` tells more): %s",
                     FALLBACK_NAMES[fallback], reason);
            return OK;
        }
    }
    return fail(FAULT_DEVICE, "%s fails the check at start even with %s (`clseq check` tells more): %s", info.name,
                FALLBACK_NAMES[PLAN_PLAINEST], reason);
}

Status self_test_open(const OpsRequest *request, Ops **ops) {
    TRY(ops_open(request, ops));
    Status status = (*ops)->info ? self_test_once(request, *ops) : OK;
    // Once a kernel has crashed, its context may refuse memory too, so only the first failure tells.
    bool lacks_memory = status && status_fault(status) == FAULT_MEMORY;
    while (status && !lacks_memory && !request->tuning && ops_shrink_tiles(*ops, status))
        status = self_test_once(request, *ops);
    if (lacks_memory) {
        status = status_prefix(status, "too little memory is free for the check at start");
    } else if (status && (request->precision == PRECISION_BF16 || request->precision == PRECISION_INT8)) {
        status = status_prefix(status, "%s fails the check at start on %s (--precision fp32 avoids it)",
                               ops_precision_name(*ops), (*ops)->name);
    } else if (status && !request->tuning) {
        char reason[REASON_SIZE]; // without a build log
        const char *message = status_message(status);
        (void)snprintf(reason, sizeof reason, "%.*s", (int)strcspn(message, "\n"), message);
        status_free(status);
        status = fall_back(*request, reason, ops);
    }
    if (status) {
        ops_close(*ops);
        *ops = NULL;
    }
    return status;
}
