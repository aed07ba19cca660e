// Commands of two words, such as "bayes train". Those that share a first word are a family.
#ifndef CLSEQ_CLI_USAGE_FAMILIES_H
#define CLSEQ_CLI_USAGE_FAMILIES_H

#include "cli/commands.h"

typedef struct {
    char text[24];
} FirstWord;

FirstWord first_word(const CommandEntry *entry);
// NULL unless the command belongs to `family`.
const char *second_word(const CommandEntry *entry, const char *family);
// The family's first command, or NULL if `word` names no family.
const CommandEntry *family_find(const char *word);

#endif
