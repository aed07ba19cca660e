#include "base/memory.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "io/text/string_table.h"
#include "seq2seq/metrics/metrics.h"
#include "store/settings.h"

typedef struct {
    TextList references;
    const char *hypotheses, *pairs, *tokenize, *normalize;
    bool json;
    ReaderFlags reader;
} Arguments;

#define FIELD(field) offsetof(Arguments, field)
static const Option OPTIONS[] = {
    {"ref", OPTION_LIST, FIELD(references), "FILE", "reference translations; repeat it for several a sentence"},
    {"pairs", OPTION_TEXT, FIELD(pairs), "FILE", "a table of references; rows with the same source share theirs"},
    {"hyp", OPTION_TEXT, FIELD(hypotheses), "FILE", "the translations to judge (standard input)"},
    {"tokenize", OPTION_TEXT, FIELD(tokenize), "13a|none|char", "for BLEU; char suits text without spaces (13a)"},
    {"normalize", OPTION_TEXT, FIELD(normalize), "nfc|nfd|none", "the Unicode form of both sides (nfc)"},
    {"json", OPTION_FLAG, FIELD(json), NULL, "one object: bleu, chrf, exact and token_error_rate, in percent"},
    {0},
};

typedef struct {
    const char *name;
    LineList lines;
} Column;

typedef struct {
    Column columns[2 + COUNT_OF(((TextList *)NULL)->items)]; // the hypotheses, then each set of references
    size_t count;
    StringTable sources; // of the table; a value is the number of its rows
    size_t *source_of;   // each row's
    size_t row_capacity;
    const char **hypotheses, **references;
} Texts;

static Status read_table(PairReader *reader, Texts *texts, LineList *lines) {
    for (;;) {
        Pair pair;
        TRY(pairs_next(reader, &pair));
        tell_notes(reader);
        if (!pair.source)
            return OK;
        TRY(RESERVE(texts->source_of, texts->row_capacity, lines->count + 1));
        TRY(string_table_intern(&texts->sources, pair.source, pair.source_size, &texts->source_of[lines->count]));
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
        Status status = read_table(reader, texts, &column->lines);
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

// True if the hypotheses are one for each distinct source of the table, which is then all that there is to go by.
static bool are_by_source(const Texts *texts) {
    const LineList *hypotheses = &texts->columns[0].lines;
    size_t sources = texts->sources.strings.count;
    return texts->count == 2 && texts->source_of && hypotheses->count < count_to_last_text(&texts->columns[1].lines) &&
           count_to_last_text(hypotheses) <= sources && sources <= hypotheses->count;
}

// Rows with the same source are one sentence, and the hypothesis of the first is judged. Each row of `references` is
// `each` wide.
static void add_row(Texts *texts, size_t row, bool by_source, size_t each, size_t *filled) {
    size_t sentence = texts->source_of ? texts->source_of[row] : row;
    if (!texts->hypotheses[sentence])
        texts->hypotheses[sentence] = line_list_at(&texts->columns[0].lines, by_source ? sentence : row);
    for (size_t i = 1; i < texts->count; i++)
        texts->references[sentence * each + filled[sentence]++] = line_list_at(&texts->columns[i].lines, row);
}

static Status gather(Texts *texts, MetricInput *input) {
    bool by_source = are_by_source(texts);
    size_t rows = texts->columns[1].lines.count, sentences = 0, most = 1;
    if (!by_source)
        TRY(count_sentences(texts, &rows));
    for (size_t row = 0; row < rows && texts->source_of; row++) {
        uint64_t repeats = ++texts->sources.values[texts->source_of[row]];
        most = repeats > most ? repeats : most;
        sentences += repeats == 1;
    }
    *input = (MetricInput){.count = texts->source_of ? sentences : rows, .references_each = most * (texts->count - 1)};
    size_t *filled = NULL;
    TRY(ALLOCATE(texts->hypotheses, input->count));
    TRY(ALLOCATE(texts->references, input->count * input->references_each));
    TRY(ALLOCATE(filled, input->count));
    for (size_t row = 0; row < rows; row++)
        add_row(texts, row, by_source, input->references_each, filled);
    free(filled);
    input->hypotheses = texts->hypotheses;
    input->references = texts->references;
    if (input->count < rows)
        tell("%zu rows have %zu distinct sources, each judged once against all its targets", rows, input->count);
    return OK;
}

static Status evaluate(const Arguments *arguments, Texts *texts, Metrics *metrics) {
    static const char *const TOKENIZE_NAMES[] = {
        [BLEU_TOKENIZE_13A] = "13a", [BLEU_TOKENIZE_CHAR] = "char", [BLEU_TOKENIZE_NONE] = "none", NULL};
    int tokenize = 0;
    MetricInput input = {0};
    if (!arguments->references.count && !arguments->pairs)
        return fail(FAULT_INPUT, "give the reference translations as --ref or --pairs");
    TRY(choice_parse("tokenize", TOKENIZE_NAMES, arguments->tokenize, &tokenize));
    TRY(read_texts(arguments, texts));
    TRY(gather(texts, &input));
    return metrics_compute(input, (BleuTokenize)tokenize, metrics);
}

static Status run(void *untyped, Console *console) {
    const Arguments *arguments = untyped;
    Texts texts = {0};
    Metrics metrics = {0};
    Status status = evaluate(arguments, &texts, &metrics);
    for (size_t i = 0; i < texts.count; i++)
        line_list_free(&texts.columns[i].lines);
    string_table_free(&texts.sources);
    free(texts.source_of);
    free(texts.hypotheses);
    free(texts.references);
    TRY(status);
    if (arguments->json)
        return console_print_json(console,
                                  json_pack("{s:f, s:f, s:f, s:f}", "bleu", metrics.bleu, "chrf", metrics.chrf, "exact",
                                            metrics.exact, "token_error_rate", metrics.token_error_rate));
    fprintf(console->results, "BLEU %.2f  chrF %.2f  exact %.2f  token errors %.2f\n", metrics.bleu, metrics.chrf,
            metrics.exact, metrics.token_error_rate);
    return OK;
}

const Command EVAL_COMMAND = {
    .name = "eval",
    .summary = "Judge translations against references by BLEU, chrF, exact match and token error rate",
    .usage = "(--ref FILE | --pairs FILE) [--hyp FILE] [OPTIONS]",
    .groups = {{"Options", .options = OPTIONS}, {"Reading", READER_OPTIONS, .offset = FIELD(reader)}},
    .arguments_size = sizeof(Arguments),
    .run = run,
};
