#include "cli/commands/results.h"

#include <stdlib.h>

enum { LINK_BYTES = 34 }; // the most in " 12-34"

static json_t *ids_json(const int32_t *ids, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        if (json_array_append_new(array, json_integer(ids[i])) != 0) {
            json_decref(array);
            return NULL;
        }
    return array;
}

json_t *score_json(const clseq_result *result) {
    return json_pack("{s:f, s:o, s:o}", "logprob", result->logprob, "source_ids",
                     ids_json(result->source_ids, result->source_length), "target_ids",
                     ids_json(result->target_ids, result->target_length));
}

json_t *translation_json(const clseq_result *result, bool aligned) {
    char *alignment = aligned ? alignment_text(result) : NULL;
    if (aligned && !alignment)
        return NULL;
    json_t *object = json_pack("{s:s, s:f, s:f, s:b, s:s*, s:o, s:o}", "text", result->text, "logprob", result->logprob,
                               "score", result->score, "cut_short", result->cut_short, "alignment", alignment,
                               "source_ids", ids_json(result->source_ids, result->source_length), "target_ids",
                               ids_json(result->target_ids, result->target_length));
    free(alignment);
    return object;
}

char *alignment_text(const clseq_result *result) {
    char *text = calloc(result->alignment_length + 1, LINK_BYTES), *end = text;
    for (size_t word = 0; text && word < result->alignment_length; word++)
        if (result->alignment[word] >= 0)
            end += snprintf(end, LINK_BYTES, "%s%d-%zu", end == text ? "" : " ", result->alignment[word], word);
    return text;
}
