#include "cli/session.h"

#include "cli/console.h"

#define FIELD(field) offsetof(clseq_device_options, field)
const Option DEVICE_OPTIONS[] = {
    {"platform", OPTION_TEXT, FIELD(platform), "P", "an index or part of a name, as `clseq devices` lists them"},
    {"device", OPTION_TEXT, FIELD(device), "D", "the same, or 'reference' for plain C (the fastest-looking GPU)"},
    {"precision", OPTION_TEXT, FIELD(precision), "KIND", "auto, fp32 or bf16 (auto)"},
    {"kernels", OPTION_TEXT, FIELD(kernels), "KIND", "auto, or portable for fp32 OpenCL 1.2 and CLBlast (auto)"},
    {0},
};

Status session_open(clseq_device_options options, Session *session) {
    options.size = sizeof options;
    return open_device_handle(&options, session->profile, &session->device);
}

Status session_open_model(clseq_device_options options, const TextList *models, Session *session) {
    if (models->count != 1)
        return fail(FAULT_INPUT, "name one model file or run folder with --model");
    TRY(session_open(options, session));
    return status_of(clseq_model_load(session->device, models->items[0], &session->model));
}

void session_announce(const Session *session) {
    tell("device: %s", clseq_device_name(session->device));
    if (clseq_device_warning(session->device))
        tell("warning: %s", clseq_device_warning(session->device));
}

void session_close(Session *session) {
    clseq_model_free(session->model);
    clseq_device_close(session->device);
    *session = (Session){0};
}
