// What the program prints about itself.
#ifndef CLSEQ_CLI_USAGE_HELP_H
#define CLSEQ_CLI_USAGE_HELP_H

#include "cli/commands.h"

// An option that stands in place of a command.
typedef struct {
    const char *name, *help; // the name is without its dashes
    void (*print)(FILE *file);
} Page;

// Ended by a zeroed entry.
extern const Page PAGES[];

void print_help(const CommandEntry *entry, FILE *file);
void print_family_help(const char *family, FILE *file);
void print_version(FILE *file);
void print_man_page(FILE *file);
void print_bash_completion(FILE *file);

#endif
