#include "seq2seq/text/glossary.h"
#include "api/handles.h"

void clseq_glossary_options_init(clseq_glossary_options *options, size_t size) {
    options_export(options, size, &(clseq_glossary_options){0}, sizeof *options);
}

static Status load(const char *path, const clseq_glossary_options *given, PairReader **reader, Glossary **glossary) {
    TRY(REQUIRE(path));
    clseq_glossary_options options = {0};
    TRY(options_import(&options, sizeof options, given));
    PairFiles files = {.table = path, .text.encoding = options.encoding};
    TRY(table_options_parse(options.columns, options.separator, options.header, options.quotes, &files.layout));
    files.layout.languages = options.languages;
    TRY(pairs_open(&files, reader));
    TRY(glossary_read(*reader, glossary));
    for (const char *note; options.note && (note = pairs_take_note(*reader));)
        options.note(options.note_context, note);
    return OK;
}

clseq_error *clseq_glossary_load_with(const char *path, const clseq_glossary_options *options,
                                      clseq_glossary **glossary) {
    if (!glossary)
        return error_of(REQUIRE(glossary));
    PairReader *reader = NULL;
    Glossary *read = NULL;
    Status status = load(path, options, &reader, &read);
    *glossary = (clseq_glossary *)read;
    pairs_close(reader);
    return error_of(status);
}

clseq_error *clseq_glossary_load(const char *path, const char *columns, clseq_glossary **glossary) {
    clseq_glossary_options options = {.size = sizeof options, .columns = columns};
    return clseq_glossary_load_with(path, &options, glossary);
}

void clseq_glossary_free(clseq_glossary *glossary) {
    glossary_free((Glossary *)glossary);
}
