#include "seq2seq/text/habits.h"

#include "base/memory.h"

#include <string.h>

#define RULES_NAME "tokenizer.text_habits"
#define WORDS_NAME "tokenizer.word_traits"
#define TASK_NAME "tokenizer.task_habits"
#define TOKENS_NAME "tokenizer.source_tokens"
#define TAGS_NAME "tokenizer.tag_order"

static int compare_to_hash(const void *hash, const void *word) {
    uint32_t a = *(const uint32_t *)hash, b = ((const WordTraits *)word)->hash;
    return (a > b) - (a < b);
}

unsigned habits_traits(const Habits *habits, const char *word, size_t size) {
    return habits->word_count ? habits_traits_by_hash(habits, word_hash(word, size)) : 0;
}

unsigned habits_traits_by_hash(const Habits *habits, uint32_t hash) {
    if (!habits->word_count)
        return 0;
    const WordTraits *found = bsearch(&hash, habits->words, habits->word_count, sizeof *found, compare_to_hash);
    return found ? found->traits : 0;
}

void habits_free(Habits *habits) {
    free(habits->words);
    free(habits->source_tokens);
    free(habits->tag_pairs);
    *habits = (Habits){0};
}

size_t habits_attach(const Habits *habits, StoredTensor tensors[HABIT_TENSORS]) {
    tensors[0] = (StoredTensor){RULES_NAME, STORED_U8, 1, {sizeof habits->rules}, &habits->rules};
    tensors[1] = (StoredTensor){WORDS_NAME, STORED_U8, 1, {habits->word_count * sizeof *habits->words}, habits->words};
    size_t count = habits->words ? 2 : 0;
    if (habits->has_task)
        tensors[count++] = (StoredTensor){TASK_NAME, STORED_U8, 1, {sizeof habits->task}, &habits->task};
    if (habits->source_tokens)
        tensors[count++] = (StoredTensor){TOKENS_NAME, STORED_U8, 1, {habits->token_count}, habits->source_tokens};
    if (habits->tag_pair_count)
        tensors[count++] =
            (StoredTensor){TAGS_NAME, STORED_U8, 1, {habits->tag_pair_count * sizeof(TagPair)}, habits->tag_pairs};
    return count;
}

static Status tag_pairs_from_archive(const Archive *archive, Habits *habits) {
    const StoredTensor *pairs = safetensors_find(archive->file, TAGS_NAME);
    if (!pairs)
        return OK;
    if (pairs->type != STORED_U8 || stored_count(pairs) % sizeof(TagPair))
        return fail(FAULT_INPUT, "%s: " TAGS_NAME " is damaged", archive->path);
    TRY(ALLOCATE(habits->tag_pairs, stored_count(pairs) / sizeof(TagPair)));
    habits->tag_pair_count = stored_count(pairs) / sizeof(TagPair);
    memcpy(habits->tag_pairs, pairs->data, stored_count(pairs));
    return OK;
}

static Status task_from_archive(const Archive *archive, Habits *habits) {
    const StoredTensor *task = safetensors_find(archive->file, TASK_NAME);
    const StoredTensor *tokens = safetensors_find(archive->file, TOKENS_NAME);
    if ((task && (task->type != STORED_U8 || stored_count(task) != sizeof habits->task)) ||
        (tokens && tokens->type != STORED_U8))
        return fail(FAULT_INPUT, "%s: " TASK_NAME " or " TOKENS_NAME " is damaged", archive->path);
    habits->has_task = task != NULL;
    if (task)
        memcpy(&habits->task, task->data, sizeof habits->task);
    if (!tokens)
        return OK;
    habits->token_count = stored_count(tokens);
    TRY(ALLOCATE(habits->source_tokens, habits->token_count));
    memcpy(habits->source_tokens, tokens->data, habits->token_count);
    return OK;
}

Status habits_from_archive(const Archive *archive, Habits *habits) {
    const StoredTensor *rules = safetensors_find(archive->file, RULES_NAME);
    const StoredTensor *words = safetensors_find(archive->file, WORDS_NAME);
    if (!rules && !words)
        return OK;
    if (!rules || !words || rules->type != STORED_U8 || words->type != STORED_U8 ||
        stored_count(rules) != sizeof habits->rules || stored_count(words) % sizeof *habits->words)
        return fail(FAULT_INPUT, "%s: " RULES_NAME " or " WORDS_NAME " is damaged", archive->path);
    habits->word_count = stored_count(words) / sizeof *habits->words;
    TRY(ALLOCATE(habits->words, habits->word_count));
    memcpy(habits->words, words->data, stored_count(words));
    memcpy(&habits->rules, rules->data, sizeof habits->rules);
    for (int i = 0; i < STAND_INS; i++)
        habits->rules.placeholders[i][STAND_IN_BYTES - 1] = '\0';
    for (Noun *noun = habits->rules.nouns; noun < habits->rules.nouns + NOUNS; noun++)
        noun->source[NOUN_BYTES - 1] = noun->target[NOUN_BYTES - 1] = '\0';
    TRY(tag_pairs_from_archive(archive, habits));
    return task_from_archive(archive, habits);
}
