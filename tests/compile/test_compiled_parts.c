/* Views of a complex array's parts, in a compiled function and through DLPack. */
#include "support/support.h"

#include "tenon_scoped.h"

/* Reads and writes an argument and a temporary both whole and by parts, and returns parts of each.
 */
static tn_status body(void *context, tn_array **results, size_t count, tn_array *const *arguments) {
    (void)context, (void)count;
    tn_scope *scope = tn_scope_new();
    TN_USING(scope);
    tn_array *z = arguments[0], *w = tn_add(z, z), *real = tn_real_view(w), *imag = tn_imag_view(w);
    const bool failed = tn_add_into(imag, real, tn_imag_view(z)) || tn_multiply_into(w, w, real) ||
                        tn_assign(tn_real_view(z), imag) || tn_add_into(z, z, w);
    if (!failed) {
        results[0] = tn_retain(imag);
        results[1] = tn_retain(tn_real_view(z));
    }
    tn_scope_release(scope);
    return failed ? tn_error_code() : TN_OK;
}

TEST(a_replay_follows_writes_through_the_parts) {
    for (int64_t length = 1; length < 200; length += 130) {
        tn_function *function = tn_compile(body, NULL, 2);
        for (int call = 0; call < 3; call++) {
            tn_array *z = test_random(TN_DIMS(length), TN_COMPLEX64, TEST_ROW_MAJOR, TEST_SMALL);
            tn_array *copy = keep(tn_copy(z, TN_ROW_MAJOR)), *got[2] = {NULL}, *plain[2] = {NULL};
            assert_ok(tn_call(function, got, 1, &z));
            assert_ok(body(NULL, plain, 1, &copy));
            assert_same_bits(z, copy);
            for (int i = 0; i < 2; i++) assert_same_bits(keep(got[i]), keep(plain[i]));
        }
        assert_int_equal(tn_function_recordings(function), 1);
        tn_function_release(function);
    }
}

TEST(a_part_goes_through_dlpack_in_place) {
    tn_array *z = test_vector(TN_COMPLEX64, 1, 2, 3, 4), *imag = keep(tn_imag_view(z));
    tn_array *back = keep(tn_from_dlpack(tn_to_dlpack(imag)));
    assert_values(back, 2, 4);
    assert_ok(tn_negative_into(back, back));
    assert_values(z, 1, -2, 3, -4);
}
