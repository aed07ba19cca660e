#include "train/parallel/agreement.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdio.h>
#include <string.h>

Status agree_on_json(Ranks *ranks, json_t **value) {
    if (!ranks)
        return OK;
    bool sends = ranks_leads(ranks) && *value;
    char *text = sends ? json_dumps(*value, 0) : NULL;
    size_t size = text ? strlen(text) : 0;
    Status status = sends && !text ? fail_memory() : ranks_broadcast_new(ranks, &text, &size);
    if (!status && !ranks_leads(ranks)) {
        json_decref(*value);
        *value = size ? json_loadb(text, size, 0, NULL) : NULL;
        status = size && !*value ? fail_memory() : OK;
    }
    free(text);
    return status;
}

static int hash_piece(const char *piece, size_t size, void *hash) {
    *(uint64_t *)hash = hash_bytes(*(uint64_t *)hash, piece, size);
    return 0;
}

// A default may come from a logarithm, whose last digits differ among hosts.
static uint64_t hash_json(const json_t *value) {
    uint64_t hash = 0;
    json_dump_callback(value, hash_piece, &hash, JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_REAL_PRECISION(9));
    return hash;
}

static Status compare_settings(Ranks *ranks, const json_t *own, json_t *leading) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(leading, key, value) {
        char flag[64];
        (void)snprintf(flag, sizeof flag, "--%s", key);
        TRY(ranks_require_same(ranks, hash_json(json_object_get(own, key)), flag));
    }
    return ranks_require_same(ranks, hash_json(own), "its settings: it has one that rank 0 lacks");
}

static uint64_t hash_attachments(Attachments attachments) {
    uint64_t hash = 0;
    for (const StoredTensor *tensor = attachments.tensors; attachments.count--; tensor++)
        hash = hash_bytes(hash, tensor->data, stored_count(tensor) * (tensor->type == STORED_U8 ? 1 : 4));
    return hash;
}

// Hosts may round the same random numbers differently.
static Status take_leading_weights(Ranks *ranks, Parameters *parameters) {
    float *values = NULL;
    TRY(ALLOCATE(values, parameters->size));
    Status status = ranks_leads(ranks) ? ops_download(parameters->pool.ops, parameters->master, values) : OK;
    if (!status)
        status = ranks_broadcast(ranks, 0, values, parameters->size * sizeof *values);
    if (!status)
        parameters_upload(parameters, values);
    free(values);
    return status;
}

Status agree_on_task(Ranks *ranks, const Task *task) {
    if (!ranks)
        return OK;
    TRY(ranks_require_same(ranks, task->data_hash, "its training or validation data"));
    json_t *leading = json_incref(task->settings);
    Status status = agree_on_json(ranks, &leading);
    if (!status)
        status = compare_settings(ranks, task->settings, leading);
    json_decref(leading);
    TRY(status);
    TRY(ranks_require_same(ranks, hash_json(task->origin), "the model that it starts from"));
    TRY(ranks_require_same(ranks, hash_combine(hash_attachments(task->attachments), task->parameters->size),
                           "its vocabulary"));
    return take_leading_weights(ranks, task->parameters);
}
