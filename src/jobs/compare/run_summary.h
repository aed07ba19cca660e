// What a comparison keeps of a run folder.
#ifndef CLSEQ_JOBS_COMPARE_RUN_SUMMARY_H
#define CLSEQ_JOBS_COMPARE_RUN_SUMMARY_H

#include "base/status.h"

#include <jansson.h>

// Adds to `job` what says which job it was, and to `run` how it went, as far as the run got.
MUST_CHECK Status run_summarize(const char *folder, json_t *job, json_t *run);

#endif
