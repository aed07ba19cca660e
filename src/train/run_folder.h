// The folder of a training run, locked against a second trainer.
#ifndef CLSEQ_TRAIN_RUN_FOLDER_H
#define CLSEQ_TRAIN_RUN_FOLDER_H

#include "train/archive.h"

typedef struct {
    char *path, *model_path, *checkpoint_path, *log_path, *config_path;
    const char *checkpoint_kind;
    Archive checkpoint; // the one to go on from; its `file` is NULL for a new run
    int descriptor;     // holds the lock
} RunFolder;

// Creates the folder if need be. Without `resume` it refuses one that holds a run. With it, an empty folder starts a
// new run, since a run may have been killed before it wrote anything.
MUST_CHECK Status run_folder_open(const char *path, const char *checkpoint_kind, bool resume, RunFolder **folder);
// Refuses a disk on which the folder, with the model and checkpoint that it has, cannot grow to `bytes`.
MUST_CHECK Status run_folder_check_room(const RunFolder *folder, size_t bytes);
void run_folder_close(RunFolder *folder);

#endif
