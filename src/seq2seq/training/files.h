// The files that a training run reads, and how it reads them, as flags and as the keys of a config.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_FILES_H
#define CLSEQ_SEQ2SEQ_TRAINING_FILES_H

#include "io/table/pairs.h"

#include <jansson.h>

// Each is the flag of its name, or NULL.
typedef struct {
    const char *src, *tgt, *pairs;
    const char *valid_src, *valid_tgt, *valid_pairs;
    const char *encoding, *columns, *separator, *header, *quotes;
    const char *spm, *vocab_from, *init;
} TrainingFiles;

bool training_files_has_key(const char *key);
// Without a corpus of its own, takes the config's, with its validation set and reading flags unless those are given.
// The same run keeps those two even where its corpus is named again. The strings belong to `config`, which may be NULL.
MUST_CHECK Status training_files_inherit_corpus(TrainingFiles *files, const json_t *config, bool same_run);
// The same for the one of `spm`, `vocab_from` and `init`.
MUST_CHECK Status training_files_inherit_origin(TrainingFiles *files, const json_t *config);
// Adds absolute paths. A corpus that cannot be read again, such as a pipe, is left out.
MUST_CHECK Status training_files_store(const TrainingFiles *files, json_t *config);

// Checks that the flags go together. `*validation` may name no file.
MUST_CHECK Status training_files_parse(const TrainingFiles *files, PairFiles *training, PairFiles *validation);

#endif
