#include "cli/progress_line.h"

#include "base/clock.h"
#include "cli/console.h"
#include "cli/style.h"

#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LINE_SIZE = 160 };
static const double REDRAW_SECONDS = 0.2, PLAIN_LINE_SECONDS = 10;

ProgressLine progress_line_start(const char *unit) {
    return (ProgressLine){.unit = unit, .terminal = is_terminal(stderr), .shown_at = -INFINITY};
}

void progress_line_clear(ProgressLine *line) {
    if (line->drawn)
        fputs("\r\033[K", stderr);
    line->drawn = false;
}

static void describe_step(const Progress *progress, const char *unit, char text[LINE_SIZE]) {
    int used = snprintf(text, LINE_SIZE, "step %d/%d  epoch %.1f", progress->step, progress->steps, progress->epoch);
    if (isfinite(progress->loss))
        used += snprintf(text + used, (size_t)(LINE_SIZE - used), "  loss %.4g  %.0f %s/s", progress->loss,
                         progress->items_per_second, unit);
    if (isfinite(progress->seconds_left)) {
        long left = lround(progress->seconds_left);
        snprintf(text + used, (size_t)(LINE_SIZE - used), "  %ld:%02ld:%02ld left", left / 3600, left / 60 % 60,
                 left % 60);
    }
}

// A line that wrapped could not be redrawn.
static int terminal_width(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col - 1 : LINE_SIZE;
}

static void show_step(ProgressLine *line, const Progress *progress) {
    double now = clock_seconds();
    if (line->terminal ? line->drawn && now - line->shown_at < REDRAW_SECONDS
                       : !isfinite(progress->seconds_left) || now - line->shown_at < PLAIN_LINE_SECONDS)
        return;
    char text[LINE_SIZE];
    describe_step(progress, line->unit, text);
    if (line->terminal)
        fprintf(stderr, "\r%.*s\033[K", terminal_width(), text);
    else
        tell("%s", text);
    line->drawn = line->terminal;
    line->shown_at = now;
}

static void show_validation(const Progress *progress) {
    char scores[LINE_SIZE];
    int used = snprintf(scores, sizeof scores, "loss %.4g", progress->validation.loss);
    if (strcmp(progress->metric, "loss") != 0)
        snprintf(scores + used, (size_t)(LINE_SIZE - used), "  %s %.2f", progress->metric, progress->validation.score);
    if (progress->event == EVENT_END)
        tell("kept the model of step %d: %s", progress->validation.step, scores);
    else
        tell("step %d/%d  epoch %.1f  validation: %s%s", progress->step, progress->steps, progress->epoch, scores,
             progress->best ? "  best so far" : "");
}

void progress_line_show(ProgressLine *line, const Progress *progress) {
    if (progress->event == EVENT_STEP) {
        show_step(line, progress);
        return;
    }
    progress_line_clear(line);
    if (progress->event == EVENT_NOTE)
        tell("%s", progress->note);
    else if (progress->event == EVENT_VALIDATION || progress->event == EVENT_END)
        show_validation(progress);
}
