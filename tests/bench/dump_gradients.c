// Writes a model's gradients for the lines of `clseq score --json`, as the peer's `score --grads` does: one batch,
// fp32, no dropout, smoothing 0.1, per target token. Prints the device's name.
#include "base/memory.h"
#include "device_words.h"
#include "seq2seq/model.h"
#include "seq2seq/network/pass.h"

#include <stdio.h>
#include <string.h>

enum { MOST_EXAMPLES = 256, MOST_TOKENS = 1 << 16 };

typedef struct {
    Example examples[MOST_EXAMPLES];
    int32_t ids[MOST_TOKENS];
    int count, id_count;
} IdBatch;

typedef struct {
    Ops *ops;
    Model model;
    IdBatch *batch;
    Pass *pass;
    Pool pool;
    float *gradient;
} Dump;

static Status read_sentence(const json_t *ids, int vocabulary, IdBatch *batch, Sentence *sentence) {
    size_t length = json_array_size(ids);
    if (length == 0 || length > (size_t)(MOST_TOKENS - batch->id_count))
        return fail(FAULT_INPUT, "no ids, or more than %d in all", MOST_TOKENS);
    *sentence = (Sentence){batch->ids + batch->id_count, (int)length};
    for (size_t i = 0; i < length; i++) {
        json_int_t id = json_integer_value(json_array_get(ids, i));
        if (id < 1 || id >= vocabulary)
            return fail(FAULT_INPUT, "id %lld is not a token of the model", id);
        batch->ids[batch->id_count++] = (int32_t)id;
    }
    return OK;
}

static Status read_example(const char *line, int vocabulary, IdBatch *batch) {
    if (batch->count == MOST_EXAMPLES)
        return fail(FAULT_INPUT, "more than %d lines", MOST_EXAMPLES);
    Example *example = &batch->examples[batch->count++];
    json_t *row = json_loads(line, 0, NULL);
    Status status = read_sentence(json_object_get(row, "source_ids"), vocabulary, batch, &example->source);
    if (!status)
        status = read_sentence(json_object_get(row, "target_ids"), vocabulary, batch, &example->target);
    json_decref(row);
    return status;
}

static Status read_batch(const char *path, int vocabulary, IdBatch *batch) {
    LineReader *reader = NULL;
    TRY(lines_open(path, (TextOptions){0}, &reader));
    Line line;
    Status status = OK;
    while (!status && !(status = lines_next(reader, &line)) && line.text)
        status = status_prefix(read_example(line.text, vocabulary, batch), "%s:%zu", path, line.number);
    lines_close(reader);
    return status || batch->count ? status : fail(FAULT_INPUT, "%s is empty", path);
}

static Status backpropagate(Dump *dump) {
    const IdBatch *batch = dump->batch;
    int longest_source = 0, longest_target = 0, target_tokens = 0;
    for (int i = 0; i < batch->count; i++) {
        longest_source = max_int(longest_source, batch->examples[i].source.length);
        longest_target = max_int(longest_target, batch->examples[i].target.length);
        target_tokens += batch->examples[i].target.length;
    }
    PassCapacity capacity = {.sentences = batch->count,
                             .source_length = longest_source,
                             .source_rows = batch->count * longest_source,
                             .target_rows = batch->count * longest_target};
    TRY(pass_create(dump->model.network, capacity, &dump->pass));
    TrainingSlice slice = {.examples = batch->examples,
                           .count = batch->count,
                           .regularisation.smoothing = 0.1F,
                           .gradient_scale = 1 / (float)target_tokens};
    return pass_train(dump->pass, &slice, pool_tensor(&dump->pool, TYPE_F32, 1, 1));
}

// Unlike in a model file, a folded bias is not zero here: it has the gradient of the bias that it is folded into.
static Status write_gradient(Dump *dump, const char *path) {
    const Parameters *parameters = &dump->model.network->parameters;
    TRY(ALLOCATE(dump->gradient, parameters->size));
    TRY(ops_download(dump->ops, parameters->gradient, dump->gradient));
    StoredTensor tensors[MAX_NAMED_WEIGHTS];
    for (int i = 0; i < parameters->named_count; i++) {
        const NamedWeight *weight = &parameters->named[i];
        tensors[i] = (StoredTensor){.name = weight->name,
                                    .type = STORED_F32,
                                    .rank = weight->rank,
                                    .shape = {(size_t)weight->rows},
                                    .data = dump->gradient + weight->offset};
        tensors[i].shape[weight->rank - 1] = (size_t)weight->columns;
    }
    return safetensors_write(path, tensors, (size_t)parameters->named_count, NULL, 0);
}

static Status run(Dump *dump, int argc, char **argv) {
    if (argc < 4 || argc % 2)
        return fail(FAULT_INPUT, "usage: dump_gradients MODEL IDS OUTPUT " DEVICE_WORDS);
    OpsRequest request;
    TRY(parse_device(argc - 4, argv + 4, &request));
    TRY(ops_open(&request, &dump->ops));
    dump->pool.ops = dump->ops;
    puts(dump->ops->name);
    TRY(model_load(dump->ops, argv[1], true, &dump->model));
    TRY(ALLOCATE(dump->batch, 1));
    TRY(read_batch(argv[2], dump->model.network->architecture.vocabulary, dump->batch));
    TRY(backpropagate(dump));
    return write_gradient(dump, argv[3]);
}

int main(int argc, char **argv) {
    Dump dump = {0};
    Status status = run(&dump, argc, argv);
    if (dump.ops) {
        pass_free(dump.pass);
        pool_release(&dump.pool);
        model_release(&dump.model);
        ops_close(dump.ops);
    }
    free(dump.batch);
    free(dump.gradient);
    if (!status)
        return 0;
    fprintf(stderr, "dump_gradients: %s\n", status_message(status));
    status_free(status);
    return 1;
}
