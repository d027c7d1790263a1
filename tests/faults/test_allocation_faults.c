/* Fails each host allocation in turn, in every family of operations. A call then either gives the
 * right result or reports a lack of memory, has written nothing, and has leaked nothing. */
#include "support/support.h"

#include "failing_heap.h"
#include "ops/linalg/calls.h"
#include "shared/dlpack_abi.h"
#include "support/files.h"

enum { SIDE = 70, PIECES = 2 * SIDE };

/* x and out are float32 (SIDE, SIDE), narrow is int16 in another layout, and mask and indices
 * suit them. Only out is ever written; `rows` are its halves of rows, in an order of their own. */
static tn_array *x, *narrow, *mask, *indices, *out, *two, *rows[PIECES], *on_host[PIECES];

static tn_array *written(tn_status status) { return status == TN_OK ? tn_retain(out) : NULL; }

/* The first of a list of results. */
static tn_array *first_of(tn_status status, int count, tn_array **results) {
    if (status != TN_OK) {
        for (int i = 0; i < count; i++) assert_null(results[i]);
        return NULL;
    }
    for (int i = 1; i < count; i++) tn_release(results[i]);
    return results[0];
}

static void check_family(tn_array *(*call)(void)) {
    x = test_random(TN_DIMS(SIDE, SIDE), TN_FLOAT32, TEST_OFFSET, TEST_SMALL);
    narrow = test_random(TN_DIMS(SIDE, SIDE), TN_INT16, TEST_COLUMN_MAJOR, TEST_SMALL);
    mask = test_random(TN_DIMS(SIDE, SIDE), TN_BOOL, TEST_COLUMN_MAJOR, TEST_SMALL);
    test_value order[SIDE];
    for (int i = 0; i < SIDE; i++) order[i] = (test_value){i * 3 % SIDE, 0};
    indices = test_array(order, TN_DIMS(SIDE), TN_INT32, TEST_REVERSED);
    out = keep(tn_copy(x, TN_ROW_MAJOR));
    two = keep(tn_scalar_int(2));
    const tn_array *halves = keep(tn_reshape(out, TN_DIMS(PIECES, SIDE / 2)));
    for (int i = 0; i < PIECES; i++) {
        rows[i] = keep(tn_select(halves, 0, i * 3 % PIECES));
        on_host[i] = keep(tn_to_device(rows[i], tn_cpu()));
    }

    /* A thread's first failure may allocate its record, which then stays. */
    assert_null(tn_retain(NULL));
    /* With no cache, every request reaches the heap. */
    assert_ok(tn_configure(TN_SETTING_CACHE_BYTES, 0));
    test_use_threads(2);
    const tn_array *expected = keep(tn_copy(keep(call()), TN_ROW_MAJOR));
    for (int lasting = 0; lasting < 2; lasting++) {
        bool refused = true;
        for (int successes = 0; refused; successes++) {
            test_case("after %d allocations, lasting %d", successes, lasting);
            assert_ok(tn_assign(out, x));
            tn_error_clear();
            heap_start_failing(successes, lasting);
            tn_array *result = call();
            refused = heap_stop_failing();
            if (result) {
                assert_same_bits(result, expected);
                tn_release(result);
            } else {
                if (!refused || tn_error_code() != TN_ERROR_MEMORY)
                    test_fail("status %d: %s", tn_error_code(), tn_error_message());
                assert_same_bits(out, x);
            }
            assert_true(refused || successes > 0);
            assert_ok(tn_synchronize(test_device));
            assert_ok(tn_device_trim(test_device));
            if (test_device == tn_cpu()) assert_int_equal(heap_live_blocks(), 0);
        }
    }
}

/* A test of a block of calls that returns a new reference, or NULL on failure. */
#define FAMILY_ON(reach, name)                                                                     \
    static tn_array *name(void);                                                                   \
    TEST_DEFINE(name##_survives_each_failed_allocation, reach) { check_family(name); }             \
    static tn_array *name(void)
#define FAMILY(name) FAMILY_ON(TEST_EVERYWHERE, name)
/* For what is composed of plans that other families cover, at the price of many kernels. */
#define CPU_FAMILY(name) FAMILY_ON(TEST_ON_CPU, name)

FAMILY(full) { return tn_full(TN_DIMS(SIDE), two, TN_FLOAT32, test_device); }
CPU_FAMILY(arange) { return tn_arange(two, tn_none(), tn_none(), TN_FLOAT32, test_device); }
CPU_FAMILY(linspace) { return tn_linspace(two, two, SIDE, TN_FLOAT16, test_device, true); }
CPU_FAMILY(eye) { return tn_eye(SIDE, SIDE, 1, TN_FLOAT32, test_device); }
CPU_FAMILY(mapped_eye) { return tn_eye(SIDE, 1000, 1, TN_FLOAT32, test_device); }
CPU_FAMILY(tril) { return tn_tril(x, 0); }
CPU_FAMILY(random_normal) {
    return tn_random_normal(&(tn_rng){1, 0}, 0, 1, TN_DIMS(SIDE), TN_FLOAT32, test_device);
}
CPU_FAMILY(random_permutation) { return tn_random_permutation(&(tn_rng){1, 0}, SIDE, test_device); }
CPU_FAMILY(random_choice) {
    return tn_random_choice(&(tn_rng){1, 0}, SIDE, TN_DIMS(9), false, indices, test_device);
}
CPU_FAMILY(meshgrid) {
    tn_array *results[2] = {0};
    return first_of(tn_meshgrid(results, TN_ARRAYS(indices, indices), TN_INDEXING_XY), 2, results);
}

FAMILY(to_device) { return tn_to_device(x, tn_cpu()); }
FAMILY(from_host) {
    return tn_from_host((float[SIDE]){1}, TN_DIMS(SIDE), TN_FLOAT32, TN_ROW_MAJOR, test_device);
}
FAMILY(reshape) { return tn_reshape(narrow, TN_DIMS(-1)); }
FAMILY(unstack) {
    tn_array *results[SIDE] = {0};
    return first_of(tn_unstack(results, x, 1), SIDE, results);
}
FAMILY(wrap) {
    tn_memory memory = {.struct_size = sizeof memory};
    return tn_memory_of(&memory, out) ? NULL : tn_wrap(&memory, TN_DIMS(SIDE), NULL, TN_FLOAT32);
}
CPU_FAMILY(scope) {
    tn_scope *held = tn_scope_new();
    tn_array *last = tn_defer(held, tn_retain(x));
    for (int i = 0; i < 100; i++) last = tn_defer(held, tn_matrix_transpose(last));
    last = tn_retain(last);
    tn_scope_release(held);
    return last;
}

FAMILY(mixed_add) { return tn_add(x, narrow); }
CPU_FAMILY(where) { return tn_where(mask, x, two); }
CPU_FAMILY(clip) { return tn_clip(x, narrow, two); }
FAMILY(overlapping_add) {
    tn_array *transposed = tn_matrix_transpose(out);
    const tn_status status = tn_add_into(out, out, transposed);
    tn_release(transposed);
    return written(status);
}

FAMILY(concat) { return tn_concat(PIECES, rows, 0); }
CPU_FAMILY(mixed_stack) { return tn_stack(TN_ARRAYS(x, narrow, mask), 1); }
FAMILY(overlapping_stack) {
    tn_array *whole = tn_reshape(out, TN_DIMS(SIDE / 2, PIECES));
    const tn_status status = tn_stack_into(whole, PIECES, rows, 1);
    tn_release(whole);
    return written(status);
}
FAMILY(concat_from_host) {
    tn_array *whole = tn_reshape(out, TN_DIMS(-1));
    const tn_status status = tn_concat_into(whole, PIECES, on_host, 0);
    tn_release(whole);
    return written(status);
}
FAMILY(overlapping_split) {
    tn_array *whole = tn_reshape(out, TN_DIMS(-1));
    const tn_status status = tn_split_into(PIECES, rows, whole, 0);
    tn_release(whole);
    return written(status);
}
FAMILY(padding) { return tn_stack_padded(TN_ARRAYS(rows[0], indices), two); }
FAMILY(joint) {
    tn_joint *all = tn_joint_new(PIECES, rows, TN_FLAT);
    tn_array *whole = tn_joint_read(all), *flipped = tn_flip(whole, TN_ALL_AXES);
    const tn_status status = tn_joint_write(all, flipped);
    tn_release(flipped);
    tn_release(whole);
    tn_joint_release(all);
    return written(status);
}
CPU_FAMILY(roll) { return tn_roll(x, 2, (int64_t[]){3, -5}, (int[]){0, 1}); }
CPU_FAMILY(repeat) { return tn_repeat(x, indices, 0); }
CPU_FAMILY(tile) { return tn_tile(narrow, TN_DIMS(2, 1, 2)); }

FAMILY(sum) { return tn_sum(x, TN_AXES(0), TN_DEFAULT_DTYPE, false); }
CPU_FAMILY(deviation) { return tn_std(x, TN_ALL_AXES, 1, true); }
CPU_FAMILY(argmax) { return tn_argmax(narrow, TN_FLAT, false); }
FAMILY(scan) { return tn_cumulative_sum(x, 0, TN_DEFAULT_DTYPE, true); }
CPU_FAMILY(scan_after_initial) {
    tn_array *shorter = tn_slice(out, 0, 0, -1, 1);
    const tn_status status = tn_cumulative_sum_into(out, shorter, 0, true);
    tn_release(shorter);
    return written(status);
}
CPU_FAMILY(diff) { return tn_diff(x, 0, 2, x, tn_none()); }

FAMILY(matmul_in_place) { return written(tn_matmul_into(out, out, out)); }
CPU_FAMILY(mixed_gemm) {
    return written(tn_gemm_into(out, 2, x, TN_TRANSPOSED, narrow, TN_AS_IS, 3, out));
}
CPU_FAMILY(vecdot) { return tn_vecdot(x, narrow, -1); }
CPU_FAMILY(tensordot) { return tn_tensordot(x, narrow, 2, NULL, NULL); }

/* A matrix of this order whose diagonal is strong, and what a function makes of it. */
static tn_array *of_matrix(matrix_function f, int64_t order, tn_linalg_errors errors) {
    tn_scope *held = tn_scope_new();
    const tn_array *unit = tn_defer(held, tn_eye(order, order, 0, TN_FLOAT32, test_device));
    const tn_array *a = tn_defer(held, tn_add(unit, tn_defer(held, tn_scalar(0.25))));
    tn_array *results[MOST_RESULTS] = {0};
    const tn_status status = call_function(f, results, a, unit, errors);
    tn_scope_release(held);
    return first_of(status, functions[f].results, results);
}
FAMILY(small_inverse) { return of_matrix(INVERSE, 3, TN_LINALG_FAIL); }
FAMILY(eig) { return of_matrix(EIG, 3, TN_LINALG_FAIL); }
CPU_FAMILY(blocked_solve) { return of_matrix(SOLVE, 200, TN_LINALG_NAN); }
CPU_FAMILY(blocked_cholesky) { return of_matrix(CHOLESKY, 200, TN_LINALG_FAIL); }
CPU_FAMILY(blocked_qr) { return of_matrix(QR, 200, TN_LINALG_FAIL); }
CPU_FAMILY(slogdet) { return of_matrix(SLOGDET, 200, TN_LINALG_FAIL); }
CPU_FAMILY(negative_power) { return of_matrix(POWER, 20, TN_LINALG_FAIL); }
CPU_FAMILY(large_eig) { return of_matrix(EIG, 102, TN_LINALG_FAIL); }
CPU_FAMILY(svd) { return of_matrix(SVD, 20, TN_LINALG_FAIL); }
CPU_FAMILY(pinv) { return of_matrix(PINV, 20, TN_LINALG_FAIL); }
CPU_FAMILY(lstsq) { return of_matrix(LSTSQ, 20, TN_LINALG_NAN); }
CPU_FAMILY(nuclear_norm) { return of_matrix(NUCLEAR, 20, TN_LINALG_FAIL); }
CPU_FAMILY(vector_norm) { return tn_linalg_vector_norm(narrow, TN_AXES(0), false, 3); }
CPU_FAMILY(trace) { return tn_linalg_trace(x, 1, TN_DEFAULT_DTYPE); }
CPU_FAMILY(outer) { return tn_linalg_outer(rows[0], indices); }
CPU_FAMILY(cross) {
    tn_array *three = tn_slice(x, 1, 0, 3, 1), *result = tn_linalg_cross(three, three, -1);
    tn_release(three);
    return result;
}

FAMILY(take) { return tn_take(x, indices, 1); }
CPU_FAMILY(take_along_axis) { return tn_take_along_axis(x, narrow, 0); }
CPU_FAMILY(mask_read) {
    return tn_getitem(x, 1, &(tn_index){.kind = TN_INDEX_ARRAY, .array = mask});
}
FAMILY(overlapping_scatter) {
    return written(tn_setitem(out, 1, &(tn_index){.kind = TN_INDEX_ARRAY, .array = indices}, out));
}
FAMILY(nonzero) {
    tn_array *results[2] = {0};
    return first_of(tn_nonzero(results, mask), 2, results);
}
FAMILY(sort) { return tn_sort(narrow, 1, true, true); }
CPU_FAMILY(searchsorted) { return tn_searchsorted(indices, x, TN_SIDE_LEFT, indices); }
CPU_FAMILY(isin) { return tn_isin(x, indices, false); }
CPU_FAMILY(isin_by_table) { return tn_isin(narrow, indices, false); }
CPU_FAMILY(unique) {
    tn_array *results[4] = {0};
    return first_of(tn_unique_all(results + 1, results + 2, results, results + 3, x), 4, results);
}

CPU_FAMILY(softmax) { return tn_softmax(narrow, 1); }
FAMILY(overlapping_softmax) {
    tn_array *flipped = tn_flip(out, TN_AXES(0));
    const tn_status status = tn_log_softmax_into(out, flipped, 1);
    tn_release(flipped);
    return written(status);
}
CPU_FAMILY(logsumexp) { return tn_logsumexp(x, TN_ALL_AXES, false); }
FAMILY(top_k) {
    tn_array *results[2] = {0};
    return first_of(tn_top_k(results + 1, results, x, 5, 0, true), 2, results);
}
FAMILY(overlapping_scatter_reduce) {
    return written(tn_scatter_reduce_into(out, indices, out, TN_COMBINE_SUM, 0));
}
CPU_FAMILY(flat_scatter_reduce) {
    tn_array *transposed = tn_matrix_transpose(out);
    const tn_status status =
        tn_scatter_reduce_into(transposed, indices, two, TN_COMBINE_PROD, TN_FLAT);
    tn_release(transposed);
    return written(status);
}
CPU_FAMILY(bincount) { return tn_bincount(indices, tn_none(), 0); }

/* A family whose calls get segments that cut SIDE rows, and a scope. */
#define SEGMENTS_FAMILY(reach, name)                                                               \
    static tn_array *name##_of(const tn_segments *s, tn_scope *held);                              \
    FAMILY_ON(reach, segments_##name) { return with_segments(name##_of); }                         \
    static tn_array *name##_of(const tn_segments *s, tn_scope *held __attribute__((unused)))

static tn_array *with_segments(tn_array *(*call)(const tn_segments *, tn_scope *)) {
    tn_scope *held = tn_scope_new();
    const int32_t lengths[] = {3, 0, SIDE - 4, 1};
    tn_segments *s = tn_segments_new(
        tn_defer(held, tn_from_host(lengths, TN_DIMS(4), TN_INT32, TN_ROW_MAJOR, tn_cpu())),
        test_device);
    tn_array *result = call(s, held);
    tn_segments_release(s);
    tn_scope_release(held);
    return result;
}

SEGMENTS_FAMILY(TEST_EVERYWHERE, sum) { return tn_segments_sum(s, x, TN_DEFAULT_DTYPE); }
SEGMENTS_FAMILY(TEST_ON_CPU, complex_variance) {
    return tn_segments_var(s, tn_defer(held, tn_astype(narrow, TN_COMPLEX64)), 0);
}
SEGMENTS_FAMILY(TEST_ON_CPU, scan) { return tn_segments_cumulative_sum(s, narrow, TN_BOOL); }
SEGMENTS_FAMILY(TEST_ON_CPU, softmax) { return tn_segments_softmax(s, narrow); }
SEGMENTS_FAMILY(TEST_EVERYWHERE, argsort) { return tn_segments_argsort(s, x, true); }
SEGMENTS_FAMILY(TEST_EVERYWHERE, padding) {
    const tn_array *batch =
        tn_defer(held, tn_segments_pad(s, x, two, TN_SIDE_LEFT, 8, TN_DEFAULT_LENGTH, 0));
    return tn_segments_unpad(s, batch, TN_SIDE_RIGHT);
}
SEGMENTS_FAMILY(TEST_ON_CPU, mask) {
    return tn_segments_mask(s, TN_SIDE_LEFT, 1, TN_DEFAULT_LENGTH, 0);
}
SEGMENTS_FAMILY(TEST_ON_CPU, expand) {
    return tn_segments_expand(s, tn_defer(held, tn_segments_lengths(s)));
}
SEGMENTS_FAMILY(TEST_EVERYWHERE, matmul) {
    return tn_segments_matmul(s, x,
                              tn_defer(held, tn_broadcast_to(narrow, TN_DIMS(4, SIDE, SIDE))));
}
SEGMENTS_FAMILY(TEST_EVERYWHERE, split) {
    tn_segments *again = tn_segments_from_argument(tn_defer(held, tn_segments_argument(s)));
    tn_array *results[4] = {0};
    const tn_status status = tn_segments_split(results, again, x);
    tn_segments_release(again);
    return first_of(status, 4, results);
}
SEGMENTS_FAMILY(TEST_ON_CPU, take) {
    tn_array *values = NULL;
    tn_segments *taken = NULL;
    const tn_status status =
        tn_segments_take(&values, &taken, s, narrow,
                         tn_defer(held, tn_bitwise_and(indices, tn_defer(held, tn_scalar_int(3)))));
    tn_segments_release(taken);
    return first_of(status, 1, &values);
}
FAMILY(pack) {
    tn_array *values = NULL;
    tn_segments *s = NULL;
    const tn_status status = tn_pack(&values, &s, PIECES, on_host, test_device);
    tn_segments_release(s);
    return first_of(status, 1, &values);
}

FAMILY(fft) { return tn_fft_fft(x, 64, -1, TN_FFT_BACKWARD); }
CPU_FAMILY(prime_fft) { return tn_fft_ifft(narrow, 211, 0, TN_FFT_ORTHO); }
CPU_FAMILY(rfftn) { return tn_fft_rfftn(x, NULL, TN_ALL_AXES, TN_FFT_BACKWARD); }
CPU_FAMILY(irfftn) { return tn_fft_irfftn(x, NULL, TN_ALL_AXES, TN_FFT_BACKWARD); }
CPU_FAMILY(fftfreq) { return tn_fft_fftfreq(SIDE, 0.5, TN_FLOAT32, test_device); }
CPU_FAMILY(fftshift) { return tn_fft_fftshift(x, TN_ALL_AXES); }

FAMILY(npy) { return tn_save("x.npy", x) ? NULL : tn_load("x.npy", test_device); }

static tn_array *through_archive(const char *path) {
    if (tn_archive_save(path, 2, (const char *[]){"x", "mask"}, (tn_array *[]){x, mask}, 0)) {
        if (tn_error_code() == TN_ERROR_UNSUPPORTED && !heap_stop_failing()) skip();
        return NULL;
    }
    tn_archive *archive = tn_archive_load(path, test_device);
    tn_array *found = tn_archive_find(archive, "mask");
    tn_archive_release(archive);
    return found;
}
CPU_FAMILY(npz) { return through_archive("x.npz"); }
CPU_FAMILY(safetensors) { return through_archive("x.safetensors"); }

static char stream[1 << 15];

static int64_t read_stream(void *position, void *to, size_t bytes) {
    memcpy(to, stream + *(size_t *)position, bytes);
    *(size_t *)position += bytes;
    return (int64_t)bytes;
}

/* Saves to a block, turns x's dtype into one that is skipped, and loads through a pipe. */
static tn_array *through_stream(tn_file_format format, const char *dtype,
                                const char *const *metadata) {
    tn_file file = {
        .struct_size = sizeof file, .data = stream, .bytes = sizeof stream, .format = format};
    if (tn_file_save(&file, 2, (const char *[]){"x", "mask"}, (tn_array *[]){x, mask}, metadata,
                     0)) {
        if (tn_error_code() == TN_ERROR_UNSUPPORTED && !heap_stop_failing()) skip();
        return NULL;
    }
    *find_text(stream, sizeof stream, dtype) = 'U';
    size_t position = 0;
    file = (tn_file){.struct_size = sizeof file, .read = read_stream, .context = &position};
    tn_archive *archive = tn_file_load(&file, 0, NULL, test_device);
    tn_array *found = tn_archive_find(archive, "mask");
    tn_archive_release(archive);
    return found;
}
CPU_FAMILY(npz_stream) { return through_stream(TN_FILE_NPZ, "f4'", NULL); }
CPU_FAMILY(safetensors_stream) {
    return through_stream(TN_FILE_SAFETENSORS, "F32", (const char *[]){"key", "value", NULL});
}

FAMILY(einsum) { return tn_einsum("ij,jk,kl,lm,mn->ni", TN_ARRAYS(x, narrow, x, narrow, narrow)); }
FAMILY(median) { return tn_median(x, TN_AXES(0), false); }
FAMILY(allclose) { return tn_allclose(x, narrow, 0.5, 1, true); }
FAMILY(nan_to_num) { return tn_nan_to_num(x, two, tn_none(), narrow); }
FAMILY(pad) { return tn_pad(x, TN_DIMS(2), TN_PAD_CONSTANT, two); }
FAMILY(pad_reflecting) { return tn_pad(x, TN_DIMS(2), TN_PAD_REFLECT, tn_none()); }

CPU_FAMILY(format) {
    char text[256] = {0};
    if (tn_format(text, sizeof text, x) < 0) return NULL;
    return tn_from_host(text, TN_DIMS(sizeof text), TN_INT8, TN_ROW_MAJOR, test_device);
}
CPU_FAMILY(dlpack) {
    dl_versioned *tensor = (dl_versioned *)tn_to_dlpack(x);
    tn_array *imported = tn_from_dlpack((struct DLManagedTensorVersioned *)tensor);
    if (tensor && !imported) tensor->deleter(tensor);
    return imported;
}

/* A chain with a fold, a check, and a plan that is not fused. */
static tn_status compiled_body(void *context, tn_array **results, size_t count,
                               tn_array *const *arguments) {
    (void)context, (void)count;
    tn_scope *scope = tn_scope_new();
    const tn_array *sum = tn_defer(scope, tn_add(arguments[0], narrow));
    const tn_array *peak = tn_defer(scope, tn_max(sum, TN_AXES(-1), true));
    const tn_array *taken = tn_defer(scope, tn_take(sum, indices, 0));
    results[0] = tn_multiply(tn_defer(scope, tn_subtract(taken, peak)), arguments[1]);
    tn_scope_release(scope);
    return results[0] ? TN_OK : tn_error_code();
}

/* The first call records, unless memory fails it, and the second replays. */
FAMILY(compiled) {
    tn_function *function = tn_compile(compiled_body, NULL, 1);
    tn_array *result = NULL;
    for (int turn = 0; turn < 2; turn++) {
        tn_release(result);
        result = NULL;
        if (tn_call(function, &result, TN_ARRAYS(x, two))) break;
    }
    tn_function_release(function);
    return result;
}
CPU_FAMILY(explain) {
    char text[512] = {0};
    tn_function *function = tn_compile(compiled_body, NULL, 1);
    const int64_t length = tn_explain(text, sizeof text, function, TN_ARRAYS(x, two));
    tn_function_release(function);
    if (length < 0) return NULL;
    return tn_from_host(text, TN_DIMS(sizeof text), TN_INT8, TN_ROW_MAJOR, test_device);
}

CPU_TEST(a_warm_compiled_call_asks_the_heap_for_nothing) {
    /* Under AddressSanitizer the pool keeps no block. */
#ifdef TEST_SANITIZED
    skip();
#endif
    narrow = test_random(TN_DIMS(SIDE, SIDE), TN_INT16, TEST_COLUMN_MAJOR, TEST_SMALL);
    indices = keep(tn_zeros(TN_DIMS(SIDE), TN_INT32, test_device));
    tn_array *arguments[] = {keep(tn_astype(narrow, TN_FLOAT32)), keep(tn_scalar(2))};
    tn_function *function = tn_compile(compiled_body, NULL, 1);
    for (int threads = 1; threads <= 2; threads++) {
        test_use_threads(threads);
        for (int turn = 0; turn < 20; turn++) {
            tn_array *result = NULL;
            if (turn == 10) heap_start_failing(0, true);
            assert_ok(tn_call(function, &result, 2, arguments));
            tn_release(result);
        }
        assert_false(heap_stop_failing());
    }
    tn_function_release(function);
}

CPU_TEST(a_call_runs_inline_when_no_thread_can_be_made) {
    const tn_array *ones = keep(tn_ones(TN_DIMS(1 << 20), TN_INT32, test_device));
    tn_array *doubled = keep(tn_zeros_like(ones, TN_INT32, test_device));
    test_use_threads(8);
    heap_start_failing(0, true);
    const tn_status status = tn_add_into(doubled, ones, ones);
    assert_true(heap_stop_failing());
    assert_ok(status);
    assert_values(keep(tn_sum(doubled, TN_ALL_AXES, 0, false)), 2 << 20);
}
