#include "seq2seq/model.h"

#include <string.h>

#define MODEL_KIND "seq2seq model"

#define ROW(...) PUBLIC_SETTING_ROW(ModelOptions, __VA_ARGS__)
const Setting MODEL_SETTINGS[] = {MODEL_ROWS(ROW) SETTINGS_END};

static const Setting PROFILE_SETTINGS[] = {
    {"longest-source", offsetof(TextProfile, longest_source), 1, SENTENCE_LIMIT, .kind = SETTING_INT},
    {"length-ratio", offsetof(TextProfile, length_ratio), 0, SENTENCE_LIMIT, .kind = SETTING_REAL},
    {"tagged", offsetof(TextProfile, tagged), .kind = SETTING_FLAG},
    {0},
};

static const Setting NGRAM_SETTINGS[] = {
    {"ngram-weight", offsetof(Model, ngram_weight), 0, 100, .kind = SETTING_REAL, .before = "0", .format = 2},
    {0},
};

Status model_options_check(const ModelOptions *options) {
    TRY(network_options_check(&options->network));
    return settings_check(MODEL_SETTINGS, options);
}

Status model_create_network(Model *model, Ops *ops, bool trainable) {
    Architecture architecture = network_architecture(&model->options.network, tokenizer_size(model->tokenizer));
    return network_create(ops, &architecture, trainable, &model->network);
}

void model_release(Model *model) {
    network_free(model->network);
    lexicon_free(&model->lexicon);
    habits_free(&model->habits);
    letter_ngrams_free(&model->ngrams);
    if (model->tokenizer)
        tokenizer_free(model->tokenizer);
    *model = (Model){0};
}

Attachments model_attach(const Model *model, StoredTensor tensors[MODEL_ATTACHMENTS]) {
    Bytes blobs[TOKENIZER_BLOBS];
    tokenizer_save(model->tokenizer, blobs);
    for (int i = 0; i < TOKENIZER_BLOBS; i++)
        tensors[i] = (StoredTensor){TOKENIZER_BLOB_NAMES[i], STORED_U8, 1, {blobs[i].size}, blobs[i].bytes};
    size_t count = TOKENIZER_BLOBS + lexicon_attach(&model->lexicon, tensors + TOKENIZER_BLOBS);
    count += habits_attach(&model->habits, tensors + count);
    return (Attachments){tensors, count + letter_ngrams_attach(&model->ngrams, tensors + count)};
}

Status tokenizer_from_archive(const Archive *archive, Tokenizer **tokenizer) {
    Bytes blobs[TOKENIZER_BLOBS];
    for (int i = 0; i < TOKENIZER_BLOBS; i++) {
        const StoredTensor *tensor = safetensors_find(archive->file, TOKENIZER_BLOB_NAMES[i]);
        if (!tensor || tensor->type != STORED_U8)
            return fail(FAULT_INPUT, "%s has no U8 tensor named %s", archive->path, TOKENIZER_BLOB_NAMES[i]);
        blobs[i] = (Bytes){tensor->data, stored_count(tensor)};
    }
    return status_prefix(tokenizer_load(blobs, tokenizer), "%s", archive->path);
}

static Status store_settings(const Model *model, json_t *object) {
    TRY(settings_store(NETWORK_SETTINGS, &model->options.network, object));
    TRY(settings_store(MODEL_SETTINGS, &model->options, object));
    TRY(model->ngram_weight > 0 ? settings_store(NGRAM_SETTINGS, model, object) : OK);
    return settings_store(PROFILE_SETTINGS, &model->profile, object);
}

Status model_save(const Model *model, const char *path) {
    const Parameters *parameters = &model->network->parameters;
    StoredTensor attached[MODEL_ATTACHMENTS];
    Model saved = *model;
    if (model->ngram_weight == 0)
        saved.ngrams = (LetterNgrams){0};
    Attachments attachments = model_attach(&saved, attached);
    json_t *settings = json_object();
    Status status = store_settings(model, settings);
    int version = settings_format(NETWORK_SETTINGS, settings, settings_format(MODEL_SETTINGS, settings, 0));
    version = settings_format(NGRAM_SETTINGS, settings, version);
    if (!status)
        status = archive_write_model(path, MODEL_KIND, version, settings, attachments, parameters);
    json_decref(settings);
    return status;
}

static Status load_settings(const json_t *settings, Model *model) {
    TRY(settings_load(NETWORK_SETTINGS, &model->options.network, settings));
    TRY(settings_load(MODEL_SETTINGS, &model->options, settings));
    TRY(ngram_weight_from_settings(settings, model));
    TRY(profile_from_settings(settings, &model->profile));
    return model_options_check(&model->options);
}

Status model_archive_open(const char *path, Archive *archive) {
    return archive_open(path, MODEL_KIND, archive);
}

Status profile_from_settings(const json_t *settings, TextProfile *profile) {
    return settings_load(PROFILE_SETTINGS, profile, settings);
}

Status ngram_weight_from_settings(const json_t *settings, Model *model) {
    return settings_load(NGRAM_SETTINGS, model, settings);
}

// Reads all but the weights and the n-grams.
static Status open_model(const char *path, Archive *archive, Model *model) {
    *model = (Model){0};
    TRY(model_archive_open(path, archive));
    TRY(status_prefix(load_settings(archive->settings, model), "%s", archive->path));
    TRY(lexicon_from_archive(archive, &model->lexicon));
    TRY(habits_from_archive(archive, &model->habits));
    return tokenizer_from_archive(archive, &model->tokenizer);
}

static Status load_network(const Archive *archive, Ops *ops, bool trainable, Model *model) {
    TRY(model_create_network(model, ops, trainable));
    return archive_load_weights(archive, &model->network->parameters);
}

Status model_load(Ops *ops, const char *path, bool trainable, Model *model) {
    Archive archive;
    Status status = open_model(path, &archive, model);
    if (!status && model->ngram_weight > 0)
        status = letter_ngrams_from_archive(&archive, tokenizer_size(model->tokenizer), &model->ngrams);
    if (!status)
        status = load_network(&archive, ops, trainable, model);
    archive_close(&archive);
    if (status)
        model_release(model);
    return status;
}

static Status describe(const Archive *archive, const Model *model, json_t **description) {
    TRY(archive_describe(archive, description));
    json_t *tokens = json_pack("{s:i, s:s, s:s}", "vocab", tokenizer_size(model->tokenizer), "src-tokens",
                               TOKEN_KIND_NAMES[tokenizer_kind(model->tokenizer, SIDE_SOURCE)], "tgt-tokens",
                               TOKEN_KIND_NAMES[tokenizer_kind(model->tokenizer, SIDE_TARGET)]);
    Status status = json_object_update_new(*description, tokens) == 0
                        ? network_settings_spell_sizes(*description, true, true)
                        : fail_memory();
    if (status)
        json_decref(*description);
    return status;
}

Status model_describe(const char *path, json_t **description) {
    Archive archive;
    Model model;
    Status status = open_model(path, &archive, &model);
    if (!status)
        status = describe(&archive, &model, description);
    archive_close(&archive);
    model_release(&model);
    return status;
}
