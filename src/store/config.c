#include "store/config.h"

#include "base/file.h"
#include "io/text/lines.h"
#include "io/text/text_buffer.h"

static Status read_text(LineReader *reader, TextBuffer *text) {
    for (;;) {
        Line line;
        TRY(lines_next(reader, &line));
        if (!line.text)
            return OK;
        TRY(text_buffer_add(text, "\n", line.number > 1));
        TRY(text_buffer_add(text, line.text, line.size));
        if (text->size > CONFIG_LIMIT)
            return fail(FAULT_INPUT, "%s is over the limit of 1 MiB for a file of settings", lines_name(reader));
    }
}

static Status parse(const TextBuffer *text, const char *name, json_t **config) {
    json_error_t error;
    *config = json_loadb(text->size ? text->text : "", text->size, JSON_REJECT_DUPLICATES, &error);
    if (json_is_object(*config))
        return OK;
    if (!*config)
        return fail(FAULT_INPUT, "%s, line %d: not valid JSON: %.*s", name, error.line, (int)strcspn(error.text, "\n"),
                    error.text);
    json_decref(*config);
    *config = NULL;
    return fail(FAULT_INPUT, "%s must hold one JSON object, such as {\"width\": 256}", name);
}

Status config_read(const char *path, json_t **config) {
    *config = NULL;
    char *file = path_or_member(path, CONFIG_FILE_NAME);
    LineReader *reader = NULL;
    TextBuffer text = {0};
    TextOptions exact = {.normalization = NORMALIZE_NONE, .verbatim = true};
    Status status = file ? lines_open(file, exact, &reader) : fail_memory();
    if (!status)
        status = read_text(reader, &text);
    if (!status)
        status = parse(&text, lines_name(reader), config);
    lines_close(reader);
    free(text.text);
    free(file);
    return status;
}

Status config_take_revision(json_t *config, int *revision) {
    const json_t *value = json_object_get(config, "revision");
    json_int_t number = value ? json_integer_value(value) : 1;
    if (number < 1)
        return fail(FAULT_INPUT, "the setting 'revision' must be a whole number from 1");
    if (number > CONFIG_REVISION)
        return fail(FAULT_INPUT, "its config is of revision %lld, newer than this clseq reads (%d): upgrade clseq",
                    number, CONFIG_REVISION);
    *revision = (int)number;
    json_object_del(config, "revision");
    return OK;
}

Status config_write(const char *path, const json_t *config) {
    json_t *whole = json_pack("{s:i}", "revision", CONFIG_REVISION);
    bool joined = json_object_update_new(whole, json_deep_copy(config)) == 0;
    char *text = joined ? json_dumps(whole, JSON_INDENT(2) | JSON_REAL_PRECISION(15)) : NULL;
    json_decref(whole);
    Status status = text ? file_replace(path, (Bytes[]){{text, strlen(text)}, {"\n", 1}}, 2) : fail_memory();
    free(text);
    return status;
}
