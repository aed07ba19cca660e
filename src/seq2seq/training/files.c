#include "seq2seq/training/files.h"

#include "base/memory.h"
#include "train/table_options.h"

#include <string.h>
#include <sys/stat.h>

typedef enum { GROUP_CORPUS, GROUP_VALIDATION, GROUP_READING, GROUP_ORIGIN } Group;

typedef struct {
    const char *name;
    size_t offset;
    Group group;
} Key;

#define FIELD(field) offsetof(TrainingFiles, field)
static const Key KEYS[] = {
    {"src", FIELD(src), GROUP_CORPUS},
    {"tgt", FIELD(tgt), GROUP_CORPUS},
    {"pairs", FIELD(pairs), GROUP_CORPUS},
    {"valid-src", FIELD(valid_src), GROUP_VALIDATION},
    {"valid-tgt", FIELD(valid_tgt), GROUP_VALIDATION},
    {"valid-pairs", FIELD(valid_pairs), GROUP_VALIDATION},
    {"encoding", FIELD(encoding), GROUP_READING},
    {"columns", FIELD(columns), GROUP_READING},
    {"separator", FIELD(separator), GROUP_READING},
    {"header", FIELD(header), GROUP_READING},
    {"quotes", FIELD(quotes), GROUP_READING},
    {"spm", FIELD(spm), GROUP_ORIGIN},
    {"vocab-from", FIELD(vocab_from), GROUP_ORIGIN},
    {"init", FIELD(init), GROUP_ORIGIN},
    {0},
};

static const char *value_of(const TrainingFiles *files, const Key *key) {
    return *(const char *const *)((const char *)files + key->offset);
}

static int count_given(const TrainingFiles *files, Group group) {
    int count = 0;
    for (const Key *key = KEYS; key->name; key++)
        count += key->group == group && value_of(files, key);
    return count;
}

bool training_files_has_key(const char *name) {
    for (const Key *key = KEYS; key->name; key++)
        if (strcmp(key->name, name) == 0)
            return true;
    return false;
}

static Status inherit(TrainingFiles *files, Group group, const json_t *config) {
    for (const Key *key = KEYS; key->name; key++) {
        const json_t *value = json_object_get(config, key->name);
        if (key->group != group || !value || value_of(files, key))
            continue;
        if (!json_string_length(value))
            return fail(FAULT_INPUT, "the setting '%s' must be text in quotes, and not empty", key->name);
        *(const char **)((char *)files + key->offset) = json_string_value(value);
    }
    return OK;
}

Status training_files_inherit_corpus(TrainingFiles *files, const json_t *config, bool same_run) {
    bool names_corpus = json_object_get(config, "src") || json_object_get(config, "pairs");
    if (!same_run && names_corpus && count_given(files, GROUP_CORPUS))
        return OK; // the config's other keys describe a corpus that is not in use
    if (!count_given(files, GROUP_CORPUS))
        TRY(inherit(files, GROUP_CORPUS, config));
    if (!count_given(files, GROUP_VALIDATION))
        TRY(inherit(files, GROUP_VALIDATION, config));
    return inherit(files, GROUP_READING, config);
}

Status training_files_inherit_origin(TrainingFiles *files, const json_t *config) {
    return count_given(files, GROUP_ORIGIN) ? OK : inherit(files, GROUP_ORIGIN, config);
}

// NULL if the value is not UTF-8, or is a file of text that cannot be read again.
static json_t *stored_value(const Key *key, const char *value) {
    struct stat info;
    bool is_text = key->group == GROUP_CORPUS || key->group == GROUP_VALIDATION;
    if (is_text && (strcmp(value, "-") == 0 || stat(value, &info) != 0 || !S_ISREG(info.st_mode)))
        return NULL;
    char *absolute = key->group == GROUP_READING ? NULL : realpath(value, NULL);
    json_t *stored = json_string(absolute ? absolute : value);
    free(absolute);
    return stored;
}

Status training_files_store(const TrainingFiles *files, json_t *config) {
    bool whole_corpus = true;
    for (const Key *key = KEYS; key->name; key++) {
        if (!value_of(files, key))
            continue;
        json_t *value = stored_value(key, value_of(files, key));
        if (value && json_object_set_new(config, key->name, value) != 0)
            return fail_memory();
        whole_corpus &= value || key->group == GROUP_ORIGIN;
    }
    for (const Key *key = KEYS; key->name && !whole_corpus; key++)
        if (key->group != GROUP_ORIGIN)
            json_object_del(config, key->name);
    return OK;
}

Status training_files_parse(const TrainingFiles *files, PairFiles *training, PairFiles *validation) {
    if (!files->src != !files->tgt || !files->src == !files->pairs)
        return fail(FAULT_INPUT, "give the corpus either as --src and --tgt, or as --pairs");
    if (!files->valid_src != !files->valid_tgt || (files->valid_src && files->valid_pairs))
        return fail(FAULT_INPUT, "give the validation set either as --valid-src and --valid-tgt, or as --valid-pairs");
    if (count_given(files, GROUP_ORIGIN) > 1)
        return fail(FAULT_INPUT, "--init, --vocab-from and --spm each bring a vocabulary: give only one");
    TableOptions layout;
    TRY(table_options_parse(files->columns, files->separator, files->header, files->quotes, &layout));
    TextOptions text = {.encoding = files->encoding};
    *training = (PairFiles){files->src, files->tgt, files->pairs, text, layout};
    *validation = (PairFiles){files->valid_src, files->valid_tgt, files->valid_pairs, text, layout};
    return OK;
}
