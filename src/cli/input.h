// The text that a command reads, in chunks: many lines at once for speed, but never waiting for more than one.
#ifndef CLSEQ_CLI_INPUT_H
#define CLSEQ_CLI_INPUT_H

#include "cli/options.h"
#include "io/pairs.h"

typedef struct {
    const char *encoding, *columns, *separator, *header, *quotes;
} ReaderFlags;

// These fill a ReaderFlags.
extern const Option READER_OPTIONS[];

// Sets the options of `files` from the flags.
MUST_CHECK Status reader_flags_apply(const ReaderFlags *flags, PairFiles *files);
// Prints what the reader has assumed or ignored since last asked.
void tell_notes(PairReader *reader);

// All zeros is closed.
typedef struct {
    LineReader *lines;
    PairReader *pairs; // one of the two is open
    bool ended;
    size_t read, filled, tabbed; // lines so far: all, those with text, those with a tab

    size_t count; // in this chunk
    const char **sources, **targets;
    LineList source_text, target_text;
} Input;

// Reads plain lines where `files` has a source alone. The text is not normalised, since the model does that.
MUST_CHECK Status input_open(PairFiles files, const ReaderFlags *flags, Input *input);
// Replaces the chunk. An empty one is the end.
MUST_CHECK Status input_next(Input *input);
bool input_comes_from(const Input *input, const char *path);
void input_close(Input *input);

#endif
