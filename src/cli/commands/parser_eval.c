#include "cli/commands.h"
#include "parser/accuracy.h"

typedef struct {
    const char *gold, *hyp, *encoding;
    bool json;
} Arguments;

#define FIELD(field) offsetof(Arguments, field)
static const Option OPTIONS[] = {
    {"gold", OPTION_TEXT, FIELD(gold), "FILE", "the right trees, in CoNLL-U"},
    {"hyp", OPTION_TEXT, FIELD(hyp), "FILE", "a parser's trees for the same text (standard input)"},
    {"encoding", OPTION_TEXT, FIELD(encoding), "NAME",
     "of --gold, such as cp1252 (UTF-8, or as a byte order mark says)"},
    {"json", OPTION_FLAG, FIELD(json), NULL, "print one object: uas, las, gold_words, hyp_words"},
    {0},
};

static const char *name_of(const char *path) {
    return strcmp(path, "-") ? path : "standard input";
}

static Status evaluate(const Arguments *arguments, Treebank *gold, Treebank *system, Accuracy *accuracy) {
    const char *hyp = arguments->hyp ? arguments->hyp : "-";
    if (!arguments->gold)
        return fail(FAULT_INPUT, "name the right trees with --gold");
    TRY(treebank_read(arguments->gold, arguments->encoding, gold));
    TRY(treebank_read(hyp, NULL, system));
    return accuracy_of_treebank(gold, name_of(arguments->gold), system, name_of(hyp), accuracy);
}

static Status run(void *untyped, Console *console) {
    const Arguments *arguments = untyped;
    Treebank gold = {0}, system = {0};
    Accuracy accuracy = {0};
    Status status = evaluate(arguments, &gold, &system, &accuracy);
    treebank_free(&gold);
    treebank_free(&system);
    TRY(status);
    double uas = accuracy_score(accuracy, accuracy.attached), las = accuracy_score(accuracy, accuracy.labelled);
    if (arguments->json)
        return console_print_json(console, json_pack("{s:f, s:f, s:I, s:I}", "uas", uas, "las", las, "gold_words",
                                                     (json_int_t)accuracy.gold_words, "hyp_words",
                                                     (json_int_t)accuracy.system_words));
    fprintf(console->results, "UAS %.2f  LAS %.2f\n", uas, las);
    return OK;
}

const Command PARSER_EVAL_COMMAND = {
    .name = "parser eval",
    .summary = "Judge dependency trees by UAS and LAS, as the CoNLL 2018 shared task did",
    .usage = "--gold FILE [--hyp FILE] [OPTIONS]",
    .groups = {{"Options", .options = OPTIONS}},
    .arguments_size = sizeof(Arguments),
    .run = run,
};
