// Gathers what a run is to do from its flags, a config, a model to start from and the run that it resumes.
#ifndef CLSEQ_SEQ2SEQ_TRAINING_PLAN_H
#define CLSEQ_SEQ2SEQ_TRAINING_PLAN_H

#include "seq2seq/training/base_model.h"
#include "seq2seq/training/request.h"
#include "train/run_folder.h"

typedef struct {
    TrainingFiles files;
    PairFiles training, validation; // the latter may name no file
    Recipe recipe;                  // checked; what is unset waits for the corpus
    BaseModel base;
    json_t *origin; // BaseModel.origin, of this sitting or of the run's first
    RunFolder *folder;
    json_t *config, *earlier_config; // of --config, and of the run that is resumed; `files` may point into both
    int revision;                    // of `config`
    bool refuses_input_feed;
} TrainingPlan;

// Opens the run folder last, so that a bad flag leaves none behind. Release the plan even if this fails.
MUST_CHECK Status training_plan_make(const TrainingRequest *request, Observer *observer, TrainingPlan *plan);
void training_plan_release(TrainingPlan *plan);

// NULL for a new run.
const Archive *training_plan_checkpoint(const TrainingPlan *plan);
// Adds the files and the settings from which --config repeats the run.
MUST_CHECK Status training_plan_store(const TrainingPlan *plan, json_t *config);

#endif
