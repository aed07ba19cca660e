#include "jobs/compare/child.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 20, GRACE_SECONDS = 5, LONGEST_LINE = 2047 };

extern char **environ;

typedef struct {
    int descriptor; // -1 once it has ended
    char line[LONGEST_LINE + 1];
    size_t size;
} Output;

static Status spawn(const Child *child, const int ends[2], pid_t *pid) {
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return fail_memory();
    int error = ENOMEM;
    if (posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO) == 0 &&
        posix_spawn_file_actions_addclose(&actions, ends[0]) == 0 &&
        posix_spawn_file_actions_addclose(&actions, ends[1]) == 0)
        error = posix_spawn(pid, child->program, &actions, NULL, (char *const *)child->words, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    return error ? fail_errno(FAULT_SYSTEM, "cannot run %s", child->program) : OK;
}

static void end_line(const Child *child, Output *output) {
    output->line[output->size] = '\0';
    if (output->size)
        child->on_line(child->context, output->line);
    output->size = 0;
}

// Waits a little. False if nothing came.
static bool relay(const Child *child, Output *output) {
    char bytes[LONGEST_LINE];
    if (poll(&(struct pollfd){.fd = output->descriptor, .events = POLLIN}, 1, POLL_MILLISECONDS) <= 0)
        return false;
    ssize_t count = read(output->descriptor, bytes, sizeof bytes);
    if (count == 0)
        output->descriptor = -1;
    for (ssize_t i = 0; i < count; i++) {
        if (bytes[i] != '\n')
            output->line[output->size++] = bytes[i];
        if (bytes[i] == '\n' || output->size == LONGEST_LINE)
            end_line(child, output);
    }
    return count > 0;
}

static Status supervise(const Child *child, pid_t pid, Output *output, ChildEnd *end) {
    double began = clock_seconds(), asked_at = INFINITY; // to stop
    int state = 0;
    for (pid_t ended = 0; ended != pid;) {
        relay(child, output);
        end->seconds = clock_seconds() - began;
        bool late = child->time_limit > 0 && end->seconds >= child->time_limit;
        if (isinf(asked_at) && (late || *child->interrupted)) {
            end->timed_out = late;
            asked_at = end->seconds;
            kill(pid, SIGTERM);
        }
        if (end->seconds >= asked_at + GRACE_SECONDS)
            kill(pid, SIGKILL);
        ended = waitpid(pid, &state, WNOHANG);
        if (ended < 0 && errno != EINTR)
            return fail_errno(FAULT_SYSTEM, "cannot wait for %s", child->program);
    }
    while (relay(child, output))
        continue;
    end_line(child, output);
    end->exit_status = WIFEXITED(state) ? WEXITSTATUS(state) : 0;
    end->signal = WIFSIGNALED(state) ? WTERMSIG(state) : 0;
    return OK;
}

Status child_run(const Child *child, ChildEnd *end) {
    *end = (ChildEnd){0};
    int ends[2];
    if (pipe(ends) != 0)
        return fail_errno(FAULT_SYSTEM, "cannot run %s", child->program);
    pid_t pid = 0;
    Status status = spawn(child, ends, &pid);
    close(ends[1]);
    if (!status)
        status = supervise(child, pid, &(Output){.descriptor = ends[0]}, end);
    close(ends[0]);
    return status;
}
