#include "seq2seq/decode/model_text.h"

#include "io/table/columns.h"
#include "seq2seq/text/characters.h"

static Normalization normalization_of(const Model *model) {
    return (Normalization)choice_index(NORMALIZATION_NAMES, model->options.normalize);
}

static Status append_clean(TextBuffer *buffer, const char *text, size_t size, Normalization normalization, bool is_tag,
                           LineForm form) {
    char *field = strndup(text, size), *clean = NULL;
    Status status = field ? line_clean(field, normalization, &clean) : fail_memory();
    free(field);
    TRY(status);
    bool splits = is_tag && form != LINES_RAW;
    status = splits ? tags_append(clean, GAPS_ANY_SCRIPT, buffer) : text_buffer_add(buffer, "\t", is_tag && *clean);
    if (!status && !splits)
        status = text_buffer_add(buffer, clean, strlen(clean));
    free(clean);
    return status;
}

// A model that corrects leaves the end of a line alone too.
static Status add_indented(const Model *model, const char *line, TextBuffer *buffer, LineList *clean) {
    TRY(unicode_clean(line, strlen(line), (TextOptions){.normalization = normalization_of(model), .verbatim = true},
                      buffer));
    size_t size = buffer->size;
    while (!model->habits.task.corrects && is_space(code_before(buffer->text, size)))
        size = step_back(buffer->text, size);
    return line_list_add(clean, buffer->text, size);
}

static Status add_line(const Model *model, const char *line, LineForm form, TextBuffer *buffer, LineList *clean) {
    if (!line)
        return fail(FAULT_INPUT, "is NULL");
    if (form == LINES_INDENTED && !model->profile.tagged)
        return add_indented(model, line, buffer, clean);
    size_t lead = strspn(line, " \t");
    TRY(text_buffer_set(buffer, line, form == LINES_INDENTED && line[lead] ? strspn(line, " ") : 0));
    line += form == LINES_RAW ? 0 : lead;
    for (bool is_tag = false;; is_tag = true) {
        size_t size = strcspn(line, model->profile.tagged ? "\t" : "");
        TRY(append_clean(buffer, line, size, normalization_of(model), is_tag, form));
        if (!line[size])
            return line_list_add(clean, buffer->text, buffer->size);
        line += size + 1;
    }
}

Status model_clean_lines(const Model *model, const char *const *lines, size_t count, LineForm form, LineList *clean) {
    TextBuffer buffer = {0};
    Status status = OK;
    for (size_t i = 0; !status && i < count; i++)
        status = status_prefix(add_line(model, lines[i], form, &buffer, clean), "line %zu", i + 1);
    free(buffer.text);
    return status;
}

Status model_finish_text(const Model *model, char **text) {
    if (normalization_of(model) != NORMALIZE_NFD)
        return OK;
    char *composed = NULL;
    TRY(line_clean(*text, NORMALIZE_NFC, &composed));
    free(*text);
    *text = composed;
    return OK;
}
