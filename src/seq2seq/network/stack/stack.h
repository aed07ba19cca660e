// A stack of recurrent layers on each side. The decoder starts from the encoder's final states, and its top layer
// attends to the encoder's.
#ifndef CLSEQ_SEQ2SEQ_NETWORK_STACK_STACK_H
#define CLSEQ_SEQ2SEQ_NETWORK_STACK_STACK_H

#include "seq2seq/network/family.h"

extern const NetworkFamily STACK_FAMILY;

#endif
