#include "cli/usage/families.h"

#include <string.h>

FirstWord first_word(const CommandEntry *entry) {
    FirstWord word;
    const char *name = entry->command->name;
    (void)snprintf(word.text, sizeof word.text, "%.*s", (int)strcspn(name, " "), name);
    return word;
}

const char *second_word(const CommandEntry *entry, const char *family) {
    const char *name = entry->command->name;
    size_t size = strlen(family);
    return strncmp(name, family, size) == 0 && name[size] == ' ' ? name + size + 1 : NULL;
}

const CommandEntry *family_find(const char *word) {
    for (const CommandEntry *entry = COMMANDS; entry->command; entry++)
        if (second_word(entry, word))
            return entry;
    return NULL;
}
