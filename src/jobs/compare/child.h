// Runs a program under a time limit, and passes on what it says.
#ifndef CLSEQ_JOBS_COMPARE_CHILD_H
#define CLSEQ_JOBS_COMPARE_CHILD_H

#include "base/status.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    const char *program;
    const char *const *words;       // its argv
    double time_limit;              // in seconds; 0 for none
    const atomic_bool *interrupted; // has the effect of the limit
    void (*on_line)(void *context, const char *line);
    void *context;
} Child;

typedef struct {
    int exit_status, signal; // at most one is not 0
    bool timed_out;
    double seconds;
} ChildEnd;

// At the limit the program gets SIGTERM, and some seconds later SIGKILL. Its standard input is empty.
MUST_CHECK Status child_run(const Child *child, ChildEnd *end);

#endif
