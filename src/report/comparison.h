// One training job as it went on several devices: what compare.json says, and the table that follows from it.
#ifndef CLSEQ_REPORT_COMPARISON_H
#define CLSEQ_REPORT_COMPARISON_H

#include "report/chart.h"

#include <jansson.h>

#define COMPARISON_FORMAT "clseq comparison"
#define REFERENCE_DEVICE "reference"

enum { COMPARISON_VERSION = 1, MOST_CONTENDERS = 64, EARLY_STEPS = 50 };

typedef enum { OUTCOME_COMPLETE, OUTCOME_STOPPED, OUTCOME_FAILED } Outcome;
// Indexed by Outcome, and ended by NULL.
extern const char *const OUTCOME_NAMES[];

typedef enum { PLOT_SCORE_BY_TIME, PLOT_SCORE_BY_EPOCH, PLOT_LOSS_BY_TIME, PLOT_LOSS_BY_STEP, PLOT_COUNT } Plot;

// One device's run. A figure that is not known is NaN.
typedef struct {
    const char *machine, *device, *plan, *reason; // the last two may be NULL
    Outcome outcome;
    int steps;
    double seconds, ms_per_step;
    double loss, score; // of the best validation
    Curve curves[PLOT_COUNT];
} Standing;

// All zeros is empty. It borrows from the document.
typedef struct {
    const char *command;
    const char *metric;         // NULL if the score is the validation loss
    json_t *settings;           // may be NULL
    int steps, steps_per_epoch; // 0 if not known
    Standing standings[MOST_CONTENDERS];
    size_t count;
    const Standing *baseline; // the first reference with a speed, or NULL
} Comparison;

// Refuses a document that is not a comparison. Free it even if this fails.
MUST_CHECK Status comparison_parse(json_t *document, Comparison *comparison);
void comparison_free(Comparison *comparison);

typedef enum {
    COLUMN_DEVICE,
    COLUMN_PRECISION,
    COLUMN_STEPS,
    COLUMN_TIME,
    COLUMN_PACE,
    COLUMN_SPEED_UP,
    COLUMN_LOSS,
    COLUMN_SCORE,
    COLUMN_GAP,
    COLUMN_COUNT
} TableColumn;

typedef struct {
    char text[400];
} Cell;

// A NULL `standing` gives the heading. A column whose heading is empty is left out.
Cell comparison_cell(const Comparison *comparison, const Standing *standing, TableColumn column);

#endif
