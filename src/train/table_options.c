#include "train/table_options.h"

#include "store/settings.h"

Status table_options_parse(const char *columns, const char *separator, const char *header, const char *quotes,
                           TableOptions *layout) {
    int has_header = 0, has_quotes = 0;
    TRY(choice_parse("header", CHOICE_NAMES, header, &has_header));
    TRY(choice_parse("quotes", CHOICE_NAMES, quotes, &has_quotes));
    *layout = (TableOptions){
        .columns = columns, .separator = separator, .header = (Choice)has_header, .quotes = (Choice)has_quotes};
    return OK;
}
