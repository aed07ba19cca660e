// What the records of a run's log add up to.
#ifndef CLSEQ_REPORT_HISTORY_H
#define CLSEQ_REPORT_HISTORY_H

#include "report/chart.h"

#include <jansson.h>

typedef enum {
    SERIES_LOSS,
    SERIES_GRADIENT_NORM,
    SERIES_RATE,
    SERIES_SPEED,
    SERIES_VALID_LOSS,
    SERIES_SCORE, // empty where the metric is the loss
    SERIES_COUNT
} Series;

// Start from all zeros but for `metric`.
typedef struct {
    const char *metric; // the key of the score in a validation record
    Curve curves[SERIES_COUNT];
    json_t *start; // the last "start" or "resume" record
    json_t *best;  // the last validation that was the best so far
    int resumes, step;
    double seconds;
} History;

// The event of the records that hold a series, and its key in them.
const char *series_event(Series series);
const char *series_key(const History *history, Series series);
// False if the record has no value of this series.
bool series_value(const History *history, Series series, const json_t *record, double *value);

MUST_CHECK Status history_add(History *history, json_t *record);
void history_free(History *history);

#endif
