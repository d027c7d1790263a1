/* Windows aligns a stack to 16 bytes, and the kernels work wherever that leaves their vectors. */
#include "support/support.h"

enum { STACK_ALIGNMENT = 16, WIDEST_VECTOR = 64, SIDE = 70 };

static tn_array *mixture(const tn_array *x) {
    tn_array *y = keep(tn_matmul(keep(tn_exp(keep(tn_sin(x)))), keep(tn_matrix_transpose(x))));
    y = keep(tn_abs(keep(tn_fft_fft(keep(tn_softmax(y, -1)), SIDE, 0, TN_FFT_BACKWARD))));
    y = keep(tn_concat(TN_ARRAYS(keep(tn_sort(y, -1, false, true)), x), 1));
    return keep(tn_sum(keep(tn_multiply(y, y)), TN_ALL_AXES, TN_DEFAULT_DTYPE, false));
}

__attribute__((noinline)) static tn_array *mixture_below(size_t bytes, const tn_array *x,
                                                         uintptr_t *depth) {
    *depth = (uintptr_t)__builtin_alloca(bytes);
    return mixture(x);
}

CPU_TEST(kernels_give_the_same_bits_at_every_alignment_of_the_stack) {
    test_use_threads(1);
    FOR_EACH_DTYPE (dtype, TN_KIND_REAL_FLOATING) {
        if (dtype != TN_FLOAT32 && dtype != TN_FLOAT64) continue;
        const tn_array *noise =
            test_random(TN_DIMS(SIDE, SIDE), dtype, TEST_ROW_MAJOR, TEST_FINITE);
        const tn_array *x = keep(tn_cos(noise)), *expected = mixture(x);
        unsigned met = 0;
        for (size_t bytes = STACK_ALIGNMENT; bytes <= WIDEST_VECTOR; bytes += STACK_ALIGNMENT) {
            uintptr_t depth;
            assert_same_bits(mixture_below(bytes, x, &depth), expected);
            met |= 1U << depth % WIDEST_VECTOR / STACK_ALIGNMENT;
        }
        assert_int_equal(met, 15);
    }
}
