#include "train/progress.h"

#include "base/text.h"

#include <stdlib.h>

void observer_report(Observer *observer, const Progress *progress) {
    if (observer->report && !observer->report(observer->context, progress))
        observer->cancelled = true;
}

void observer_note(Observer *observer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *note = text_vformat(format, arguments);
    va_end(arguments);
    if (note)
        observer_report(observer, &(Progress){.event = EVENT_NOTE, .note = note});
    free(note);
}
