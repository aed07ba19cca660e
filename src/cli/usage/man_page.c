#include "cli/usage/help.h"
#include "clseq.h"

static const char DESCRIPTION[] =
    ".SH NAME\nclseq \\- train and run recurrent encoder-decoder models on any OpenCL device\n"
    ".SH SYNOPSIS\n.B clseq\n.I COMMAND\n.RI [ OPTIONS ]\n"
    ".SH DESCRIPTION\n"
    "clseq learns to turn one line of text into another from pairs of examples.\n"
    "Results go to standard output, and everything else to standard error.\n"
    ".PP\n.I M\nis a model file or a run folder.\nAn option's default is in brackets.\n";

static const char CLOSING[] =
    ".SH EXIT STATUS\n0 for success, 2 for bad usage or input, and 1 for any other failure.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B NO_COLOR\nTurns colour off, unless it is empty.\n"
    ".TP\n.B XDG_CACHE_HOME\nCompiled kernels and tunings are kept in its folder\n.IR clseq ,\n"
    "or else in\n.IR ~/.cache/clseq .\n"
    ".TP\n.B CLSEQ_TUNING\nOverrides the choice of kernels.\n"
    ".SH SEE ALSO\nThe tutorial and the reference pages in\n.I share/doc/clseq\nunder the installation's prefix.\n";

// As text that roff takes literally. A blank line starts a paragraph.
static void print_text(const char *text, FILE *file) {
    fputs("\\&", file);
    for (; *text; text++) {
        const char *escaped = *text == '-'    ? "\\-"
                              : *text == '\\' ? "\\e"
                              : *text == '\'' ? "\\(aq"
                              : *text == '`'  ? "\\(ga"
                              : *text == '^'  ? "\\(ha"
                              : *text == '\n' ? (text[1] == '\n' ? "\n.PP" : "\n\\&")
                                              : NULL;
        if (escaped)
            fputs(escaped, file);
        else
            fputc(*text, file);
    }
}

static void print_option(const char *name, const char *value, const char *help, FILE *file) {
    fputs(*name ? ".TP\n\\fB\\-\\-" : ".TP\n", file);
    print_text(name, file);
    if (value) {
        fputs(*name ? " \\fI" : "\\fI", file);
        print_text(value, file);
    }
    fputs("\\fR\n", file);
    print_text(help, file);
    fputc('\n', file);
}

static void print_command(const CommandEntry *entry, FILE *file) {
    const Command *command = entry->command;
    fprintf(file, ".SH \"clseq %s\"\n", command->name);
    print_text(command->summary, file);
    fprintf(file, ".\n.PP\n.B clseq %s\n", command->name);
    print_text(command->usage, file);
    fputc('\n', file);
    for (OptionWalk walk = {.group = command->groups}; option_walk(&walk);) {
        if (walk.title)
            fprintf(file, ".SS %s\n", walk.title);
        print_option(walk.option.name, walk.option.value, walk.option.help, file);
    }
    fputs(".SS Example\n.EX\n", file);
    print_text(entry->example, file);
    fputs("\n.EE\n", file);
}

void print_man_page(FILE *file) {
    fprintf(file, ".TH CLSEQ 1 \"\" \"clseq %s\"\n.nh\n.ad l\n%s", clseq_version(), DESCRIPTION);
    for (const Page *page = PAGES; page->name; page++)
        print_option(page->name, NULL, page->help, file);
    for (const CommandEntry *entry = COMMANDS; entry->command; entry++)
        print_command(entry, file);
    fputs(CLOSING, file);
}
