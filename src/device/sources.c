#include "device/sources.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const KernelSource *find_source(const char *name, size_t length) {
    for (const KernelSource *source = kernel_sources; source->name; source++)
        if (strlen(source->name) == length && strncmp(source->name, name, length) == 0)
            return source;
    return NULL;
}

// Each file gets a guard, so the compiler decides what an include under #if does. The files form no cycle.
// NOLINTNEXTLINE(misc-no-recursion)
static Status expand(FILE *out, const char *name, size_t name_length) {
    static const char directive[] = "#include \"";
    const KernelSource *source = find_source(name, name_length);
    if (!source)
        return fail(FAULT_DEVICE, "there is no kernel file %.*s", (int)name_length, name);
    long number = source - kernel_sources;
    (void)fprintf(out, "#ifndef INCLUDED_%ld\n#define INCLUDED_%ld\n#line 1 \"%s\"\n", number, number, source->name);
    int line = 1;
    for (const char *text = source->text; *text; line++) {
        size_t length = strcspn(text, "\n");
        if (strncmp(text, directive, sizeof directive - 1) == 0) {
            const char *included = text + sizeof directive - 1;
            TRY(expand(out, included, strcspn(included, "\"")));
            (void)fprintf(out, "#line %d \"%s\"\n", line + 1, source->name);
        } else {
            (void)fprintf(out, "%.*s\n", (int)length, text);
        }
        text += length + (text[length] == '\n');
    }
    (void)fputs("#endif\n", out);
    return OK;
}

Status source_assemble(const char *name, char **text) {
    size_t size;
    FILE *out = open_memstream(text, &size);
    if (!out)
        return fail_memory();
    Status status = expand(out, name, strlen(name));
    bool broken = ferror(out);
    if ((fclose(out) != 0 || broken) && !status)
        status = fail_memory();
    if (status)
        free(*text);
    return status;
}
