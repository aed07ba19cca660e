#include "report/comparison.h"
#include "report/frame.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static const Cell UNKNOWN = {"-"};

static Cell cell(const char *format, ...) PRINTF_LIKE(1, 2);
static Cell cell(const char *format, ...) {
    Cell result;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static Cell fixed(double value, int decimals) {
    return isnan(value) ? UNKNOWN : cell("%.*f", decimals, value);
}

// With at least three digits.
static Cell measure(const char *before, double value, const char *after) {
    return isnan(value) ? UNKNOWN : cell("%s%.*f%s", before, (value < 100) + (value < 10) + (value < 1), value, after);
}

static Cell heading(const Comparison *comparison, TableColumn column) {
    static const char *const HEADINGS[COLUMN_COUNT] = {"device",   "precision", "steps", "time",    "ms a step",
                                                       "speed-up", "loss",      "",      "loss gap"};
    return cell("%s",
                column == COLUMN_SCORE && comparison->metric ? metric_title(comparison->metric) : HEADINGS[column]);
}

// The machine is named where there are several.
static Cell name(const Comparison *comparison, const Standing *standing) {
    for (size_t i = 0; i < comparison->count; i++)
        if (strcmp(comparison->standings[i].machine, standing->machine) != 0)
            return cell("%s on %s", standing->device, standing->machine);
    return cell("%s", standing->device);
}

// A run that was stopped gets an estimate, from its pace.
static Cell whole_time(const Comparison *comparison, const Standing *standing) {
    if (standing->outcome == OUTCOME_FAILED)
        return cell("failed");
    if (standing->outcome == OUTCOME_COMPLETE)
        return measure("", standing->seconds, " s");
    return measure("~", standing->seconds + standing->ms_per_step / 1e3 * (comparison->steps - standing->steps), " s");
}

// The largest difference in training loss at the early steps that both runs logged.
static Cell loss_gap(const Standing *baseline, const Standing *standing) {
    if (!baseline || baseline == standing)
        return UNKNOWN;
    const Curve *ours = &standing->curves[PLOT_LOSS_BY_STEP], *theirs = &baseline->curves[PLOT_LOSS_BY_STEP];
    double gap = NAN;
    for (size_t i = 0; i < ours->count && i < theirs->count; i++)
        if (ours->points[i].at == theirs->points[i].at && ours->points[i].at <= EARLY_STEPS)
            gap = fmax(gap, fabs(ours->points[i].value - theirs->points[i].value));
    return isnan(gap) ? UNKNOWN : cell("%.1e", gap);
}

Cell comparison_cell(const Comparison *comparison, const Standing *standing, TableColumn column) {
    if (!standing)
        return heading(comparison, column);
    const Standing *baseline = comparison->baseline;
    switch (column) {
    case COLUMN_DEVICE:
        return name(comparison, standing);
    case COLUMN_PRECISION:
        return standing->plan ? cell("%s", strstr(standing->plan, ", bf16") ? "bf16" : "fp32") : UNKNOWN;
    case COLUMN_STEPS:
        return standing->steps < comparison->steps ? cell("%d of %d", standing->steps, comparison->steps)
                                                   : cell("%d", standing->steps);
    case COLUMN_TIME:
        return whole_time(comparison, standing);
    case COLUMN_PACE:
        return measure("", standing->ms_per_step, "");
    case COLUMN_SPEED_UP:
        return baseline ? measure("", baseline->ms_per_step / standing->ms_per_step, "x") : UNKNOWN;
    case COLUMN_LOSS:
        return fixed(standing->loss, 4);
    case COLUMN_SCORE:
        return fixed(standing->score, 2);
    default:
        return loss_gap(baseline, standing);
    }
}
