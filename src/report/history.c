#include "report/history.h"

const char *series_event(Series series) {
    return series < SERIES_VALID_LOSS ? "train" : "validation";
}

const char *series_key(const History *history, Series series) {
    static const char *const KEYS[SERIES_COUNT] = {[SERIES_LOSS] = "loss",
                                                   [SERIES_GRADIENT_NORM] = "gradient_norm",
                                                   [SERIES_RATE] = "lr",
                                                   [SERIES_SPEED] = "items_per_s",
                                                   [SERIES_VALID_LOSS] = "loss"};
    return series == SERIES_SCORE ? history->metric : KEYS[series];
}

static bool is_event(const json_t *record, const char *event) {
    const char *name = json_string_value(json_object_get(record, "event"));
    return name && strcmp(name, event) == 0;
}

bool series_value(const History *history, Series series, const json_t *record, double *value) {
    if (series == SERIES_SCORE && strcmp(history->metric, "loss") == 0)
        return false;
    const json_t *number = json_object_get(record, series_key(history, series));
    *value = json_number_value(number);
    return json_is_number(number) && is_event(record, series_event(series));
}

static void keep(json_t **kept, json_t *record) {
    json_decref(*kept);
    *kept = json_incref(record);
}

Status history_add(History *history, json_t *record) {
    if (json_unpack(record, "{s:i, s:F}", "step", &history->step, "seconds", &history->seconds) != 0)
        return OK;
    history->resumes += is_event(record, "resume");
    if (is_event(record, "start") || is_event(record, "resume"))
        keep(&history->start, record);
    if (json_is_true(json_object_get(record, "best")))
        keep(&history->best, record);
    for (Series series = 0; series < SERIES_COUNT; series++) {
        double value;
        if (series_value(history, series, record, &value))
            TRY(curve_add(&history->curves[series], (Point){history->step, value}));
    }
    return OK;
}

void history_free(History *history) {
    for (Series series = 0; series < SERIES_COUNT; series++)
        free(history->curves[series].points);
    json_decref(history->start);
    json_decref(history->best);
}
