// Commands and their options, as tables that drive parsing, --help, the man page and completion.
#ifndef CLSEQ_CLI_OPTIONS_H
#define CLSEQ_CLI_OPTIONS_H

#include "store/settings.h"

#include <stdbool.h>
#include <stdio.h>

typedef enum {
    OPTION_FLAG,  // bool
    OPTION_TEXT,  // const char *
    OPTION_LIST,  // TextList: the option may be repeated, where for other kinds the last one counts
    OPTION_COUNT, // int, not negative
    OPTION_INT64, // not negative
    OPTION_REAL,  // double, not negative
} OptionKind;

typedef struct {
    const char *items[16];
    size_t count;
} TextList;

// A table ends with a zeroed entry.
typedef struct {
    const char *name; // without the dashes; "" takes the argument that is no option
    OptionKind kind;
    size_t offset;
    const char *value; // its placeholder. FILE, M and DIR are completed as paths, and "a|b" as those words
    const char *help;  // ends with the default, in brackets
} Option;

// Flags that are declared as settings: the rows of `table` from the one named `from`, up to but not the one named
// `until`. NULL is the table's start or end.
typedef struct {
    const Setting *table;
    const char *from, *until;
} SettingRange;

typedef struct {
    const char *title; // "" goes on under the title before
    const Option *options;
    size_t offset;         // of the struct that these options fill, within the command's arguments
    SettingRange settings; // in place of `options`
} OptionGroup;

typedef struct Console Console;

typedef struct {
    const char *name, *summary, *usage;
    OptionGroup groups[16]; // ended by a zeroed one
    size_t arguments_size;
    void (*init)(void *arguments); // sets what does not start at zero; optional
    // Optional. Takes, in order, every word that is not one of these options or the value of one.
    Status (*take_other)(void *arguments, const char *word);
    Status (*run)(void *arguments, Console *console);
    bool collective; // under mpirun its processes work together, as Console.ranks
} Command;

// Goes through a command's options: for (OptionWalk walk = {.group = command->groups}; option_walk(&walk);)
typedef struct {
    const OptionGroup *group;
    size_t row;
    Option option;     // its offset is within the arguments, and its texts last until the next step
    const char *title; // NULL unless this option is the first under one
    char value[128], help[160];
} OptionWalk;

bool option_walk(OptionWalk *walk);

// `words` follow the command's name, and end in NULL. Stops at --help, and sets `*wants_help`.
MUST_CHECK Status options_parse(const Command *command, char *const *words, void *arguments, bool *wants_help);

#endif
