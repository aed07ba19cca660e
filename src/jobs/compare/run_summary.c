#include "jobs/compare/run_summary.h"

#include "base/text.h"
#include "report/comparison.h"
#include "report/log.h"
#include "store/archive.h"
#include "store/settings.h"

#include <unistd.h>

enum { KEPT_LOSSES = 100 }; // about so many, beside the early ones

typedef struct {
    json_t *job, *run, *training, *validation;
    int steps;     // of the whole job
    Point last;    // the step and seconds of the record before
    int kept_step; // of the last training loss that was kept
    double *paces; // seconds a step, between records
    size_t pace_count, pace_capacity;
} Summary;

static Status set(json_t *object, const char *key, json_t *value) {
    return json_object_set_new(object, key, value) == 0 ? OK : fail_memory();
}

static int integer_in(const json_t *object, const char *key) {
    return (int)json_integer_value(json_object_get(object, key));
}

static Status take_start(Summary *summary, json_t *record) {
    json_t *settings = json_object_get(record, "settings");
    int epochs = integer_in(settings, "epochs");
    summary->steps = integer_in(record, "steps");
    TRY(set(summary->job, "settings", json_incref(settings)));
    TRY(set(summary->job, "steps", json_integer(summary->steps)));
    if (epochs && summary->steps != integer_in(settings, "max-steps"))
        TRY(set(summary->job, "steps_per_epoch", json_integer(summary->steps / epochs)));
    return set(summary->run, "plan", json_incref(json_object_get(record, "plan")));
}

static json_t *sample_of(const json_t *record) {
    return json_pack("{s:O, s:O, s:O?}", "step", json_object_get(record, "step"), "seconds",
                     json_object_get(record, "seconds"), "loss", json_object_get(record, "loss"));
}

// A device builds its kernels in the first update. The reference has none, and may get no further in time.
static Status take_training(Summary *summary, const json_t *record, Point now) {
    const char *device = json_string_value(json_object_get(summary->run, "device"));
    bool warm = summary->last.at > 0 || (device && strcmp(device, REFERENCE_DEVICE) == 0);
    if (warm && now.at > summary->last.at && now.value > summary->last.value) {
        TRY(RESERVE(summary->paces, summary->pace_capacity, summary->pace_count + 1));
        summary->paces[summary->pace_count++] = (now.value - summary->last.value) / (now.at - summary->last.at);
    }
    if (now.at > EARLY_STEPS && now.at - summary->kept_step < (double)summary->steps / KEPT_LOSSES)
        return OK;
    summary->kept_step = (int)now.at;
    return json_array_append_new(summary->training, sample_of(record)) == 0 ? OK : fail_memory();
}

// The first key that not every validation has. NULL where the metric is the loss.
static const char *metric_of(json_t *record) {
    static const char *const COMMON[] = {"event", "step", "seconds", "loss", "best", NULL};
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(record, key, value) {
        if (choice_index(COMMON, key) < 0)
            return key;
    }
    return NULL;
}

static Status take_validation(Summary *summary, json_t *record) {
    json_t *sample = sample_of(record);
    if (json_array_append_new(summary->validation, sample) != 0)
        return fail_memory();
    const char *metric = metric_of(record);
    if (metric) {
        TRY(set(summary->job, "metric", json_string(metric)));
        TRY(set(sample, "score", json_incref(json_object_get(record, metric))));
    }
    return set(sample, "best", json_boolean(json_is_true(json_object_get(record, "best"))));
}

static Status take_record(void *context, json_t *record) {
    Summary *summary = context;
    const char *event = NULL;
    Point now;
    if (json_unpack(record, "{s:s, s:F, s:F}", "event", &event, "step", &now.at, "seconds", &now.value) != 0)
        return OK;
    if (strcmp(event, "start") == 0)
        TRY(take_start(summary, record));
    else if (strcmp(event, "train") == 0)
        TRY(take_training(summary, record, now));
    else if (strcmp(event, "validation") == 0)
        TRY(take_validation(summary, record));
    summary->last = now;
    return OK;
}

static int by_size(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// The median pace leaves out the stretches in which a checkpoint was saved or a kernel was built.
static Status read_log(Summary *summary, const char *path) {
    if (!summary->training || !summary->validation)
        return fail_memory();
    TRY(log_read(path, take_record, summary));
    TRY(set(summary->run, "steps", json_integer((json_int_t)summary->last.at)));
    TRY(set(summary->run, "seconds", json_real(summary->last.value)));
    if (summary->pace_count) {
        qsort(summary->paces, summary->pace_count, sizeof *summary->paces, by_size);
        TRY(set(summary->run, "ms_per_step", json_real(1e3 * summary->paces[(summary->pace_count - 1) / 2])));
    }
    TRY(set(summary->run, "training", json_incref(summary->training)));
    return set(summary->run, "validation", json_incref(summary->validation));
}

static Status read_data_hash(const char *path, json_t *job) {
    Archive checkpoint;
    Status status = archive_open(path, NULL, &checkpoint);
    json_t *hash = status ? NULL : json_object_get(checkpoint.state, "data");
    if (hash)
        status = set(job, "data", json_incref(hash));
    archive_close(&checkpoint);
    return status;
}

Status run_summarize(const char *folder, json_t *job, json_t *run) {
    char *log = text_format("%s/log.jsonl", folder), *checkpoint = text_format("%s/checkpoint.safetensors", folder);
    Summary summary = {.job = job, .run = run, .training = json_array(), .validation = json_array()};
    Status status = log && checkpoint ? OK : fail_memory();
    if (!status && access(log, F_OK) == 0)
        status = read_log(&summary, log);
    if (!status && access(checkpoint, F_OK) == 0)
        status = read_data_hash(checkpoint, job);
    json_decref(summary.training);
    json_decref(summary.validation);
    free(summary.paces);
    free(checkpoint);
    free(log);
    return status;
}
