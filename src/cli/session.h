// The device, and the model on it, that a computing command works with.
#ifndef CLSEQ_CLI_SESSION_H
#define CLSEQ_CLI_SESSION_H

#include "api/handles.h"
#include "cli/options.h"

// These fill a clseq_device_options that starts at zero.
extern const Option DEVICE_OPTIONS[];

// All zeros is closed.
typedef struct {
    clseq_device *device;
    clseq_model *model;
    bool profile; // set it before opening to have launches timed
} Session;

// Close the session even if these fail.
MUST_CHECK Status session_open(clseq_device_options options, Session *session);
// `models` holds the values of --model.
MUST_CHECK Status session_open_model(clseq_device_options options, const TextList *models, Session *session);
// Names the device on standard error. Commands first check what they can, so that bad input gets one line.
void session_announce(const Session *session);
void session_close(Session *session);

#endif
