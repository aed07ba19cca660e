#include "train/parallel/shares.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "train/checkpoint.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const double LONG_ENOUGH_SECONDS = 0.15; // for one pass to tell a device's speed

typedef enum { SOURCE_GIVEN, SOURCE_SAVED, SOURCE_EQUAL, SOURCE_MEASURED } Source;
static const char *const SOURCE_NAMES[] = {"as given", "as saved", "the devices are alike", "by measured speed"};

typedef struct {
    int count;
    uint64_t *devices; // [count]: hashes
    char all_devices[17];
    double *parts; // [count], in any unit
} Division;

static uint64_t device_hash(const Ops *ops, const char *plan) {
    char host[64] = "";
    if (!ops->info) // the reference does not name its processor
        (void)gethostname(host, sizeof host - 1);
    uint64_t hash = hash_bytes(hash_bytes(0, plan, strlen(plan)), host, strlen(host));
    return hash_combine(hash, ops->info ? (uint64_t)ops->info->compute_units : 0);
}

static Status parse_parts(const char *text, Division *division) {
    const char *at = text;
    double total = 0;
    bool valid = true;
    for (int rank = 0; valid && rank < division->count; rank++) {
        char *end = NULL;
        total += division->parts[rank] = strtod(at, &end);
        valid = end != at && division->parts[rank] >= 0 && *end == (rank + 1 < division->count ? ',' : '\0');
        at = end + 1;
    }
    if (valid && total > 0 && isfinite(total))
        return OK;
    return fail(FAULT_INPUT, "--shares takes a number for each of the %d ranks, as in 3,1, and not all zero: not '%s'",
                division->count, text);
}

static bool load_parts(const json_t *saved, Division *division) {
    const char *devices = json_string_value(json_object_get(saved, "devices"));
    const json_t *parts = json_object_get(saved, "parts");
    bool valid = devices && strcmp(devices, division->all_devices) == 0;
    double total = 0;
    for (int rank = 0; valid && rank < division->count; rank++) {
        total += division->parts[rank] = json_number_value(json_array_get(parts, (size_t)rank));
        valid = division->parts[rank] >= 0;
    }
    return valid && total > 0 && isfinite(total);
}

static Status find_source(const Run *run, Division *division, Source *source) {
    const Archive *checkpoint = run_folder_checkpoint(run->folder);
    *source = SOURCE_GIVEN;
    if (run->request.shares)
        return parse_parts(run->request.shares, division);
    *source = SOURCE_SAVED;
    if (checkpoint && load_parts(checkpoint_shares(checkpoint), division))
        return OK;
    *source = SOURCE_EQUAL;
    for (int rank = 0; rank < division->count; rank++) {
        division->parts[rank] = 1;
        if (division->devices[rank] != division->devices[0])
            *source = SOURCE_MEASURED;
    }
    return OK;
}

// The best of a few, since the first may build kernels.
static Status time_backward(const Task *task, const Step *step, double *seconds) {
    enum { TRIES = 3 };
    *seconds = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        double began = clock_seconds();
        TRY(task->backward(task->context, step));
        TRY(ops_finish(task->parameters->pool.ops));
        *seconds = fmin(*seconds, clock_seconds() - began);
    }
    return OK;
}

// In items a second, on the whole first batch, or on a slow device on as much of it as takes long enough.
static Status measure_speed(const Task *task, Sampler *sampler, double *speed) {
    Ops *ops = task->parameters->pool.ops;
    Step whole = sampler_step(sampler, 0), step = whole;
    double seconds = 0;
    for (step.count = 0; step.count < whole.count && seconds < LONG_ENOUGH_SECONDS;) {
        step.count = min_int(max_int(4 * step.count, 1), whole.count);
        TRY(time_backward(task, &step, &seconds));
    }
    *speed = sampler_items(sampler, &step) / fmax(seconds, 1e-9);
    ops_clear(ops, (Clear){task->parameters->gradient});
    ops_clear(ops, (Clear){step.loss});
    return ops_status(ops);
}

static Status divide(const Task *task, const Run *run, Sampler *sampler, Division *division, Source *source) {
    if (ranks_leads(run->ranks))
        TRY(find_source(run, division, source));
    TRY(ranks_broadcast(run->ranks, 0, source, sizeof *source));
    if (*source != SOURCE_MEASURED)
        return ranks_broadcast(run->ranks, 0, division->parts, (size_t)division->count * sizeof *division->parts);
    TRY(measure_speed(task, sampler, &division->parts[ranks_own(run->ranks)]));
    return ranks_gather(run->ranks, division->parts, sizeof *division->parts);
}

static Status adopt(const Division *division, Shares *shares) {
    TRY(ALLOCATE(shares->bounds, division->count + 1));
    json_t *parts = json_array();
    shares->record = json_pack("{s:s, s:o}", "devices", division->all_devices, "parts", parts);
    for (int rank = 0; rank < division->count; rank++) {
        shares->bounds[rank + 1] = shares->bounds[rank] + division->parts[rank];
        if (!shares->record || json_array_append_new(parts, json_real(division->parts[rank])) != 0)
            return fail_memory();
    }
    for (int rank = 1; rank <= division->count; rank++)
        shares->bounds[rank] /= shares->bounds[division->count];
    return OK;
}

static void announce(const Run *run, const Shares *shares, Source source) {
    enum { MOST_SHOWN = 16 };
    char text[MOST_SHOWN * sizeof " 100.0%"] = "";
    int count = ranks_count(run->ranks);
    for (int rank = 0; rank < min_int(count, MOST_SHOWN); rank++)
        (void)snprintf(text + strlen(text), sizeof text - strlen(text), " %.1f%%",
                       100 * (shares->bounds[rank + 1] - shares->bounds[rank]));
    observer_note(run->observer, "shares of %d ranks:%s%s (%s)", count, text, count > MOST_SHOWN ? " ..." : "",
                  SOURCE_NAMES[source]);
}

static Status choose(const Task *task, const Run *run, Sampler *sampler, char *plan, Division *division,
                     Shares *shares) {
    size_t count = (size_t)division->count, used = strlen(plan);
    TRY(ALLOCATE(division->devices, count));
    TRY(ALLOCATE(division->parts, count));
    division->devices[ranks_own(run->ranks)] = device_hash(task->parameters->pool.ops, plan);
    TRY(ranks_gather(run->ranks, division->devices, sizeof *division->devices));
    uint64_t hash = hash_bytes(0, division->devices, count * sizeof *division->devices);
    (void)snprintf(division->all_devices, sizeof division->all_devices, "%016" PRIx64, hash);

    Source source = SOURCE_EQUAL;
    TRY(divide(task, run, sampler, division, &source));
    TRY(adopt(division, shares));
    announce(run, shares, source);
    (void)snprintf(plan + used, PLAN_SIZE - used, ", %zu ranks with devices and shares %08x", count,
                   (unsigned)hash_bytes(hash, shares->bounds, count * sizeof *shares->bounds));
    return OK;
}

Status shares_choose(const Task *task, const Run *run, Sampler *sampler, char plan[PLAN_SIZE], Shares *shares) {
    Division division = {.count = ranks_count(run->ranks)};
    Status status = choose(task, run, sampler, plan, &division, shares);
    free(division.devices);
    free(division.parts);
    return status;
}

void shares_release(Shares *shares) {
    free(shares->bounds);
    json_decref(shares->record);
    *shares = (Shares){0};
}
