#include "seq2seq/training/files.h"

#include "base/memory.h"
#include "train/table_options.h"

#include <string.h>
#include <sys/stat.h>

#define ROW(...) PUBLIC_SETTING_ROW(TrainingFiles, __VA_ARGS__)
const Setting TRAINING_FILE_SETTINGS[] = {TRAINING_FILE_ROWS(ROW) SETTINGS_END};

static const char *value_of(const TrainingFiles *files, const Setting *key) {
    return *(const char *const *)((const char *)files + key->offset);
}

static int count_given(const TrainingFiles *files, int group) {
    int count = 0;
    for (const Setting *key = TRAINING_FILE_SETTINGS; key->name; key++)
        count += key->group == group && value_of(files, key);
    return count;
}

static Status inherit(TrainingFiles *files, int group, const json_t *config) {
    for (const Setting *key = TRAINING_FILE_SETTINGS; key->name; key++)
        if (key->group == group)
            TRY(setting_inherit(key, files, config));
    return OK;
}

Status training_files_inherit_corpus(TrainingFiles *files, const json_t *config, bool same_run) {
    bool names_corpus = json_object_get(config, "src") || json_object_get(config, "pairs");
    if (!same_run && names_corpus && count_given(files, FILES_CORPUS))
        return OK; // the config's other keys describe a corpus that is not in use
    if (!count_given(files, FILES_CORPUS))
        TRY(inherit(files, FILES_CORPUS, config));
    if (!count_given(files, FILES_VALIDATION))
        TRY(inherit(files, FILES_VALIDATION, config));
    return inherit(files, FILES_READING, config);
}

Status training_files_inherit_origin(TrainingFiles *files, const json_t *config) {
    return count_given(files, FILES_ORIGIN) ? OK : inherit(files, FILES_ORIGIN, config);
}

// NULL if the value is not UTF-8, or is a file of text that cannot be read again.
static json_t *stored_value(const Setting *key, const char *value) {
    struct stat info;
    bool is_text = key->group == FILES_CORPUS || key->group == FILES_VALIDATION;
    if (is_text && (strcmp(value, "-") == 0 || stat(value, &info) != 0 || !S_ISREG(info.st_mode)))
        return NULL;
    char *absolute = key->group == FILES_READING ? NULL : realpath(value, NULL);
    json_t *stored = json_string(absolute ? absolute : value);
    free(absolute);
    return stored;
}

Status training_files_store(const TrainingFiles *files, json_t *config) {
    bool whole_corpus = true;
    for (const Setting *key = TRAINING_FILE_SETTINGS; key->name; key++) {
        if (!value_of(files, key))
            continue;
        json_t *value = stored_value(key, value_of(files, key));
        if (value && json_object_set_new(config, key->name, value) != 0)
            return fail_memory();
        whole_corpus &= value || key->group == FILES_ORIGIN;
    }
    for (const Setting *key = TRAINING_FILE_SETTINGS; key->name && !whole_corpus; key++)
        if (key->group != FILES_ORIGIN)
            json_object_del(config, key->name);
    return OK;
}

Status training_files_parse(const TrainingFiles *files, PairFiles *training, PairFiles *validation) {
    if (!files->src != !files->tgt || !files->src == !files->pairs)
        return fail(FAULT_INPUT, "give the corpus either as --src and --tgt, or as --pairs");
    if (!files->valid_src != !files->valid_tgt || (files->valid_src && files->valid_pairs))
        return fail(FAULT_INPUT, "give the validation set either as --valid-src and --valid-tgt, or as --valid-pairs");
    if (count_given(files, FILES_ORIGIN) > 1)
        return fail(FAULT_INPUT, "--init, --vocab-from and --spm each bring a vocabulary: give only one");
    TableOptions layout;
    TRY(table_options_parse(files->columns, files->separator, files->header, files->quotes, &layout));
    TextOptions text = {.encoding = files->encoding};
    *training = (PairFiles){files->src, files->tgt, files->pairs, text, layout};
    *validation = (PairFiles){files->valid_src, files->valid_tgt, files->valid_pairs, text, layout};
    return OK;
}
