#include "seq2seq/base_model.h"

#include <math.h>

Status base_model_open(const char *path, bool fine_tune, BaseModel *base) {
    TRY(archive_open(path, "seq2seq model", &base->archive));
    TRY(tokenizer_from_archive(&base->archive, &base->tokenizer));
    if (!fine_tune)
        return OK;
    base->origin = json_pack("{s:s, s:O}", "checksum", safetensors_metadata(base->archive.file, "checksum"), "settings",
                             base->archive.settings);
    return base->origin ? OK : fail_memory();
}

void base_model_close(BaseModel *base) {
    archive_close(&base->archive);
    tokenizer_free(base->tokenizer);
    json_decref(base->origin);
    *base = (BaseModel){0};
}

static Status constrain(const BaseModel *base, Recipe *recipe) {
    json_t *fixed =
        json_pack("{s:s, s:s, s:O?}", "src-tokens", TOKEN_KIND_NAMES[tokenizer_kind(base->tokenizer, SIDE_SOURCE)],
                  "tgt-tokens", TOKEN_KIND_NAMES[tokenizer_kind(base->tokenizer, SIDE_TARGET)], "normalize",
                  json_object_get(base->archive.settings, "normalize"));
    Status status = fixed ? recipe_require(recipe, fixed) : fail_memory();
    json_decref(fixed);
    TRY(status);
    default_int(&recipe->vocab, tokenizer_size(base->tokenizer));
    return base->origin ? recipe_require(recipe, base->archive.settings) : OK;
}

Status base_model_constrain(const BaseModel *base, Recipe *recipe) {
    return status_prefix(constrain(base, recipe), "cannot %s %s", base->origin ? "fine-tune" : "use the vocabulary of",
                         base->archive.path);
}

Status base_model_load_weights(const BaseModel *base, Parameters *parameters) {
    TRY(archive_load(&base->archive, parameters, (WeightArray){"", parameters->master}));
    parameters_refresh(parameters);
    return ops_status(parameters->pool.ops);
}

Status origin_widen_profile(const json_t *origin, TextProfile *profile) {
    json_int_t longest = 0;
    double ratio = 0;
    int tagged = 0;
    if (json_unpack(json_object_get(origin, "settings"), "{s:I, s:F, s:b}", "longest-source", &longest, "length-ratio",
                    &ratio, "tagged", &tagged) != 0 ||
        longest > SENTENCE_LIMIT || ratio > SENTENCE_LIMIT)
        return fail(FAULT_INPUT, "the settings of the model to fine-tune cannot be read");
    if (longest > profile->longest_source)
        profile->longest_source = (int)longest;
    profile->length_ratio = fmax(profile->length_ratio, ratio);
    profile->tagged |= tagged != 0;
    return OK;
}
