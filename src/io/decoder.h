// Turns a stream of bytes in some encoding into UTF-8, and refuses files that are not text.
#ifndef CLSEQ_IO_DECODER_H
#define CLSEQ_IO_DECODER_H

#include "io/text_buffer.h"

#include <stdbool.h>

typedef struct Decoder Decoder;

// `encoding` is as in TextOptions.
MUST_CHECK Status decoder_create(const char *encoding, Decoder **decoder);
// Moves all it can from `raw` to `text`, also before an error. Bytes that should be UTF-8 already pass unchecked.
// Errors do not name the file.
MUST_CHECK Status decoder_run(Decoder *decoder, TextBuffer *raw, bool last, TextBuffer *text);
void decoder_free(Decoder *decoder);

#endif
