#include "base/memory.h"
#include "cli/commands.h"
#include "clseq.h"

#include <string.h>

enum { EXIT_USAGE = 2 };

static const Command *const COMMANDS[] = {
    &TRAIN_COMMAND,   &TRANSLATE_COMMAND, &SCORE_COMMAND, &EVAL_COMMAND, &INFO_COMMAND,
    &DEVICES_COMMAND, &CHECK_COMMAND,     &BENCH_COMMAND, &TUNE_COMMAND, NULL};

static void print_overview(FILE *file) {
    fputs("Train and run recurrent encoder-decoder models on any OpenCL device.\n\n"
          "Usage: clseq COMMAND [OPTIONS]\n\nCommands:\n",
          file);
    for (const Command *const *command = COMMANDS; *command; command++)
        fprintf(file, "  %-11s%s\n", (*command)->name, (*command)->summary);
    fputs("\n`clseq COMMAND --help` lists a command's options, and `clseq --version` gives the version.\n", file);
}

static Status run_command(const Command *command, char *const *words, Console *console) {
    void *arguments = calloc(1, command->arguments_size);
    if (!arguments)
        return fail_memory();
    if (command->init)
        command->init(arguments);
    bool wants_help = false;
    Status status = options_parse(command, words, arguments, &wants_help);
    if (wants_help)
        options_print_help(command, console->results);
    else if (!status)
        status = command->run(arguments, console);
    free(arguments);
    return status;
}

static Status dispatch(char *const *words, Console *console) {
    if (!*words)
        return fail(FAULT_INPUT, "no command given: see clseq --help");
    if (strcmp(*words, "--version") == 0) {
        fprintf(console->results, "clseq %s\n", clseq_version());
        return OK;
    }
    if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0 || strcmp(*words, "help") == 0) {
        print_overview(console->results);
        return OK;
    }
    for (const Command *const *command = COMMANDS; *command; command++)
        if (strcmp((*command)->name, *words) == 0)
            return run_command(*command, words + 1, console);
    return fail(FAULT_INPUT, "unknown command '%s': see clseq --help", *words);
}

static Status run(char *const *argv) {
    Console console;
    TRY(console_open(argv, &console));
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
    tell("clseq: %s", status_message(status));
    int code = status_fault(status) == FAULT_INPUT ? EXIT_USAGE : EXIT_FAILURE;
    status_free(status);
    return code;
}
