#include "report/comparison.h"

#include <limits.h>
#include <math.h>

const char *const OUTCOME_NAMES[] = {"complete", "stopped", "failed", NULL};

static const double LARGEST_VALUE = 1e39, LONGEST_SECONDS = 1e9;

// Gives NaN for a key that is absent or null.
static Status read_number(const json_t *object, const char *key, double lowest, double highest, double *number) {
    const json_t *value = json_object_get(object, key);
    *number = json_is_number(value) ? json_number_value(value) : NAN;
    if (!value || json_is_null(value) || (*number >= lowest && *number <= highest))
        return OK;
    return fail(FAULT_INPUT, "\"%s\" is not a number from %g to %g", key, lowest, highest);
}

static Status read_count(const json_t *object, const char *key, int *count) {
    double number;
    TRY(read_number(object, key, 0, INT_MAX, &number));
    *count = isnan(number) ? 0 : (int)number;
    return OK;
}

typedef struct {
    int step;
    double seconds, loss, score;
} Sample;

static Status read_sample(const json_t *object, Sample *sample) {
    TRY(read_count(object, "step", &sample->step));
    TRY(read_number(object, "seconds", 0, LONGEST_SECONDS, &sample->seconds));
    TRY(read_number(object, "loss", -LARGEST_VALUE, LARGEST_VALUE, &sample->loss));
    TRY(read_number(object, "score", -LARGEST_VALUE, LARGEST_VALUE, &sample->score));
    return isnan(sample->seconds) ? fail(FAULT_INPUT, "a point of a curve has no \"seconds\"") : OK;
}

static Status add_known(Curve *curve, double at, double value) {
    return isnan(value) ? OK : curve_add(curve, (Point){at, value});
}

static Status read_training(const json_t *list, Standing *standing) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        Sample sample;
        TRY(read_sample(json_array_get(list, i), &sample));
        TRY(add_known(&standing->curves[PLOT_LOSS_BY_TIME], sample.seconds, sample.loss));
        TRY(add_known(&standing->curves[PLOT_LOSS_BY_STEP], sample.step, sample.loss));
    }
    return OK;
}

static Status read_validations(const Comparison *comparison, const json_t *list, Standing *standing) {
    standing->loss = standing->score = NAN;
    for (size_t i = 0; i < json_array_size(list); i++) {
        Sample sample;
        TRY(read_sample(json_array_get(list, i), &sample));
        double value = comparison->metric ? sample.score : sample.loss;
        double epoch = (double)sample.step / max_int(comparison->steps_per_epoch, 1);
        TRY(add_known(&standing->curves[PLOT_SCORE_BY_TIME], sample.seconds, value));
        TRY(add_known(&standing->curves[PLOT_SCORE_BY_EPOCH], epoch, value));
        if (json_is_true(json_object_get(json_array_get(list, i), "best"))) {
            standing->loss = sample.loss;
            standing->score = sample.score;
        }
    }
    return OK;
}

static Status unpack_failed(const json_error_t *error) {
    return fail(FAULT_INPUT, "%.*s", (int)strcspn(error->text, "\n"), error->text);
}

static Status read_standing(const Comparison *comparison, json_t *run, Standing *standing) {
    const char *outcome = NULL;
    json_error_t error;
    if (json_unpack_ex(run, &error, 0, "{s:s, s:s, s:s, s?s, s?s, s?[], s?[]}", "machine", &standing->machine, "device",
                       &standing->device, "outcome", &outcome, "plan", &standing->plan, "reason", &standing->reason,
                       "training", "validation") != 0)
        return unpack_failed(&error);
    while (strcmp(OUTCOME_NAMES[standing->outcome], outcome) != 0)
        if (!OUTCOME_NAMES[++standing->outcome])
            return fail(FAULT_INPUT, "\"outcome\" is not complete, stopped or failed");
    TRY(read_count(run, "steps", &standing->steps));
    TRY(read_number(run, "seconds", 0, LONGEST_SECONDS, &standing->seconds));
    TRY(read_number(run, "ms_per_step", 1 / LONGEST_SECONDS, LONGEST_SECONDS, &standing->ms_per_step));
    TRY(read_training(json_object_get(run, "training"), standing));
    return read_validations(comparison, json_object_get(run, "validation"), standing);
}

static Status check_format(const json_t *document) {
    const char *format = json_string_value(json_object_get(document, "format"));
    if (!format || strcmp(format, COMPARISON_FORMAT) != 0)
        return fail(FAULT_INPUT, "not a compare.json, as `clseq compare` writes it");
    int version = 0;
    TRY(read_count(document, "format_version", &version));
    if (version != COMPARISON_VERSION)
        return fail(FAULT_INPUT, "its format_version is %d, and this clseq reads %d", version, COMPARISON_VERSION);
    return OK;
}

Status comparison_parse(json_t *document, Comparison *comparison) {
    *comparison = (Comparison){0};
    TRY(check_format(document));
    json_error_t error;
    if (json_unpack_ex(document, &error, 0, "{s:{s:s, s?s, s?{}}, s:[]}", "job", "command", &comparison->command,
                       "metric", &comparison->metric, "settings", "runs") != 0)
        return unpack_failed(&error);
    const json_t *job = json_object_get(document, "job"), *runs = json_object_get(document, "runs");
    comparison->settings = json_object_get(job, "settings");
    TRY(read_count(job, "steps", &comparison->steps));
    TRY(read_count(job, "steps_per_epoch", &comparison->steps_per_epoch));
    if (json_array_size(runs) > MOST_CONTENDERS)
        return fail(FAULT_INPUT, "a comparison holds at most %d runs", MOST_CONTENDERS);
    for (size_t i = 0; i < json_array_size(runs); i++) {
        Standing *standing = &comparison->standings[comparison->count++];
        TRY(status_prefix(read_standing(comparison, json_array_get(runs, i), standing), "run %zu", i + 1));
        if (!comparison->baseline && strcmp(standing->device, REFERENCE_DEVICE) == 0 && !isnan(standing->ms_per_step))
            comparison->baseline = standing;
    }
    return OK;
}

void comparison_free(Comparison *comparison) {
    for (size_t i = 0; i < comparison->count; i++)
        for (Plot plot = 0; plot < PLOT_COUNT; plot++)
            free(comparison->standings[i].curves[plot].points);
    comparison->count = 0;
}
