#include "cli/console.h"

#include "base/text.h"
#include "cli/style.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Status console_open(char *const *argv, Console *console) {
    // Both become errors of the write that caused them.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    // A closed standard descriptor would be taken by the next file opened, and receive messages.
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return fail_errno(FAULT_SYSTEM, "cannot open /dev/null");
    *console = (Console){.results_name = "standard output", .argv = argv};
    int duplicate = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (duplicate < 0 || !(console->results = fdopen(duplicate, "w")) || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return fail_errno(FAULT_SYSTEM, "cannot write to standard output");
    return OK;
}

Status console_redirect(Console *console, const char *path) {
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 || strcmp(path, "/dev/fd/1") == 0)
        return OK;
    FILE *file = fopen(path, "w");
    if (!file)
        return fail_errno(FAULT_INPUT, "cannot write %s", path);
    fclose(console->results);
    console->results = file;
    console->results_name = path;
    return OK;
}

static Status write_failed(Console *console) {
    console->reader_gone |= errno == EPIPE;
    return console->reader_gone ? OK : fail_errno(FAULT_SYSTEM, "cannot write %s", console->results_name);
}

Status console_flush(Console *console) {
    return fflush(console->results) == 0 && !ferror(console->results) ? OK : write_failed(console);
}

Status console_close(Console *console) {
    Status status = console_flush(console);
    return fclose(console->results) == 0 || status ? status : write_failed(console);
}

Status console_print_json(Console *console, json_t *value) {
    if (!value)
        return fail_memory();
    json_dumpf(value, console->results, JSON_REAL_PRECISION(9));
    fputc('\n', console->results);
    json_decref(value);
    return OK;
}

void tell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *line = text_vformat(format, arguments);
    va_end(arguments);
    static const char WARNING[] = "warning:";
    // Elsewhere the line is one write, so that under mpirun no other rank's can land inside it.
    size_t label = line && is_terminal(stderr) && strncmp(line, WARNING, strlen(WARNING)) == 0 ? strlen(WARNING) : 0;
    if (label)
        print_styled(stderr, STYLE_WARNING, WARNING);
    fprintf(stderr, "%s\n", line ? line + label : "out of memory");
    free(line);
}
