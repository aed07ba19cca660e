// Finds the name that a mistyped word was meant to be.
#ifndef CLSEQ_CLI_SUGGESTION_H
#define CLSEQ_CLI_SUGGESTION_H

#include <stddef.h>

typedef struct {
    const char *word;
    size_t size;
    const char *best; // NULL while no name is near enough; the first among equals
    int cost;
} Suggestion;

Suggestion suggestion_start(const char *word, size_t size);
void suggestion_consider(Suggestion *suggestion, const char *name);

#endif
