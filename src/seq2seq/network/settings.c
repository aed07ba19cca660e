#include "seq2seq/network/settings.h"

#include <string.h>

static const char *const ATTENTION_NAMES[ATTENTION_KINDS + 1] = {[ATTENTION_GENERAL] = "general",
                                                                 [ATTENTION_DOT] = "dot",
                                                                 [ATTENTION_ADDITIVE] = "additive",
                                                                 [ATTENTION_NONE] = "none"};

#define ROW(...) PUBLIC_SETTING_ROW(NetworkOptions, __VA_ARGS__)
const Setting NETWORK_SETTINGS[] = {NETWORK_ROWS(ROW) SETTINGS_END};

Status network_options_check(const NetworkOptions *options) {
    TRY(settings_check(NETWORK_SETTINGS, options));
    if (options->width != UNSET && options->width % 2)
        return fail(FAULT_INPUT, "--width must be even, not %d", options->width);
    bool plain = options->cell && strcmp(options->cell, PLAIN_CELL) == 0;
    if (choice_index(ACTIVATION_NAMES, options->activation) > 0 && !plain)
        return fail(FAULT_INPUT, "--activation %s needs --cell rnn", options->activation);
    return OK;
}

Architecture network_architecture(const NetworkOptions *options, int vocabulary) {
    return (Architecture){
        .vocabulary = vocabulary,
        .width = options->width,
        .layers = options->layers,
        .cell = cell_named(options->cell, options->activation),
        .attention = (AttentionKind)choice_index(ATTENTION_NAMES, options->attention),
        .unidirectional = options->unidirectional,
        .input_feed = options->input_feed,
        .residual = options->residual,
        .layer_norm = options->layer_norm,
    };
}
