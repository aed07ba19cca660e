#include "seq2seq/network/network.h"

#include "base/memory.h"
#include "nn/linear.h"

static void declare_layers(Network *network) {
    const Architecture *shape = &network->architecture;
    Parameters *parameters = &network->parameters;
    int directions = shape->unidirectional ? 1 : 2;
    network->embedding = embedding_declare(parameters, "embed", shape->vocabulary, shape->width);
    network->encoder = (RecurrentStack){.cell = shape->cell,
                                        .layer_count = shape->layers,
                                        .directions = directions,
                                        .units = shape->width / directions,
                                        .only_final_state = shape->attention == ATTENTION_NONE,
                                        .residual = shape->residual,
                                        .layer_norm = shape->layer_norm,
                                        .input_width = shape->width};
    recurrent_declare(&network->encoder, parameters, "encoder");
    network->decoder = (RecurrentStack){.cell = shape->cell,
                                        .layer_count = shape->layers,
                                        .directions = 1,
                                        .units = shape->width,
                                        .residual = shape->residual,
                                        .layer_norm = shape->layer_norm,
                                        .input_width = shape->width,
                                        .feed_width = shape->input_feed ? shape->width : 0};
    recurrent_declare(&network->decoder, parameters, "decoder");
    network->attention = attention_declare(parameters, shape->attention, shape->width);
    network->output_bias = bias_declare(parameters, "out_bias", shape->vocabulary);
}

Status network_create(Ops *ops, const Architecture *architecture, bool trainable, Network **network) {
    Network *made;
    TRY(ALLOCATE(made, 1));
    made->ops = made->parameters.pool.ops = ops;
    made->architecture = *architecture;
    declare_layers(made);
    Status status = parameters_allocate(&made->parameters, trainable);
    if (status)
        network_free(made);
    else
        *network = made;
    return status;
}

void network_free(Network *network) {
    if (!network)
        return;
    parameters_release(&network->parameters);
    free(network);
}
