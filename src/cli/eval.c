#include "base/memory.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "seq2seq/metrics.h"
#include "train/settings.h"

typedef struct {
    TextList references;
    const char *hypotheses, *pairs, *tokenize, *normalize;
    bool json;
    ReaderFlags reader;
} Arguments;

#define FIELD(field) offsetof(Arguments, field)
static const Option OPTIONS[] = {
    {"ref", OPTION_LIST, FIELD(references), "FILE", "reference translations; repeat it for several a sentence"},
    {"pairs", OPTION_TEXT, FIELD(pairs), "FILE", "a table whose target column holds references"},
    {"hyp", OPTION_TEXT, FIELD(hypotheses), "FILE", "the translations to judge (standard input)"},
    {"tokenize", OPTION_TEXT, FIELD(tokenize), "KIND", "for BLEU: 13a, none, or char for text without spaces (13a)"},
    {"normalize", OPTION_TEXT, FIELD(normalize), "FORM", "nfc, nfd or none (nfc)"},
    {"json", OPTION_FLAG, FIELD(json), NULL, "one object: bleu, chrf and exact, each from 0 to 100"},
    {0},
};

typedef struct {
    const char *name;
    LineList lines;
} Column;

typedef struct {
    Column columns[2 + COUNT_OF(((TextList *)NULL)->items)]; // the hypotheses, then each set of references
    size_t count;
    const char **hypotheses, **references;
} Texts;

static Status read_targets(PairReader *reader, LineList *lines) {
    for (;;) {
        Pair pair;
        TRY(pairs_next(reader, &pair));
        tell_notes(reader);
        if (!pair.source)
            return OK;
        TRY(line_list_add(lines, pair.target, pair.target_size));
    }
}

static Status read_texts(const Arguments *arguments, Texts *texts) {
    PairFiles files = {.table = arguments->pairs};
    int normalization = 0;
    TRY(reader_flags_apply(&arguments->reader, &files));
    TRY(choice_parse("normalize", NORMALIZATION_NAMES, arguments->normalize, &normalization));
    files.text.normalization = (Normalization)normalization;
    texts->count = 1;
    for (size_t i = 0; i < arguments->references.count; i++) {
        Column *column = &texts->columns[texts->count++];
        column->name = arguments->references.items[i];
        TRY(lines_read_all(column->name, files.text, &column->lines));
    }
    if (files.table) {
        Column *column = &texts->columns[texts->count++];
        column->name = files.table;
        PairReader *reader = NULL;
        TRY(pairs_open(&files, &reader));
        Status status = read_targets(reader, &column->lines);
        pairs_close(reader);
        TRY(status);
    }
    texts->columns[0].name = arguments->hypotheses ? arguments->hypotheses : "standard input";
    return lines_read_all(arguments->hypotheses ? arguments->hypotheses : "-", files.text, &texts->columns[0].lines);
}

static size_t count_to_last_text(const LineList *lines) {
    size_t count = lines->count;
    while (count > 0 && line_list_size_at(lines, count - 1) == 0)
        count--;
    return count;
}

// Blank lines at the very end count only where another file has text there.
static Status count_sentences(const Texts *texts, size_t *count) {
    const Column *longest = &texts->columns[1];
    for (size_t i = 0; i < texts->count; i++) {
        const Column *column = &texts->columns[i];
        if (i > 0 && count_to_last_text(&column->lines) == 0)
            return fail(FAULT_INPUT, "%s holds no text", column->name);
        if (count_to_last_text(&column->lines) > count_to_last_text(&longest->lines))
            longest = column;
    }
    *count = count_to_last_text(&longest->lines);
    for (size_t i = 0; i < texts->count; i++)
        if (texts->columns[i].lines.count < *count)
            return fail(FAULT_INPUT, "%s has %zu lines, but %s has %zu", longest->name, *count, texts->columns[i].name,
                        texts->columns[i].lines.count);
    return OK;
}

static Status evaluate(const Arguments *arguments, Texts *texts, Metrics *metrics) {
    BleuTokenize tokenize = BLEU_TOKENIZE_13A;
    size_t count = 0;
    if (!arguments->references.count && !arguments->pairs)
        return fail(FAULT_INPUT, "give the reference translations as --ref or --pairs");
    if (arguments->tokenize)
        TRY(bleu_tokenize_parse(arguments->tokenize, &tokenize));
    TRY(read_texts(arguments, texts));
    TRY(count_sentences(texts, &count));
    size_t each = texts->count - 1;
    TRY(ALLOCATE(texts->hypotheses, count));
    TRY(ALLOCATE(texts->references, count * each));
    for (size_t line = 0; line < count; line++) {
        texts->hypotheses[line] = line_list_at(&texts->columns[0].lines, line);
        for (size_t i = 0; i < each; i++)
            texts->references[line * each + i] = line_list_at(&texts->columns[1 + i].lines, line);
    }
    return metrics_compute((MetricInput){count, each, texts->hypotheses, texts->references}, tokenize, metrics);
}

static Status run(void *untyped, Console *console) {
    const Arguments *arguments = untyped;
    Texts texts = {0};
    Metrics metrics = {0};
    Status status = evaluate(arguments, &texts, &metrics);
    for (size_t i = 0; i < texts.count; i++)
        line_list_free(&texts.columns[i].lines);
    free(texts.hypotheses);
    free(texts.references);
    TRY(status);
    if (arguments->json)
        return console_print_json(
            console, json_pack("{s:f, s:f, s:f}", "bleu", metrics.bleu, "chrf", metrics.chrf, "exact", metrics.exact));
    fprintf(console->results, "BLEU %.2f  chrF %.2f  exact %.2f\n", metrics.bleu, metrics.chrf, metrics.exact);
    return OK;
}

const Command EVAL_COMMAND = {
    .name = "eval",
    .summary = "Judge translations against references by BLEU, chrF and exact match",
    .usage = "(--ref FILE | --pairs FILE) [--hyp FILE] [OPTIONS]",
    .groups = {{"Options", OPTIONS, 0}, {"Reading", READER_OPTIONS, FIELD(reader)}},
    .arguments_size = sizeof(Arguments),
    .run = run,
};
