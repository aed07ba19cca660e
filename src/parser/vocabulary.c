#include "parser/vocabulary.h"

enum { MOST_VALUES = 100000, MOST_ACTIONS = 4096 };

// No column can hold a tab.
static const char *const RESERVED[] = {
    [FEATURE_PAD] = "\tpad", [FEATURE_UNKNOWN] = "\tunknown", [FEATURE_ROOT] = "\troot"};
static const char *const MOVE_NAMES[] = {[MOVE_SHIFT] = "shift",   [MOVE_LEFT] = "left ", [MOVE_RIGHT] = "right ",
                                         [MOVE_REDUCE] = "reduce", [MOVE_ROOT] = "root ", [MOVE_NONE] = "none"};
static const char *const TENSOR_NAMES[FEATURES] = {
    "tokenizer.prefix1", "tokenizer.prefix3", "tokenizer.prefix5", "tokenizer.suffix1", "tokenizer.suffix2",
    "tokenizer.suffix3", "tokenizer.suffix4", "tokenizer.word",    "tokenizer.shape",   "tokenizer.tag"};
static const char CHARACTERS_TENSOR[] = "tokenizer.characters", ACTIONS_TENSOR[] = "tokenizer.actions";

static Status count_word(const WordFeatures *word, ParserVocabulary *seen) {
    for (int feature = seen->inputs.first; feature < seen->inputs.end; feature++)
        TRY(string_table_count(&seen->features[feature], word->texts[feature].text, word->texts[feature].size, 1));
    for (int i = 0; seen->inputs.characters && i < word->character_count; i++)
        TRY(string_table_count(&seen->characters, word->characters[i].text, word->characters[i].size, 1));
    return OK;
}

static Status count_words(const Treebank *treebank, WordFeatures *features, ParserVocabulary *seen) {
    for (size_t i = 0; i < treebank->count; i++)
        for (int word = 0; word < treebank->sentences[i].length; word++) {
            TRY(features_of_word(&treebank->sentences[i], word, features));
            TRY(count_word(features, seen));
        }
    return OK;
}

static Status keep_frequent(const StringTable *seen, StringTable *kept) {
    for (size_t i = 0; i < COUNT_OF(RESERVED); i++)
        TRY(string_table_count(kept, RESERVED[i], strlen(RESERVED[i]), 0));
    size_t *order;
    TRY(string_table_rank(seen, &order));
    Status status = OK;
    for (size_t i = 0; !status && i < seen->strings.count && i < MOST_VALUES && seen->values[order[i]] > 1; i++)
        status = string_table_count(kept, line_list_at(&seen->strings, order[i]),
                                    line_list_size_at(&seen->strings, order[i]), seen->values[order[i]]);
    free(order);
    return status;
}

Status parser_vocabulary_learn(ParserVocabulary *vocabulary, const Treebank *treebank, ParserInputs inputs) {
    vocabulary->inputs = inputs;
    ParserVocabulary seen = {.inputs = inputs};
    WordFeatures features = {0};
    Status status = count_words(treebank, &features, &seen);
    features_free(&features);
    for (int feature = inputs.first; !status && feature < inputs.end; feature++)
        status = keep_frequent(&seen.features[feature], &vocabulary->features[feature]);
    if (!status && inputs.characters)
        status = keep_frequent(&seen.characters, &vocabulary->characters);
    parser_vocabulary_free(&seen);
    int32_t none;
    return status ? status : parser_action_number(vocabulary, MOVE_NONE, (ConlluField){"", 0}, true, &none);
}

Status parser_action_number(ParserVocabulary *vocabulary, Move move, ConlluField label, bool learn, int32_t *action) {
    TextBuffer name = {0};
    size_t index = ACTION_NONE;
    Status status = text_buffer_add(&name, MOVE_NAMES[move], strlen(MOVE_NAMES[move]));
    if (!status)
        status = text_buffer_add(&name, label.text, label.size);
    if (!status && learn)
        status = string_table_intern(&vocabulary->actions, name.text, name.size, &index);
    else if (!status && !string_table_find(&vocabulary->actions, name.text, name.size, &index))
        index = ACTION_NONE;
    free(name.text);
    *action = (int32_t)index;
    if (!status && index == MOST_ACTIONS)
        return fail(FAULT_INPUT, "DEPREL, the eighth column, gives more than the limit of %d labelled actions",
                    MOST_ACTIONS);
    return status;
}

Move parser_action_move(const ParserVocabulary *vocabulary, int action) {
    const char *name = line_list_at(&vocabulary->actions.strings, (size_t)action);
    int move = 0;
    while (move < MOVE_NONE && strncmp(name, MOVE_NAMES[move], strlen(MOVE_NAMES[move])) != 0)
        move++;
    return (Move)move;
}

const char *parser_action_label(const ParserVocabulary *vocabulary, int action) {
    return line_list_at(&vocabulary->actions.strings, (size_t)action) +
           strlen(MOVE_NAMES[parser_action_move(vocabulary, action)]);
}

// A bit for each.
static int missing_moves(const ParserVocabulary *vocabulary, TransitionSystem system) {
    int missing = (1 << MOVE_KINDS) - 1 - (system == SYSTEM_EAGER ? 0 : 1 << MOVE_REDUCE);
    for (int action = 0; action < (int)vocabulary->actions.strings.count; action++)
        missing &= ~(1 << parser_action_move(vocabulary, action));
    return missing;
}

Status parser_actions_complete(ParserVocabulary *vocabulary, TransitionSystem system) {
    int missing = missing_moves(vocabulary, system);
    for (int move = 0; move < MOVE_KINDS; move++) {
        const char *label = move == MOVE_SHIFT || move == MOVE_REDUCE ? "" : "dep";
        int32_t action;
        if (missing >> move & 1)
            TRY(parser_action_number(vocabulary, (Move)move, (ConlluField){label, strlen(label)}, true, &action));
    }
    return OK;
}

static StoredTensor stored_strings(const char *name, const StringTable *table) {
    return (StoredTensor){name, STORED_U8, 1, {table->strings.text_size}, table->strings.text};
}

Attachments parser_vocabulary_attach(const ParserVocabulary *vocabulary, StoredTensor tensors[PARSER_ATTACHMENTS]) {
    size_t count = 0;
    for (int feature = vocabulary->inputs.first; feature < vocabulary->inputs.end; feature++)
        tensors[count++] = stored_strings(TENSOR_NAMES[feature], &vocabulary->features[feature]);
    if (vocabulary->inputs.characters)
        tensors[count++] = stored_strings(CHARACTERS_TENSOR, &vocabulary->characters);
    tensors[count++] = stored_strings(ACTIONS_TENSOR, &vocabulary->actions);
    return (Attachments){tensors, count};
}

static Status load_strings(const Archive *archive, const char *name, StringTable *table) {
    const StoredTensor *tensor = safetensors_find(archive->file, name);
    size_t size = tensor && tensor->type == STORED_U8 ? stored_count(tensor) : 0;
    const char *text = size ? tensor->data : NULL;
    if (text && text[size - 1] == '\0')
        for (size_t at = 0; at < size; at += strlen(text + at) + 1)
            TRY(string_table_count(table, text + at, strlen(text + at), 0));
    if (table->strings.count < COUNT_OF(RESERVED))
        return fail(FAULT_INPUT, "%s has no list of strings named %s", archive->path, name);
    return OK;
}

Status parser_vocabulary_load(ParserVocabulary *vocabulary, const Archive *archive, ParserInputs inputs,
                              TransitionSystem system) {
    vocabulary->inputs = inputs;
    for (int feature = inputs.first; feature < inputs.end; feature++)
        TRY(load_strings(archive, TENSOR_NAMES[feature], &vocabulary->features[feature]));
    if (inputs.characters)
        TRY(load_strings(archive, CHARACTERS_TENSOR, &vocabulary->characters));
    TRY(load_strings(archive, ACTIONS_TENSOR, &vocabulary->actions));
    if (missing_moves(vocabulary, system))
        return fail(FAULT_INPUT, "%s lacks an action for a move of its transition system", archive->path);
    return OK;
}

void parser_vocabulary_free(ParserVocabulary *vocabulary) {
    for (int feature = 0; feature < FEATURES; feature++)
        string_table_free(&vocabulary->features[feature]);
    string_table_free(&vocabulary->characters);
    string_table_free(&vocabulary->actions);
}
