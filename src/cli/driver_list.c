#include "cli/driver_list.h"

#include "io/text/text_buffer.h"

#include <stdio.h>
#include <unistd.h>

#define VARIABLE "OCL_ICD_FILENAMES"

static Status add_driver(TextBuffer *list, const char *driver) {
    TRY(text_buffer_add(list, ":", 1));
    return text_buffer_add(list, driver, strlen(driver));
}

// The drivers that were cut off follow the variable, as entries without a name. Leaves `list` empty if it is not there.
static Status read_list(FILE *environment, const char *first, TextBuffer *list) {
    char *entry = NULL;
    size_t capacity = 0;
    Status status = OK;
    while (!status && getdelim(&entry, &capacity, '\0', environment) > 0) {
        if (list->size && strchr(entry, '='))
            break;
        if (list->size)
            status = add_driver(list, entry);
        else if (strncmp(entry, VARIABLE "=", sizeof VARIABLE) == 0 && strcmp(entry + sizeof VARIABLE, first) == 0)
            status = text_buffer_add(list, first, strlen(first));
    }
    free(entry);
    return status;
}

void driver_list_mend(void) {
    const char *first = getenv(VARIABLE);
    if (!first || strchr(first, ':'))
        return;
    char path[48];
    (void)snprintf(path, sizeof path, "/proc/%ld/environ", (long)getppid());
    FILE *environment = fopen(path, "rb");
    if (!environment)
        return;
    TextBuffer list = {0};
    Status status = read_list(environment, first, &list);
    if (!status && list.size)
        setenv(VARIABLE, list.text, 1);
    status_free(status);
    free(list.text);
    (void)fclose(environment);
}
