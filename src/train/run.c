#include "train/run.h"

#include "train/trainer.h"

#include <stdlib.h>

static Status follow_checkpoint(Run *run, const json_t *saved) {
    TRY(settings_inherit(run->table, run->values, saved));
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

Status run_announce_settings(Observer *observer, json_t *settings) {
    char *flags = settings_as_flags(settings);
    if (!flags)
        return fail_memory();
    observer_note(observer, "settings: %s", flags);
    free(flags);
    return OK;
}

static Status train(Run *run, const Task *task) {
    TRY(settings_store(run->table, run->values, task->settings));
    TRY(settings_store(SCHEDULE_SETTINGS, &run->schedule, task->settings));
    TRY(run_announce_settings(run->observer, task->settings));
    observer_note(run->observer, "model: %zu weights", parameters_count(task->parameters));
    return trainer_run(task, run);
}

Status run_train(Run *run, Task task, int validation_examples) {
    schedule_complete(&run->schedule, task.examples, validation_examples);
    task.settings = json_object();
    Status status = train(run, &task);
    json_decref(task.settings);
    return status;
}

void run_close(Run *run) {
    run_folder_close(run->folder);
    run->folder = NULL;
}
