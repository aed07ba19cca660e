#include "cli/usage/help.h"

#include "base/memory.h"
#include "cli/style.h"
#include "cli/usage/families.h"

#include <string.h>

enum { HELP_COLUMN = 30 };

static void print_heading(const char *title, FILE *file) {
    fputc('\n', file);
    print_styled(file, STYLE_HEADING, title);
    fputs(":\n", file);
}

static void print_option(const Option *option, FILE *file) {
    int used = *option->name ? fprintf(file, "  --%s%s%s", option->name, option->value ? " " : "",
                                       option->value ? option->value : "")
                             : fprintf(file, "  %s", option->value);
    if (used + 2 > HELP_COLUMN) {
        fputc('\n', file);
        used = 0;
    }
    fprintf(file, "%*s%s\n", HELP_COLUMN - used, "", option->help);
}

void print_help(const CommandEntry *entry, FILE *file) {
    const Command *command = entry->command;
    fprintf(file, "%s.\n", command->summary);
    print_heading("Usage", file);
    fprintf(file, "  clseq %s %s\n", command->name, command->usage);
    for (OptionWalk walk = {.group = command->groups}; option_walk(&walk);) {
        if (walk.title)
            print_heading(walk.title, file);
        print_option(&walk.option, file);
    }
    print_heading("Example", file);
    fprintf(file, "  %s\n", entry->example);
}

// All of them, if `family` is NULL.
static void print_commands(const char *family, FILE *file) {
    int width = 0;
    for (const CommandEntry *entry = COMMANDS; entry->command; entry++)
        width = max_int(width, (int)strlen(entry->command->name));
    print_heading("Commands", file);
    for (const CommandEntry *entry = COMMANDS; entry->command; entry++)
        if (!family || second_word(entry, family))
            fprintf(file, "  %-*s  %s\n", width, entry->command->name, entry->command->summary);
}

void print_family_help(const char *family, FILE *file) {
    fprintf(file, "`clseq %s COMMAND --help` lists a command's options.\n", family);
    print_commands(family, file);
    print_heading("Example", file);
    for (const CommandEntry *entry = COMMANDS; entry->command; entry++)
        if (second_word(entry, family))
            fprintf(file, "  %s\n", entry->example);
}

static void print_overview(FILE *file) {
    fputs("Train and run recurrent encoder-decoder models on any OpenCL device.\n", file);
    print_heading("Usage", file);
    fputs("  clseq COMMAND [OPTIONS]\n", file);
    print_commands(NULL, file);
    print_heading("In place of a command", file);
    for (const Page *page = PAGES; page->name; page++)
        fprintf(file, "  --%-17s%s\n", page->name, page->help);
    print_heading("Example", file);
    fprintf(file, "  %s\n  %s\n", COMMANDS[0].example, COMMANDS[1].example);
    fputs("\n`clseq COMMAND --help` lists a command's options, with their defaults in brackets.\n", file);
}

const Page PAGES[] = {
    {"help", "list the commands", print_overview},
    {"version", "print the versions of clseq and its libraries", print_version},
    {"man-page", "print the manual, for `man -l -`", print_man_page},
    {"bash-completion", "print the script that completes commands and options", print_bash_completion},
    {0},
};
