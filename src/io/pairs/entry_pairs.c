#include "io/pairs/entry_pairs.h"

#include "io/pairs/field_choice.h"
#include "io/table/notes.h"
#include "io/text/string_table.h"
#include "io/text/unicode.h"
#include "io/text/whole_text.h"

#include <stdio.h>

enum { LISTED_NAMES = 12 };

struct EntryPairs {
    const EntryFormat *format;
    void *entries;
    const char *name;
    Normalization normalization;
    LineList *notes;
    FieldChoice choice;
    Entry entry;
    PairDirection direction; // of the first pair
    StringTable names;       // the first few that were met
    size_t pairs, fuzzy, untranslated;
    bool ended;
    LineList cells; // the entry's texts, of which those in use are cleaned
    TextBuffer line, cell, source, target;
};

Status entry_pairs_open(const EntryFormat *format, LineReader *input, const TableOptions *options,
                        Normalization normalization, LineList *notes, EntryPairs **reader) {
    TRY(ALLOCATE(*reader, 1));
    EntryPairs *pairs = *reader;
    *pairs = (EntryPairs){.format = format,
                          .name = lines_name(input),
                          .normalization = normalization,
                          .notes = notes,
                          .choice = {.kind = format->fields, .source_only = options->source_only}};
    const char *columns = options->columns ? options->columns : options->languages;
    pairs->choice.on_trial = columns && !options->columns;
    if (columns)
        TRY(field_choice_parse(&pairs->choice, columns));
    return status_in_file(format->open(input, &pairs->entries), pairs->name);
}

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

// A line break with the indentation round it is layout, and becomes one space.
static Status unwrap(const char *text, size_t size, TextBuffer *line) {
    TRY(text_buffer_set(line, text, size));
    line->size = 0;
    for (size_t at = 0; at < size;) {
        if (text[at] != '\n') {
            line->text[line->size++] = text[at++];
            continue;
        }
        while (line->size && is_blank(line->text[line->size - 1]))
            line->size--;
        while (at < size && is_blank(text[at]))
            at++;
        line->text[line->size++] = ' ';
    }
    return OK;
}

static Status clean_cells(EntryPairs *reader, const Columns *columns) {
    const LineList *texts = &reader->entry.texts;
    line_list_clear(&reader->cells);
    for (size_t i = 0; i < texts->count; i++) {
        size_t size = columns_include(columns, i) ? line_list_size_at(texts, i) : 0;
        if (size > LINE_LIMIT)
            return fail(FAULT_INPUT, "the text is longer than the limit of 1 MiB (%d bytes)", LINE_LIMIT);
        TRY(unwrap(line_list_at(texts, i), size, &reader->line));
        TRY(unicode_clean(reader->line.text, reader->line.size, (TextOptions){.normalization = reader->normalization},
                          &reader->cell));
        TRY(line_list_add(&reader->cells, reader->cell.text, reader->cell.size));
    }
    return OK;
}

static const char *name_of_side(const Entry *entry, const ColumnSet *side) {
    const char *name = line_list_at(&entry->names, side->numbers[0]);
    return *name ? name : "?";
}

static Status note_first_pair(EntryPairs *reader, const Columns *columns) {
    const Entry *entry = &reader->entry;
    if (!columns->target.count)
        return notes_add(reader->notes, reader->name, "this is %s, read from '%s'", reader->format->name,
                         name_of_side(entry, &columns->source));
    PairDirection *direction = &reader->direction;
    (void)snprintf(direction->source, sizeof direction->source, "%s",
                   field_short_name(&reader->choice, entry, columns->source.numbers[0]));
    (void)snprintf(direction->target, sizeof direction->target, "%s",
                   field_short_name(&reader->choice, entry, columns->target.numbers[0]));
    TRY(notes_add(reader->notes, reader->name, "this is %s, read from '%s' to '%s'", reader->format->name,
                  name_of_side(entry, &columns->source), name_of_side(entry, &columns->target)));
    if (reader->choice.given)
        return OK;
    return notes_add_first_pair(reader->notes, reader->name, false, reader->source.text, reader->target.text);
}

// A source alone is skipped as its pair would be, so that translations line up with their references.
static Status make_pair(EntryPairs *reader, Pair *pair) {
    const Entry *entry = &reader->entry;
    for (size_t i = 0; !reader->pairs && i < entry->names.count && reader->names.strings.count < LISTED_NAMES; i++)
        TRY(string_table_count(&reader->names, line_list_at(&entry->names, i), line_list_size_at(&entry->names, i), 1));
    Columns columns;
    TRY(field_choice_apply(&reader->choice, entry, &columns));
    TRY(clean_cells(reader, &columns));
    TRY(columns_join(&columns.source, &reader->cells, GAPS_ANY_SCRIPT, &reader->source));
    TRY(columns_join(&columns.target, &reader->cells, GAPS_ANY_SCRIPT, &reader->target));
    bool blank = !reader->source.size || (columns.target.count && !reader->target.size);
    if (blank || (entry->fuzzy && columns.target.count)) {
        ++*(blank ? &reader->untranslated : &reader->fuzzy);
        return OK;
    }
    bool lone = reader->choice.source_only;
    *pair = (Pair){.source = reader->source.text,
                   .target = lone ? "" : reader->target.text,
                   .source_size = reader->source.size,
                   .target_size = lone ? 0 : reader->target.size,
                   .line = entry->line};
    return reader->pairs++ ? OK : note_first_pair(reader, &columns);
}

static Status list_names(const LineList *names, TextBuffer *list) {
    TRY(text_buffer_set(list, "", 0));
    for (size_t i = 0; i < names->count; i++) {
        TRY(text_buffer_add(list, ", ", list->size && line_list_size_at(names, i) ? 2 : 0));
        TRY(text_buffer_add(list, line_list_at(names, i), line_list_size_at(names, i)));
    }
    return OK;
}

static Status finish(EntryPairs *reader) {
    reader->ended = true;
    if (!reader->fuzzy && !reader->untranslated)
        return OK;
    if (reader->pairs)
        return notes_add(reader->notes, reader->name, "skipped %zu fuzzy and %zu untranslated entries", reader->fuzzy,
                         reader->untranslated);
    TRY(list_names(&reader->names.strings, &reader->cell));
    return fail(
        FAULT_INPUT,
        "%s: no pair is left after %zu fuzzy and %zu untranslated entries; --columns chooses among its %s (%s)%s",
        reader->name, reader->fuzzy, reader->untranslated, reader->format->fields == FIELDS_KEYS ? "keys" : "languages",
        reader->cell.text, reader->choice.source_only ? ", and with one name reads every source" : "");
}

Status entry_pairs_next(EntryPairs *reader, Pair *pair) {
    Entry *entry = &reader->entry;
    for (*pair = (Pair){0}; !pair->source && !reader->ended;) {
        line_list_clear(&entry->names);
        line_list_clear(&entry->texts);
        *entry = (Entry){.names = entry->names, .texts = entry->texts};
        TRY(status_in_file(reader->format->next(reader->entries, entry), reader->name));
        if (!entry->line)
            return finish(reader);
        TRY(status_prefix(make_pair(reader, pair), "%s, line %zu", reader->name, entry->line));
    }
    return OK;
}

bool entry_pairs_ready(EntryPairs *reader) {
    return !reader->format->ready || reader->format->ready(reader->entries);
}

PairDirection entry_pairs_direction(const EntryPairs *reader) {
    return reader->direction;
}

void entry_pairs_close(EntryPairs *reader) {
    if (!reader)
        return;
    if (reader->entries)
        reader->format->close(reader->entries);
    field_choice_release(&reader->choice);
    line_list_free(&reader->entry.names);
    line_list_free(&reader->entry.texts);
    string_table_free(&reader->names);
    line_list_free(&reader->cells);
    free(reader->line.text);
    free(reader->cell.text);
    free(reader->source.text);
    free(reader->target.text);
    free(reader);
}
