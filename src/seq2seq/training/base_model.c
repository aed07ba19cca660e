#include "seq2seq/training/base_model.h"

#include <math.h>

Status base_model_open(const char *path, bool fine_tune, BaseModel *base) {
    TRY(model_archive_open(path, &base->archive));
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
    if (base->origin && letter_ngrams_are_in(&base->archive))
        default_choice(&recipe->letter_ngrams, NO_OR_YES[true]);
    return base->origin ? recipe_follow_model(recipe, base->archive.settings) : OK;
}

Status base_model_constrain(const BaseModel *base, Recipe *recipe) {
    return status_prefix(constrain(base, recipe), "cannot %s %s", base->origin ? "fine-tune" : "use the vocabulary of",
                         base->archive.path);
}

Status origin_widen_profile(const json_t *origin, TextProfile *profile) {
    TextProfile before = {0};
    TRY(status_prefix(profile_from_settings(json_object_get(origin, "settings"), &before), "the model to fine-tune"));
    profile->longest_source = max_int(profile->longest_source, before.longest_source);
    profile->length_ratio = fmax(profile->length_ratio, before.length_ratio);
    profile->tagged |= before.tagged;
    return OK;
}
