/* The compiled functions of compare/programs.py as loops written by hand, to show how far fusion
 * could go. They are built with -ffast-math, and so reorder sums and call the C library's vector
 * exp and tanh. They write into memory that exists. */
#include "contestant.h"

#include <math.h>
#include <string.h>

/* With fewer elements in all its inputs, waking a second thread costs more than it saves. */
enum { FEWEST_SHARED = 32768 };

/* Does the items from `begin` to `end`, and returns its part of a sum. */
typedef float loop(const compare_job *job, int64_t begin, int64_t end);

static float *input(const compare_job *job, size_t index) { return job->inputs[index].data; }

static float chain(const compare_job *job, int64_t begin, int64_t end) {
    const float *a = input(job, 0), *b = input(job, 1);
    float *restrict out = job->out;
    for (int64_t i = begin; i < end; i++) out[i] = (a[i] * b[i] + 2 * a[i] - b[i]) * 0.5f;
    return 0;
}

static float gelu(const compare_job *job, int64_t begin, int64_t end) {
    const float *a = input(job, 0);
    float *restrict out = job->out;
    /* (1 + tanh(u)) / 2 is 1 / (1 + exp(-2u)), which is cheaper. */
    for (int64_t i = begin; i < end; i++)
        out[i] = a[i] / (1 + expf(-2 * 0.7978845608f * (a[i] + 0.044715f * a[i] * a[i] * a[i])));
    return 0;
}

static float distance(const compare_job *job, int64_t begin, int64_t end) {
    const float *a = input(job, 0), *b = input(job, 1);
    float sum = 0;
    for (int64_t i = begin; i < end; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

static float softmax(const compare_job *job, int64_t begin, int64_t end) {
    const int64_t n = job->inputs[0].columns;
    for (int64_t row = begin; row < end; row++) {
        const float *a = input(job, 0) + row * n;
        float *restrict out = (float *)job->out + row * n, greatest = a[0], sum = 0;
        for (int64_t i = 0; i < n; i++) greatest = fmaxf(greatest, a[i]);
        for (int64_t i = 0; i < n; i++) sum += out[i] = expf(a[i] - greatest);
        for (int64_t i = 0; i < n; i++) out[i] /= sum;
    }
    return 0;
}

static float layer_norm(const compare_job *job, int64_t begin, int64_t end) {
    const int64_t n = job->inputs[0].columns;
    const float *weight = input(job, 1), *bias = input(job, 2);
    for (int64_t row = begin; row < end; row++) {
        const float *a = input(job, 0) + row * n;
        float *restrict out = (float *)job->out + row * n, mean = 0, squares = 0;
        for (int64_t i = 0; i < n; i++) mean += a[i];
        mean /= (float)n;
        for (int64_t i = 0; i < n; i++) squares += (a[i] - mean) * (a[i] - mean);
        const float scale = 1 / sqrtf(squares / (float)n + 1e-5f);
        for (int64_t i = 0; i < n; i++) out[i] = (a[i] - mean) * scale * weight[i] + bias[i];
    }
    return 0;
}

typedef struct {
    float x, y, z;
} state;

static state lorenz(state s) {
    return (state){10 * (s.y - s.x), s.x * (28 - s.z) - s.y, s.x * s.y - 2.5f * s.z};
}

static state moved(state s, float time, state slope) {
    return (state){s.x + time * slope.x, s.y + time * slope.y, s.z + time * slope.z};
}

static float runge_kutta(const compare_job *job, int64_t begin, int64_t end) {
    const int64_t n = job->inputs[0].columns;
    const float *x = input(job, 0), *y = input(job, 1), *z = input(job, 2), h = 0.01f;
    float *out = job->out;
#pragma GCC ivdep
    for (int64_t i = begin; i < end; i++) {
        const state s = {x[i], y[i], z[i]}, k1 = lorenz(s), k2 = lorenz(moved(s, h / 2, k1));
        const state k3 = lorenz(moved(s, h / 2, k2)), k4 = lorenz(moved(s, h, k3));
        const state next =
            moved(moved(moved(moved(s, h / 6, k1), h / 3, k2), h / 3, k3), h / 6, k4);
        out[i] = next.x, out[n + i] = next.y, out[2 * n + i] = next.z;
    }
    return 0;
}

/* The inputs are four lists of one length. */
static float adam(const compare_job *job, int64_t begin, int64_t end) {
    const size_t count = job->count / 4;
    const float rate = 0.0316227766f;
    for (size_t k = (size_t)begin; k < (size_t)end; k++) {
        const float *g = input(job, count + k);
        float *restrict p = input(job, k), *restrict m = input(job, 2 * count + k);
        float *restrict v = input(job, 3 * count + k);
        for (int64_t i = 0; i < job->inputs[k].columns; i++) {
            m[i] = 0.9f * m[i] + 0.1f * g[i];
            v[i] = 0.999f * v[i] + 0.001f * g[i] * g[i];
            p[i] -= rate * m[i] / (sqrtf(v[i]) + 1e-8f);
        }
    }
    return 0;
}

static float share(loop *run, const compare_job *job, int64_t items) {
    float sum = 0;
#pragma omp parallel for num_threads(job->threads) reduction(+ : sum)
    for (int64_t thread = 0; thread < job->threads; thread++)
        sum += run(job, items * thread / job->threads, items * (thread + 1) / job->threads);
    return sum;
}

static void copy_result(const compare_job *job, loop *run, float sum) {
    float *result = job->result;
    if (run == distance)
        *result = sum;
    else if (run != adam)
        memcpy(result, job->out, job->result_bytes);
    else
        for (size_t k = 0; k < job->count / 4; result += job->inputs[k++].columns)
            memcpy(result, input(job, k), (size_t)job->inputs[k].columns * sizeof *result);
}

double compare_run(const compare_job *job) {
    const int64_t rows = job->inputs[0].rows, columns = job->inputs[0].columns;
    const struct {
        const char *name;
        loop *run;
        int64_t items;
    } loops[] = {{"chain", chain, columns},
                 {"gelu", gelu, columns},
                 {"distance", distance, columns},
                 {"softmax", softmax, rows},
                 {"layer_norm", layer_norm, rows},
                 {"runge_kutta", runge_kutta, columns},
                 {"adam", adam, (int64_t)job->count / 4}};
    int64_t elements = 0;
    for (size_t i = 0; i < job->count; i++)
        elements += job->inputs[i].rows * job->inputs[i].columns;
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++) {
        if (strcmp(loops[i].name, job->operation) != 0) continue;
        /* Through a volatile pointer, so that the compiler keeps every repeat. */
        loop *volatile run = loops[i].run;
        float sum = 0;
        double start = compare_now();
        for (int64_t repeat = 0; repeat < job->repeats; repeat++)
            sum = elements < FEWEST_SHARED ? run(job, 0, loops[i].items)
                                           : share(run, job, loops[i].items);
        double seconds = compare_now() - start;
        if (job->result) copy_result(job, run, sum);
        return seconds;
    }
    return -1;
}

const char *compare_version(void) { return __VERSION__; }
