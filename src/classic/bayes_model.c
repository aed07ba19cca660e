#include "classic/bayes_model.h"

#include "base/memory.h"
#include "classic/line_chunks.h"
#include "store/archive.h"

#include <math.h>
#include <string.h>

#define MODEL_KIND "bayes model"

static const float LARGEST_LOG = 1e6F; // so that no sum overflows

#define FIELD(field) offsetof(BayesOptions, field)
const Setting BAYES_SETTINGS[] = {
    {"order", FIELD(order), 1, LONGEST_GRAM, .kind = SETTING_INT},
    {"buckets", FIELD(buckets), 2, 1 << 26, .kind = SETTING_INT},
    {"smoothing", FIELD(smoothing), 1e-9, 1e3, .kind = SETTING_REAL},
    {0},
};

const BayesOptions BAYES_DEFAULTS = {.order = 5, .buckets = 1 << 18, .smoothing = 0.1};

static StoredTensor priors_tensor(const BayesModel *model) {
    return (StoredTensor){"log_priors", STORED_F32, 1, {model->labels.count}, model->log_priors};
}

static StoredTensor weights_tensor(const BayesModel *model) {
    return (StoredTensor){
        "weights", STORED_F32, 2, {(size_t)model->options.buckets, model->labels.count}, model->weights};
}

static Status store_settings(const BayesModel *model, json_t *settings) {
    int failed = json_object_set_new(settings, "labels", json_array());
    for (size_t i = 0; i < model->labels.count; i++)
        failed |=
            json_array_append_new(json_object_get(settings, "labels"), json_string(line_list_at(&model->labels, i)));
    return failed ? fail_memory() : settings_store(BAYES_SETTINGS, &model->options, settings);
}

Status bayes_model_save(const BayesModel *model, const char *path) {
    const StoredTensor tensors[] = {priors_tensor(model), weights_tensor(model)};
    json_t *settings = json_object();
    Status status = store_settings(model, settings);
    if (!status)
        status =
            archive_write(path, &(ArchiveContent){MODEL_KIND, settings, .attachments = {tensors, COUNT_OF(tensors)}});
    json_decref(settings);
    return status;
}

static Status load_settings(const json_t *settings, BayesModel *model) {
    TRY(settings_load(BAYES_SETTINGS, &model->options, settings));
    TRY(settings_check(BAYES_SETTINGS, &model->options));
    const json_t *labels = json_object_get(settings, "labels");
    if (json_array_size(labels) < 2 || json_array_size(labels) > MOST_LABELS)
        return fail(FAULT_INPUT, "it must have 2 to %d labels", MOST_LABELS);
    for (size_t i = 0; i < json_array_size(labels); i++) {
        const char *label = json_string_value(json_array_get(labels, i));
        if (!label || !*label || strpbrk(label, "\n\r"))
            return fail(FAULT_INPUT, "its label %zu is not one line of text", i + 1);
        TRY(line_list_add(&model->labels, label, strlen(label)));
    }
    return OK;
}

static Status load_logs(const Archive *archive, StoredTensor wanted, float **logs) {
    const void *data = NULL;
    TRY(safetensors_expect(archive->file, wanted, &data));
    size_t count = stored_count(&wanted);
    TRY(ALLOCATE(*logs, count));
    memcpy(*logs, data, count * sizeof **logs);
    for (size_t i = 0; i < count; i++)
        if (!(fabsf((*logs)[i]) <= LARGEST_LOG))
            return fail(FAULT_INPUT, "%s: %s holds values that are no log-probabilities", archive->path, wanted.name);
    return OK;
}

static Status load(const Archive *archive, BayesModel *model) {
    TRY(status_prefix(load_settings(archive->settings, model), "%s", archive->path));
    TRY(load_logs(archive, priors_tensor(model), &model->log_priors));
    return load_logs(archive, weights_tensor(model), &model->weights);
}

Status bayes_model_load(const char *path, BayesModel *model) {
    Archive archive;
    Status status = archive_open(path, MODEL_KIND, &archive);
    if (!status)
        status = load(&archive, model);
    archive_close(&archive);
    return status;
}

void bayes_model_free(BayesModel *model) {
    line_list_free(&model->labels);
    free(model->log_priors);
    free(model->weights);
    *model = (BayesModel){0};
}
