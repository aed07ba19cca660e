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

Status config_write(const char *path, const json_t *config) {
    char *text = json_dumps(config, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    Status status = text ? file_replace(path, (Bytes[]){{text, strlen(text)}, {"\n", 1}}, 2) : fail_memory();
    free(text);
    return status;
}
