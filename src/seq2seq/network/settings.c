#include "seq2seq/network/settings.h"

#include "base/memory.h"

#include <string.h>

enum { HEAD_WIDTH = 64, FEED_FORWARD_WIDTHS = 4 };

static const char *const ATTENTION_NAMES[ATTENTION_KINDS + 1] = {[ATTENTION_GENERAL] = "general",
                                                                 [ATTENTION_DOT] = "dot",
                                                                 [ATTENTION_ADDITIVE] = "additive",
                                                                 [ATTENTION_NONE] = "none"};

const char *const FAMILY_NAMES[FAMILY_KINDS + 1] = {[FAMILY_STACK] = "stack", [FAMILY_BLOCKS] = "blocks"};

#define ROW(...) PUBLIC_SETTING_ROW(NetworkOptions, __VA_ARGS__)
const Setting NETWORK_SETTINGS[] = {NETWORK_ROWS(ROW) SETTINGS_END};

bool network_options_copy(const NetworkOptions *options) {
    return choice_index(NO_OR_YES, options->copy_head) > 0;
}

bool network_options_blocks(const NetworkOptions *options) {
    return choice_index(FAMILY_NAMES, options->architecture) == FAMILY_BLOCKS;
}

bool network_options_ask_for_plain_stack(const NetworkOptions *options) {
    if (options->architecture || options->copy_head)
        return false;
    for (const Setting *setting = NETWORK_SETTINGS; setting->name; setting++)
        if (setting_is_set(setting, options))
            return true;
    return false;
}

Status network_check_heads(int heads, int width) {
    return width % heads ? fail(FAULT_INPUT, "--heads %d does not divide the --width of %d", heads, width) : OK;
}

static Status check_blocks(const NetworkOptions *options) {
    if (options->input_feed)
        return fail(FAULT_INPUT, "--input-feed needs --architecture stack: in blocks, each layer attends for itself");
    if (options->residual || options->layer_norm)
        return fail(FAULT_INPUT, "--%s needs --architecture stack: blocks always have residual sums and normalisation",
                    options->residual ? "residual" : "layer-norm");
    if (options->attention && choice_index(ATTENTION_NAMES, options->attention) != ATTENTION_GENERAL)
        return fail(FAULT_INPUT, "--attention %s needs --architecture stack: that of blocks is shaped by --heads",
                    options->attention);
    return options->heads > 0 && options->width != UNSET ? network_check_heads(options->heads, options->width) : OK;
}

bool network_options_allow_blocks(const NetworkOptions *options) {
    Status status = check_blocks(options);
    bool suits = !status;
    status_free(status);
    return suits &&
           (options->architecture ? network_options_blocks(options) : !network_options_ask_for_plain_stack(options));
}

static Status check_stack(const NetworkOptions *options) {
    if (options->heads > 0 || options->feed_forward > 0)
        return fail(FAULT_INPUT, "--%s needs --architecture blocks", options->heads > 0 ? "heads" : "feed-forward");
    return OK;
}

Status network_options_check(const NetworkOptions *options) {
    TRY(settings_check(NETWORK_SETTINGS, options));
    if (options->width != UNSET && options->width % 2)
        return fail(FAULT_INPUT, "--width must be even, not %d", options->width);
    bool plain = options->cell && strcmp(options->cell, PLAIN_CELL) == 0;
    if (choice_index(ACTIVATION_NAMES, options->activation) > 0 && !plain)
        return fail(FAULT_INPUT, "--activation %s needs --cell rnn", options->activation);
    if (network_options_copy(options) && choice_index(ATTENTION_NAMES, options->attention) == ATTENTION_NONE)
        return fail(FAULT_INPUT, "--copy-head yes needs attention, not --attention none");
    return network_options_blocks(options) ? check_blocks(options) : check_stack(options);
}

// The most that divide the width and leave each head HEAD_WIDTH, or one.
static int heads_for(int width) {
    int heads = max_int(1, width / HEAD_WIDTH);
    while (width % heads)
        heads--;
    return heads;
}

static int units_for(int width) {
    return FEED_FORWARD_WIDTHS * width;
}

Status network_settings_spell_sizes(json_t *saved, bool heads, bool feed_forward) {
    NetworkOptions options = {0};
    settings_unset(NETWORK_SETTINGS, &options);
    TRY(settings_inherit(NETWORK_SETTINGS, &options, saved));
    if (!network_options_blocks(&options) || options.width == UNSET)
        return OK;
    if (heads && options.heads == 0)
        options.heads = heads_for(options.width);
    if (feed_forward && options.feed_forward == 0)
        options.feed_forward = units_for(options.width);
    return settings_store(NETWORK_SETTINGS, &options, saved);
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
        .copy_head = network_options_copy(options),
        .family = network_options_blocks(options) ? FAMILY_BLOCKS : FAMILY_STACK,
        .heads = options->heads ? options->heads : heads_for(options->width),
        .feed_forward = options->feed_forward ? options->feed_forward : units_for(options->width),
    };
}
