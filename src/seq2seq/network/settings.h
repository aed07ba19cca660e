// What the user chooses of a network, and the architecture that follows.
#ifndef CLSEQ_SEQ2SEQ_NETWORK_SETTINGS_H
#define CLSEQ_SEQ2SEQ_NETWORK_SETTINGS_H

#include "seq2seq/network/architecture.h"
#include "store/settings.h"

// clang-format off
#define NETWORK_ROWS(ROW)                                                                                              \
    ROW(CHOICE, architecture, architecture, "architecture", NULL, "unless given, --width and its like select a stack", \
        .choices = FAMILY_NAMES, .fallback = "stack", .quiet = true, .before = "stack", .since = 2, .format = 2)       \
    ROW(CHOICE, cell, cell, "cell", NULL, "the recurrent cell", .choices = CELL_NAMES, .fallback = "lstm")             \
    ROW(CHOICE, activation, activation, "activation", NULL, "of an rnn cell", .choices = ACTIVATION_NAMES,             \
        .fallback = "tanh")                                                                                            \
    ROW(INT, layers, layers, "layers", "N", "in the encoder and in the decoder, 1 to 8", RANGE(1, MAX_LAYERS))         \
    ROW(INT, width, width, "width", "N", "of embeddings and states; even", RANGE(2, 8192))                             \
    ROW(FLAG, unidirectional, unidirectional, "unidirectional", NULL, "read the source forwards only")                 \
    ROW(CHOICE, attention, attention, "attention", NULL, "how the source is weighed", .choices = ATTENTION_NAMES,      \
        .fallback = "general")                                                                                         \
    ROW(FLAG, input_feed, input_feed, "input-feed", NULL, "feed each step's attention output into the next")           \
    ROW(FLAG, residual, residual, "residual", NULL, "add each upper layer's input to its output, for deep stacks")     \
    ROW(FLAG, layer_norm, layer_norm, "layer-norm", NULL, "normalise each layer's output, for deep stacks")            \
    ROW(CHOICE, copy_head, copy_head, "copy-head", NULL, "learn to copy tokens (if targets repeat their sources)",     \
        .choices = NO_OR_YES, .before = "no", .since = 2, .format = 2)                                                 \
    ROW(INT, heads, heads, "heads", "N", "of attention in blocks; they divide the width (one for each 64)",            \
        RANGE(0, 8192), .fallback = "0", .quiet = true, .before = "0", .since = 2, .format = 2)                        \
    ROW(INT, feed_forward, feed_forward, "feed-forward", "N", "units of that layer in blocks (with --width, 4 x that)",\
        RANGE(0, 32768), .fallback = "0", .quiet = true, .before = "0", .since = 2, .format = 2)
// clang-format on

typedef struct {
    NETWORK_ROWS(SETTING_FIELD)
} NetworkOptions;

extern const Setting NETWORK_SETTINGS[];
// Indexed by FamilyKind, and ended by NULL.
extern const char *const FAMILY_NAMES[];

bool network_options_copy(const NetworkOptions *options);
bool network_options_blocks(const NetworkOptions *options);
// These two are for the options as given, before any default.
// Without `architecture` or `copy_head`, any other option asks for the network of the first release.
bool network_options_ask_for_plain_stack(const NetworkOptions *options);
// Whether they ask for blocks, or leave the defaults free to choose them.
bool network_options_allow_blocks(const NetworkOptions *options);
// Checks the options that are set, each alone and together.
MUST_CHECK Status network_options_check(const NetworkOptions *options);
// That part of the check, for a width that was not known then.
MUST_CHECK Status network_check_heads(int heads, int width);
// In the saved settings of blocks, replaces a 0 for either of these sizes with the number that it stands for.
MUST_CHECK Status network_settings_spell_sizes(json_t *saved, bool heads, bool feed_forward);
// The options are checked, and all set. Heads and feed-forward units of 0 follow from the width.
Architecture network_architecture(const NetworkOptions *options, int vocabulary);

#endif
