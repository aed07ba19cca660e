#include "io/text/byte_stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK = 1 << 16, GZIP_WINDOW_BITS = 16 + MAX_WBITS };

typedef enum { PACKING_UNKNOWN, PACKING_PLAIN, PACKING_GZIP } Packing;

struct ByteStream {
    int descriptor;
    struct stat info;
    bool started, ended; // the descriptor has given its first byte, and its last
    Packing packing;
    z_stream zlib;  // next_in and avail_in mark the unused part of `chunk`, whatever the packing
    bool in_member; // of a gzip file
    bool more_to_inflate;
    unsigned char chunk[CHUNK];
};

static Status open_descriptor(ByteStream *stream, const char *path) {
    bool standard = !strcmp(path, "-");
    stream->descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (stream->descriptor < 0 || fstat(stream->descriptor, &stream->info) ||
        (!standard && fcntl(stream->descriptor, F_SETFL, 0)))
        return fail_errno(FAULT_INPUT, "cannot open %s", standard ? "standard input" : path);
    if (S_ISDIR(stream->info.st_mode))
        return fail(FAULT_INPUT, "%s is a folder, not a file", standard ? "standard input" : path);
    return OK;
}

Status byte_stream_open(const char *path, ByteStream **stream) {
    TRY(ALLOCATE(*stream, 1));
    Status status = open_descriptor(*stream, path);
    if (status) {
        byte_stream_close(*stream);
        *stream = NULL;
    }
    return status;
}

static bool readable(const ByteStream *stream, bool wait) {
    struct pollfd request = {.fd = stream->descriptor, .events = POLLIN};
    int answer;
    do
        answer = poll(&request, 1, wait ? -1 : 0);
    while (answer < 0 && errno == EINTR);
    return answer != 0;
}

// Adds to the unused part of the chunk, which is empty or one byte at its start.
static Status fill_chunk(ByteStream *stream, bool wait, Flow *flow) {
    // A FIFO that has had no writer yet reads as ended, so the first read always polls.
    for (bool must_poll = !wait || !stream->started;; must_poll = true) {
        if (must_poll && !readable(stream, wait)) {
            *flow = FLOW_STALLED;
            return OK;
        }
        ssize_t got = read(stream->descriptor, stream->chunk + stream->zlib.avail_in, CHUNK - stream->zlib.avail_in);
        if (got >= 0) {
            stream->zlib.next_in = stream->chunk;
            stream->zlib.avail_in += (uInt)got;
            stream->started = true;
            stream->ended = got == 0;
            return OK;
        }
        if (errno != EINTR && errno != EAGAIN)
            return fail_errno(FAULT_SYSTEM, "cannot read");
    }
}

static Status detect_packing(ByteStream *stream, bool wait, Flow *flow) {
    TRY(fill_chunk(stream, wait, flow));
    uInt size = stream->zlib.avail_in;
    if (size >= 2 && stream->chunk[0] == 0x1f && stream->chunk[1] == 0x8b) {
        if (inflateInit2(&stream->zlib, GZIP_WINDOW_BITS) != Z_OK)
            return fail_memory();
        stream->packing = PACKING_GZIP;
    } else if (stream->ended || size >= 2 || (size == 1 && stream->chunk[0] != 0x1f)) {
        stream->packing = PACKING_PLAIN;
    }
    return OK;
}

static Status inflate_chunk(ByteStream *stream, TextBuffer *out) {
    z_stream *zlib = &stream->zlib;
    if (!stream->in_member) {
        for (; zlib->avail_in && !*zlib->next_in; zlib->avail_in--) // gzip allows zeros after a member
            zlib->next_in++;
        if (!zlib->avail_in)
            return OK;
        inflateReset(zlib);
    }
    TRY(RESERVE(out->text, out->capacity, out->size + CHUNK + 1));
    zlib->next_out = (Bytef *)out->text + out->size;
    zlib->avail_out = CHUNK;
    int result = inflate(zlib, Z_SYNC_FLUSH);
    out->size += CHUNK - zlib->avail_out;
    out->text[out->size] = '\0';
    stream->in_member = result != Z_STREAM_END;
    stream->more_to_inflate = stream->in_member && !zlib->avail_out;
    if (result == Z_MEM_ERROR)
        return fail_memory();
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        return fail(FAULT_INPUT, "the gzip data is corrupt (%s)", zlib->msg ? zlib->msg : "no detail");
    return OK;
}

Status byte_stream_read(ByteStream *stream, bool wait, TextBuffer *out, Flow *flow) {
    *flow = FLOW_MORE;
    if (stream->packing == PACKING_UNKNOWN)
        return detect_packing(stream, wait, flow);
    if (stream->zlib.avail_in || stream->more_to_inflate) {
        if (stream->packing == PACKING_GZIP)
            return inflate_chunk(stream, out);
        size_t size = stream->zlib.avail_in;
        stream->zlib.avail_in = 0;
        return text_buffer_add(out, (const char *)stream->chunk, size);
    }
    if (!stream->ended)
        return fill_chunk(stream, wait, flow);
    *flow = FLOW_ENDED;
    return stream->in_member ? fail(FAULT_INPUT, "the gzip data is truncated") : OK;
}

bool byte_stream_is_file(const ByteStream *stream, const char *path) {
    struct stat other;
    return S_ISREG(stream->info.st_mode) && !stat(path, &other) && other.st_dev == stream->info.st_dev &&
           other.st_ino == stream->info.st_ino;
}

void byte_stream_close(ByteStream *stream) {
    if (!stream)
        return;
    if (stream->packing == PACKING_GZIP)
        inflateEnd(&stream->zlib);
    if (stream->descriptor >= 0)
        close(stream->descriptor);
    free(stream);
}
