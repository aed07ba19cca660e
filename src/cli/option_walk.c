#include "cli/options.h"

#include <string.h>

static const OptionKind KINDS[] = {
    [SETTING_INT] = OPTION_COUNT, [SETTING_INT64] = OPTION_INT64, [SETTING_REAL] = OPTION_REAL,
    [SETTING_FLAG] = OPTION_FLAG, [SETTING_CHOICE] = OPTION_TEXT, [SETTING_TEXT] = OPTION_TEXT,
};

static Option option_of(const Setting *setting, OptionWalk *walk) {
    Option option = {setting->name, KINDS[setting->kind], setting->offset, setting->value, setting->help};
    if (setting->kind == SETTING_CHOICE) {
        for (size_t i = 0, used = 0; setting->choices[i] && used < sizeof walk->value; i++)
            used += (size_t)snprintf(walk->value + used, sizeof walk->value - used, "%s%s", i ? "|" : "",
                                     setting->choices[i]);
        option.value = walk->value;
    }
    if (setting->fallback && !setting->quiet) {
        (void)snprintf(walk->help, sizeof walk->help, "%s (%s)", setting->help, setting->fallback);
        option.help = walk->help;
    }
    return option;
}

// A zeroed one past the group's last.
static Option current_option(OptionWalk *walk) {
    if (walk->group->options)
        return walk->group->options[walk->row];
    SettingRange range = walk->group->settings;
    const Setting *setting = (range.from ? settings_find(range.table, range.from) : range.table) + walk->row;
    bool ended = !setting->name || (range.until && strcmp(setting->name, range.until) == 0);
    return ended ? (Option){0} : option_of(setting, walk);
}

bool option_walk(OptionWalk *walk) {
    for (; walk->group->title; walk->group++, walk->row = 0) {
        walk->option = current_option(walk);
        if (!walk->option.name)
            continue;
        walk->option.offset += walk->group->offset;
        walk->title = walk->row++ == 0 && *walk->group->title ? walk->group->title : NULL;
        return true;
    }
    return false;
}
