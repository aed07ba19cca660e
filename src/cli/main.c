#include "base/memory.h"
#include "cli/commands.h"
#include "cli/driver_cache.h"
#include "cli/help.h"
#include "cli/style.h"
#include "cli/suggestion.h"

#include <string.h>

enum { EXIT_USAGE = 2 };

static Status run_command(const CommandEntry *entry, char *const *words, Console *console) {
    const Command *command = entry->command;
    void *arguments = calloc(1, command->arguments_size);
    if (!arguments)
        return fail_memory();
    if (command->init)
        command->init(arguments);
    bool wants_help = false;
    Status status = options_parse(command, words, arguments, &wants_help);
    if (wants_help)
        print_help(entry, console->results);
    else if (!status)
        status = command->run(arguments, console);
    free(arguments);
    return status;
}

static Status unknown_command(const char *word) {
    const char *name = word + strspn(word, "-");
    Suggestion suggestion = suggestion_start(name, strlen(name));
    for (const CommandEntry *entry = COMMANDS; entry->command; entry++)
        suggestion_consider(&suggestion, entry->command->name);
    const char *command = suggestion.best;
    for (const Page *page = PAGES; page->name; page++)
        suggestion_consider(&suggestion, page->name);
    if (!suggestion.best)
        return fail(FAULT_INPUT, "unknown command '%s': see clseq --help", word);
    return fail(FAULT_INPUT, "unknown command '%s': did you mean %s%s?", word, suggestion.best == command ? "" : "--",
                suggestion.best);
}

static Status dispatch(char *const *words, Console *console) {
    if (!*words)
        return fail(FAULT_INPUT, "no command given: see clseq --help");
    bool help = strcmp(*words, "help") == 0 || strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0;
    const char *name = !help ? *words : words[1] ? words[1] : "--help";
    for (const Page *page = PAGES; page->name; page++)
        if (strncmp(name, "--", 2) == 0 && strcmp(page->name, name + 2) == 0) {
            page->print(console->results);
            return OK;
        }
    for (const CommandEntry *entry = COMMANDS; entry->command; entry++)
        if (strcmp(entry->command->name, name) == 0)
            return run_command(entry, help ? (char *[]){"--help", NULL} : words + 1, console);
    return unknown_command(name);
}

static Status run(char *const *argv) {
    Console console;
    TRY(console_open(argv, &console));
    driver_cache_provide();
    Status status = dispatch(argv + 1, &console);
    Status closing = console_close(&console);
    if (!status)
        return closing;
    status_free(closing);
    return status;
}

int main(int argc, char **argv) {
    Status status = argc > 0 ? run(argv) : fail(FAULT_INPUT, "no command line");
    if (!status)
        return EXIT_SUCCESS;
    print_styled(stderr, STYLE_ERROR, "clseq:");
    fprintf(stderr, " %s\n", status_message(status));
    int code = status_fault(status) == FAULT_INPUT ? EXIT_USAGE : EXIT_FAILURE;
    status_free(status);
    return code;
}
