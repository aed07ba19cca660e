// What bayes and cluster share.
#ifndef CLSEQ_CLI_COMMANDS_CORPUS_TOOLS_H
#define CLSEQ_CLI_COMMANDS_CORPUS_TOOLS_H

#include "cli/input.h"
#include "cli/workspace.h"

// Opens this rank's device, in fp32. Close the workspace even if this fails.
MUST_CHECK Status tool_open_device(clseq_device_options options, const Ranks *ranks, Workspace *workspace);
// Rank 0 reads a chunk, and every rank gets its `count`, `source_text` and `target_text`. With `stop`, rank 0 ends the
// input there.
MUST_CHECK Status tool_next_chunk(Ranks *ranks, bool stop, Input *input);
// Each rank reads the model itself, so they check that it is the same.
MUST_CHECK Status tool_check_model(Ranks *ranks, const char *path);
// Finds out before the work whether `path` can be written. It must be none of `inputs`, of which any may be NULL.
MUST_CHECK Status tool_check_output(const char *flag, const char *path, const char *const *inputs, size_t count);
// If the lines look like the rows of a table.
void tool_warn_of_tabs(const Input *input);

#endif
