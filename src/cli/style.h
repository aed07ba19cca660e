// Colour, only on a terminal and unless NO_COLOR is set.
#ifndef CLSEQ_CLI_STYLE_H
#define CLSEQ_CLI_STYLE_H

#include <stdbool.h>
#include <stdio.h>

typedef enum { STYLE_HEADING, STYLE_GOOD, STYLE_WARNING, STYLE_ERROR } Style;

// Whether the file is a terminal that understands escape sequences.
bool is_terminal(FILE *file);
void print_styled(FILE *file, Style style, const char *text);

#endif
