// Shows a training run on standard error: one line that is redrawn on a terminal, and plain lines elsewhere.
#ifndef CLSEQ_CLI_PROGRESS_LINE_H
#define CLSEQ_CLI_PROGRESS_LINE_H

#include "train/progress.h"

typedef struct {
    const char *unit; // of the speed
    bool terminal;
    bool drawn; // the cursor is at the end of the line
    double shown_at;
} ProgressLine;

ProgressLine progress_line_start(const char *unit);
void progress_line_show(ProgressLine *line, const Progress *progress);
// Makes way for other output.
void progress_line_clear(ProgressLine *line);

#endif
