#include "cli/style.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool is_terminal(FILE *file) {
    const char *term = getenv("TERM");
    return isatty(fileno(file)) && !(term && strcmp(term, "dumb") == 0);
}

void print_styled(FILE *file, Style style, const char *text) {
    static const char *const CODES[] = {
        [STYLE_HEADING] = "1", [STYLE_GOOD] = "32", [STYLE_WARNING] = "1;33", [STYLE_ERROR] = "1;31"};
    const char *no_colour = getenv("NO_COLOR");
    if (is_terminal(file) && !(no_colour && *no_colour))
        fprintf(file, "\033[%sm%s\033[0m", CODES[style], text);
    else
        fputs(text, file);
}
