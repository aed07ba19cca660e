// compare.json: the results of one job on several devices, and on several machines once merged.
#ifndef CLSEQ_JOBS_COMPARE_RESULTS_H
#define CLSEQ_JOBS_COMPARE_RESULTS_H

#include "report/comparison.h"

// With no runs. `command` is as "image train", or NULL to take that of the first file merged. NULL when memory runs
// out.
json_t *results_create(const char *command);
// Takes from `job` what was not known yet, and refuses what differs.
MUST_CHECK Status results_match_job(json_t *results, json_t *job);
// Leaves out a run that is there already.
MUST_CHECK Status results_add_run(json_t *results, json_t *run);
// Adds the runs of a compare.json, or of the one in a folder.
MUST_CHECK Status results_merge(json_t *results, const char *path);

// Refuses a folder that holds results.
MUST_CHECK Status results_check_folder(const char *folder);
// Writes compare.json, compare.html and compare.svg.
MUST_CHECK Status results_save(json_t *results, const char *folder);

#endif
