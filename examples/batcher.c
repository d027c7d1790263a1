/* A request batcher. Requests of different lengths lie in their callers' buffers. They are padded
 * into one batch on the device, a two-layer network scores every token, and the scores go back into
 * the callers' buffers. It runs on every device, and checks itself against plain loops. */
#include <tenon.h>

#include <math.h>
#include <stdio.h>

enum { REQUESTS = 200, LONGEST = 12, FEATURES = 8, HIDDEN = 16, CLASSES = 4 };

typedef struct {
    float tokens[LONGEST][FEATURES];
    float scores[LONGEST][CLASSES];
    int64_t length;
} request;

static request requests[REQUESTS];
static float first_layer[FEATURES][HIDDEN], second_layer[HIDDEN][CLASSES];

/* A failure makes every later call fail too, so the chain needs no checks of its own. */
static tn_array *score(tn_scope *scope, const tn_array *batch, const tn_array *first,
                       const tn_array *second) {
    tn_array *hidden = tn_defer(scope, tn_matmul(batch, first));
    hidden = tn_defer(scope, tn_maximum(hidden, tn_defer(scope, tn_scalar(0))));
    tn_array *logits = tn_defer(scope, tn_matmul(hidden, second));
    tn_array *peak = tn_defer(scope, tn_max(logits, TN_AXES(-1), true));
    tn_array *odds = tn_defer(scope, tn_exp(tn_defer(scope, tn_subtract(logits, peak))));
    tn_array *total = tn_defer(scope, tn_sum(odds, TN_AXES(-1), TN_DEFAULT_DTYPE, true));
    return tn_defer(scope, tn_divide(odds, total));
}

static bool serve(tn_device *device) {
    const void *inputs[REQUESTS];
    void *outputs[REQUESTS];
    int64_t lengths[REQUESTS];
    for (int i = 0; i < REQUESTS; i++) {
        inputs[i] = requests[i].tokens;
        outputs[i] = requests[i].scores;
        lengths[i] = requests[i].length;
    }
    tn_scope *scope = tn_scope_new();
    tn_array *first = tn_defer(scope, tn_from_host(first_layer, TN_DIMS(FEATURES, HIDDEN),
                                                   TN_FLOAT32, TN_ROW_MAJOR, device));
    tn_array *second = tn_defer(scope, tn_from_host(second_layer, TN_DIMS(HIDDEN, CLASSES),
                                                    TN_FLOAT32, TN_ROW_MAJOR, device));
    tn_array *batch = tn_defer(
        scope, tn_empty(TN_DIMS(REQUESTS, LONGEST, FEATURES), TN_FLOAT32, TN_ROW_MAJOR, device));
    const bool served =
        tn_stack_padded_from_host(batch, REQUESTS, inputs, lengths, tn_none()) == TN_OK &&
        tn_unstack_padded_to_host(REQUESTS, outputs, lengths, score(scope, batch, first, second)) ==
            TN_OK;
    tn_scope_release(scope);
    return served;
}

static bool token_is_right(const float *token, const float *scores) {
    double logits[CLASSES] = {0}, total = 0;
    for (int unit = 0; unit < HIDDEN; unit++) {
        double sum = 0;
        for (int i = 0; i < FEATURES; i++) sum += (double)token[i] * first_layer[i][unit];
        for (int i = 0; i < CLASSES; i++) logits[i] += fmax(sum, 0) * second_layer[unit][i];
    }
    for (int i = 0; i < CLASSES; i++) total += exp(logits[i]);
    bool right = true;
    for (int i = 0; i < CLASSES; i++) right &= fabs(scores[i] - exp(logits[i]) / total) < 1e-4;
    return right;
}

static float noise(void) {
    static int count;
    count++;
    return (float)sin(count * 12.9898);
}

int main(void) {
    for (int i = 0; i < FEATURES * HIDDEN; i++) first_layer[i / HIDDEN][i % HIDDEN] = noise();
    for (int i = 0; i < HIDDEN * CLASSES; i++) second_layer[i / CLASSES][i % CLASSES] = noise();
    for (size_t index = 0; index < tn_device_count(); index++) {
        for (int i = 0; i < REQUESTS; i++) {
            requests[i].length = i * 7 % (LONGEST + 1);
            for (int j = 0; j < LONGEST * FEATURES; j++)
                requests[i].tokens[j / FEATURES][j % FEATURES] = noise();
        }
        tn_device *device = tn_device_at(index);
        if (!serve(device)) {
            fprintf(stderr, "%s\n", tn_error_message());
            return 1;
        }
        int wrong = 0;
        for (const request *one = requests; one < requests + REQUESTS; one++) {
            for (int token = 0; token < one->length; token++)
                wrong += !token_is_right(one->tokens[token], one->scores[token]);
        }
        printf("%s: %d requests, %d wrong tokens\n", tn_device_name(device), REQUESTS, wrong);
        if (wrong) return 1;
    }
    return 0;
}
