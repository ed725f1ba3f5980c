/* Multiplies an fp32 weight by a batch through ggml's HIP back end, as llama.cpp does, and prints how many are wrong.
 * Usage: ggml_product INPUTS OUTPUTS BATCH
 */
#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <stdio.h>
#include <stdlib.h>

static float *fill(struct ggml_tensor *tensor) {
    float *values = malloc(ggml_nbytes(tensor));
    for (int64_t index = 0; index < ggml_nelements(tensor); index++)
        values[index] = 1 + rand() % 8;
    ggml_backend_tensor_set(tensor, values, 0, ggml_nbytes(tensor));
    return values;
}

int main(int count, char **arguments) {
    if (count != 4)
        return 2;
    long inputs = atol(arguments[1]), outputs = atol(arguments[2]), batch = atol(arguments[3]), wrong = 0;
    ggml_backend_load_all();
    ggml_backend_t card = ggml_backend_init_by_name("ROCm0", NULL);
    if (!card)
        return 1;
    struct ggml_context *context = ggml_init((struct ggml_init_params){.mem_size = 1 << 20, .no_alloc = true});
    struct ggml_tensor *weight = ggml_new_tensor_2d(context, GGML_TYPE_F32, inputs, outputs);
    struct ggml_tensor *tokens = ggml_new_tensor_2d(context, GGML_TYPE_F32, inputs, batch);
    struct ggml_tensor *product = ggml_mul_mat(context, weight, tokens);
    struct ggml_cgraph *graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, product);
    ggml_backend_alloc_ctx_tensors(context, card);
    float *left = fill(weight), *right = fill(tokens), *got = fill(product);
    if (ggml_backend_graph_compute(card, graph) != GGML_STATUS_SUCCESS)
        return 1;
    ggml_backend_tensor_get(product, got, 0, ggml_nbytes(product));
    for (long token = 0; token < batch; token++)
        for (long output = 0; output < outputs; output++) {
            float expected = 0;
            for (long input = 0; input < inputs; input++)
                expected += left[output * inputs + input] * right[token * inputs + input];
            wrong += got[token * outputs + output] != expected;
        }
    printf("%ld\n", wrong);
    return 0;
}
