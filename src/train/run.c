#include "train/run.h"

#include "train/trainer.h"

static Status follow_checkpoint(Run *run, json_t *saved) {
    TRY(settings_backfill(run->table, saved));
    TRY(settings_backfill(SCHEDULE_SETTINGS, saved));
    TRY(settings_inherit(run->table, run->values, saved));
    TRY(schedule_drop_minutes(&run->schedule, run->observer));
    TRY(schedule_inherit(&run->schedule, saved));
    TRY(settings_compare(run->table, run->values, saved));
    return settings_compare(SCHEDULE_SETTINGS, &run->schedule, saved);
}

Status run_open(Run *run, const char *kind, const Setting *table, void *values) {
    run->table = table;
    run->values = values;
    TRY(settings_check(table, values));
    TRY(settings_check(SCHEDULE_SETTINGS, &run->schedule));
    TRY(run_folder_open(&run->request, kind, run->ranks, run->observer, &run->folder));
    const Archive *checkpoint = run_folder_checkpoint(run->folder);
    if (!checkpoint)
        return OK;
    return status_prefix(follow_checkpoint(run, checkpoint->settings), "cannot resume from %s", checkpoint->path);
}

uint64_t run_weights_seed(const Run *run) {
    return schedule_key(&run->schedule, STREAM_WEIGHTS);
}

// A run whose schedule is not complete yet.
typedef struct {
    const Run *run;
    const Task *task;
    Schedule schedule;
    int validation_examples;
} Draft;

static Status complete(const Draft *draft, Schedule *schedule) {
    schedule_complete(schedule, draft->task->examples, draft->validation_examples);
    json_object_clear(draft->task->settings);
    TRY(settings_store(draft->run->table, draft->run->values, draft->task->settings));
    return settings_store(SCHEDULE_SETTINGS, schedule, draft->task->settings);
}

static Status set_length(void *context, int steps, Schedule *schedule) {
    const Draft *draft = context;
    *schedule = draft->schedule;
    schedule_set_length(schedule, steps);
    return complete(draft, schedule);
}

static Status train(Run *run, Draft *draft) {
    const Task *task = draft->task;
    run->length = (LengthSetter){set_length, draft};
    TRY(complete(draft, &run->schedule));
    observer_note(run->observer, "model: %zu weights", parameters_count(task->parameters));
    return trainer_run(task, run);
}

Status run_train(Run *run, Task task, int validation_examples) {
    task.settings = json_object();
    Status status = train(run, &(Draft){run, &task, run->schedule, validation_examples});
    run->length = (LengthSetter){0};
    json_decref(task.settings);
    return status;
}

void run_close(Run *run) {
    run_folder_close(run->folder);
    run->folder = NULL;
}
