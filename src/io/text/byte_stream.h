// The bytes of a file, a FIFO or standard input, inflated if they are gzip. Opened once and never sought.
#ifndef CLSEQ_IO_TEXT_BYTE_STREAM_H
#define CLSEQ_IO_TEXT_BYTE_STREAM_H

#include "io/text/text_buffer.h"

#include <stdbool.h>

typedef enum { FLOW_MORE, FLOW_STALLED, FLOW_ENDED } Flow;

typedef struct ByteStream ByteStream;

// "-" is standard input.
MUST_CHECK Status byte_stream_open(const char *path, ByteStream **stream);
// Takes one step, which appends some bytes or none. It stalls only if it must not wait. Errors do not name the file.
MUST_CHECK Status byte_stream_read(ByteStream *stream, bool wait, TextBuffer *out, Flow *flow);
bool byte_stream_is_file(const ByteStream *stream, const char *path);
void byte_stream_close(ByteStream *stream);

#endif
