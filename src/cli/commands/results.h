// What translate and score print of a result.
#ifndef CLSEQ_CLI_COMMANDS_RESULTS_H
#define CLSEQ_CLI_COMMANDS_RESULTS_H

#include "clseq.h"

#include <jansson.h>

// Each returns NULL when memory runs out.
json_t *score_json(const clseq_result *result);
json_t *translation_json(const clseq_result *result, bool aligned);
// In Pharaoh format, source word before target word: "0-0 2-1 1-2". The caller frees it.
char *alignment_text(const clseq_result *result);

#endif
