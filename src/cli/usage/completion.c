#include "cli/usage/families.h"
#include "cli/usage/help.h"

#include <string.h>

// The script sets `words` to what may come next, and leaves paths to the shell. Bash splits "--a=b" into three words.
static const char OPENING[] = "# Bash completion for clseq, from `clseq --bash-completion`.\n"
                              "_clseq() {\n"
                              "    local word=$2 before=$3 command=${COMP_WORDS[1]} words=''\n"
                              "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
                              "    [[ $word == = ]] && word=''\n"
                              "    ((COMP_CWORD == 1)) && before=\n"
                              "    COMPREPLY=()\n";

static const char CLOSING[] = "    esac\n"
                              "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                              "}\n"
                              "complete -F _clseq clseq\n";

static bool is_path(const Option *option) {
    return strcmp(option->value, "FILE") == 0 || strcmp(option->value, "M") == 0 || strcmp(option->value, "DIR") == 0;
}

static void print_values(const Command *command, const Option *option, FILE *file) {
    fprintf(file, "    '%s',--%s) ", command->name, option->name);
    if (is_path(option)) {
        fprintf(file, "compopt -o %s; return ", strcmp(option->value, "DIR") == 0 ? "dirnames" : "default");
    } else if (strchr(option->value, '|')) {
        fputs("words='", file);
        for (const char *letter = option->value; *letter; letter++)
            fputc(*letter == '|' ? ' ' : *letter, file);
        fputs("' ", file);
    }
    fputs(";;\n", file);
}

static void print_command(const Command *command, FILE *file) {
    bool has_operand = false;
    for (OptionWalk walk = {.group = command->groups}; option_walk(&walk);) {
        has_operand |= !*walk.option.name;
        if (*walk.option.name && walk.option.value)
            print_values(command, &walk.option, file);
    }
    fprintf(file, "    '%s',*)\n", command->name);
    if (has_operand)
        fputs("        [[ $word == -* ]] || { compopt -o default; return; }\n", file);
    fputs("        words='--help", file);
    for (OptionWalk walk = {.group = command->groups}; option_walk(&walk);)
        if (*walk.option.name)
            fprintf(file, " --%s", walk.option.name);
    fputs("' ;;\n", file);
}

static bool starts_family(const CommandEntry *entry) {
    return family_find(first_word(entry).text) == entry;
}

static void print_family(const char *family, FILE *file) {
    fprintf(file, "    %s,* | help,%s) words='--help", family, family);
    for (const CommandEntry *entry = COMMANDS; entry->command; entry++)
        if (second_word(entry, family))
            fprintf(file, " %s", second_word(entry, family));
    fputs("' ;;\n", file);
}

void print_bash_completion(FILE *file) {
    fputs(OPENING, file);
    for (const CommandEntry *entry = COMMANDS; entry->command; entry++)
        if (starts_family(entry))
            fprintf(file, "    [[ $command == %s ]] && ((COMP_CWORD > 2)) && command+=\" ${COMP_WORDS[2]}\"\n",
                    first_word(entry).text);
    fputs("    case $command,$before in\n    *, | help,help)\n        words='help", file);
    for (const CommandEntry *entry = COMMANDS; entry->command; entry++)
        if (starts_family(entry) || !strchr(entry->command->name, ' '))
            fprintf(file, " %s", first_word(entry).text);
    for (const Page *page = PAGES; page->name; page++)
        fprintf(file, " --%s", page->name);
    fputs("' ;;\n", file);
    for (const CommandEntry *entry = COMMANDS; entry->command; entry++) {
        const Command *command = entry->command;
        if (starts_family(entry))
            print_family(first_word(entry).text, file);
        print_command(command, file);
    }
    fputs(CLOSING, file);
}
