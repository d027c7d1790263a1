/* DLPack import and export, and Tenon's declarations beside the real header's. */
#include "support/support.h"

#include "shared/dlpack_abi.h"

#include <pthread.h>
#include <string.h>

#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>

#define assert_same_field(ours, our_field, real, real_field)                                       \
    (assert_int_equal(offsetof(ours, our_field), offsetof(real, real_field)),                      \
     assert_int_equal(sizeof(((ours *)0)->our_field), sizeof(((real *)0)->real_field)))

CPU_TEST(the_declarations_match_the_real_header) {
    assert_int_equal(sizeof(dl_legacy), sizeof(DLManagedTensor));
    assert_same_field(dl_tensor, data, DLTensor, data);
    assert_same_field(dl_tensor, device_type, DLTensor, device.device_type);
    assert_same_field(dl_tensor, device_id, DLTensor, device.device_id);
    assert_same_field(dl_tensor, ndim, DLTensor, ndim);
    assert_same_field(dl_tensor, code, DLTensor, dtype.code);
    assert_same_field(dl_tensor, bits, DLTensor, dtype.bits);
    assert_same_field(dl_tensor, lanes, DLTensor, dtype.lanes);
    assert_same_field(dl_tensor, shape, DLTensor, shape);
    assert_same_field(dl_tensor, strides, DLTensor, strides);
    assert_same_field(dl_tensor, byte_offset, DLTensor, byte_offset);
    assert_same_field(dl_legacy, tensor, DLManagedTensor, dl_tensor);
    assert_same_field(dl_legacy, context, DLManagedTensor, manager_ctx);
    assert_same_field(dl_legacy, deleter, DLManagedTensor, deleter);
    static const int pairs[][2] = {
        {DL_CPU, kDLCPU},       {DL_CUDA, kDLCUDA},          {DL_CUDA_HOST, kDLCUDAHost},
        {DL_OPENCL, kDLOpenCL}, {DL_ROCM_HOST, kDLROCMHost}, {DL_CUDA_MANAGED, kDLCUDAManaged},
        {DL_INT, kDLInt},       {DL_UINT, kDLUInt},          {DL_FLOAT, kDLFloat},
        {DL_BFLOAT, kDLBfloat}, {DL_COMPLEX, kDLComplex}};
    for (int i = 0; i < TEST_COUNT(pairs); i++) assert_int_equal(pairs[i][0], pairs[i][1]);
#ifdef DLPACK_MAJOR_VERSION /* Headers before 1.0 lack the versioned form. */
    assert_same_field(dl_versioned, major, DLManagedTensorVersioned, version.major);
    assert_same_field(dl_versioned, minor, DLManagedTensorVersioned, version.minor);
    assert_same_field(dl_versioned, context, DLManagedTensorVersioned, manager_ctx);
    assert_same_field(dl_versioned, deleter, DLManagedTensorVersioned, deleter);
    assert_same_field(dl_versioned, flags, DLManagedTensorVersioned, flags);
    assert_same_field(dl_versioned, tensor, DLManagedTensorVersioned, dl_tensor);
    assert_int_equal(DL_MAJOR, DLPACK_MAJOR_VERSION);
    assert_int_equal(DL_BOOL, kDLBool);
    assert_int_equal(DL_READ_ONLY, DLPACK_FLAG_BITMASK_READ_ONLY);
#endif
#ifdef DLPACK_FLAG_BITMASK_IS_COPIED
    assert_int_equal(DL_IS_COPIED, DLPACK_FLAG_BITMASK_IS_COPIED);
#endif
#if defined(DLPACK_MINOR_VERSION) && DLPACK_MINOR_VERSION >= 3
    assert_int_equal(sizeof(dl_exchange), sizeof(DLPackExchangeAPI));
    assert_same_field(dl_exchange, major, DLPackExchangeAPI, header.version.major);
    assert_same_field(dl_exchange, minor, DLPackExchangeAPI, header.version.minor);
    assert_same_field(dl_exchange, older, DLPackExchangeAPI, header.prev_api);
    assert_same_field(dl_exchange, managed_from_object, DLPackExchangeAPI,
                      managed_tensor_from_py_object_no_sync);
    assert_same_field(dl_exchange, current_stream, DLPackExchangeAPI, current_work_stream);
#endif
}
#else
CPU_TEST(the_declarations_match_the_real_header) { skip(); }
#endif

static int deletions;
static int32_t numbers[6];

static void count_deletion(dl_versioned *self) {
    (void)self;
    deletions++;
}

/* A foreign tensor of int32 on 0..5. It is static because a kept import outlives its test's frame.
 */
static dl_versioned *foreign(int ndim, int64_t *shape) {
    static dl_versioned managed;
    test_clear();
    deletions = 0;
    for (int i = 0; i < TEST_COUNT(numbers); i++) numbers[i] = i;
    managed = (dl_versioned){.major = 1, .minor = 9, .deleter = count_deletion};
    managed.tensor = (dl_tensor){numbers, DL_CPU, 0, ndim, DL_INT, 32, 1, shape, NULL, 0};
    return &managed;
}

static tn_array *import(void *managed) { return tn_from_dlpack(managed); }

CPU_TEST(an_import_honours_every_field_without_a_copy) {
    tn_array *x = keep(import(foreign(TN_DIMS(2, 3))));
    assert_shape(x, TN_DIMS(2, 3));
    assert_values(x, 0, 1, 2, 3, 4, 5);

    dl_versioned *managed = foreign(TN_DIMS(2));
    managed->tensor.byte_offset = 8;
    assert_values(keep(import(managed)), 2, 3);

    managed = foreign(TN_DIMS(3, 1));
    managed->tensor.data = &numbers[3];
    managed->tensor.strides = (int64_t[]){-1, INT64_MIN};
    x = keep(import(managed));
    assert_values(x, 3, 2, 1);
    assert_ptr_equal(tn_data(x), &numbers[3]);
}

CPU_TEST(the_deleter_runs_once_after_the_last_view) {
    tn_array *x = import(foreign(TN_DIMS(6))), *view = tn_slice(x, 0, 1, 3, 1);
    tn_release(x);
    assert_int_equal(deletions, 0);
    assert_values(view, 1, 2);
    tn_release(view);
    assert_int_equal(deletions, 1);

    dl_versioned *managed = foreign(TN_DIMS(0, 3));
    managed->tensor.data = NULL;
    assert_shape(keep(import(managed)), TN_DIMS(0, 3));
    test_clear();
    assert_int_equal(deletions, 1);

    dl_legacy without_deleter = {.tensor = foreign(TN_DIMS(2))->tensor};
    assert_values(keep(tn_from_dlpack_legacy((void *)&without_deleter)), 0, 1);
    test_clear();
}

CPU_TEST(misaligned_memory_is_copied) {
    static const int64_t strides[][2] = {{3, 1}, {1, 2}, {-3, 1}};
    _Alignas(4) char bytes[1 + sizeof numbers];
    for (int i = 0; i < TEST_COUNT(strides); i++) {
        dl_versioned *managed = foreign(TN_DIMS(2, 3));
        int64_t first = strides[i][0] < 0 ? 3 : 0;
        memcpy(bytes + 1, numbers, sizeof numbers);
        managed->tensor.data = bytes;
        managed->tensor.byte_offset = 1 + 4 * (uint64_t)first;
        managed->tensor.strides = (int64_t[]){strides[i][0], strides[i][1]};
        tn_array *x = keep(import(managed));
        assert_int_equal((uintptr_t)tn_data(x) % 4, 0);
        assert_int_equal(deletions, 1);
        for (int at = 0; at < 6; at++)
            assert_int_equal(test_read(x)[at].re,
                             first + at / 3 * strides[i][0] + at % 3 * strides[i][1]);
    }
}

CPU_TEST(read_only_holds_through_views_and_exports) {
    dl_versioned *managed = foreign(TN_DIMS(6));
    managed->flags = DL_READ_ONLY;
    tn_array *view = keep(tn_slice(keep(import(managed)), 0, 1, 3, 1));
    assert_fails(tn_assign(view, keep(tn_scalar_int(9))), TN_ERROR_VALUE, "read-only");
    assert_int_equal(numbers[1], 1);
    assert_fails(tn_to_dlpack_legacy(view), TN_ERROR_UNSUPPORTED, "read-only");
    dl_versioned *exported = (void *)tn_to_dlpack(view);
    assert_int_equal(exported->flags, DL_READ_ONLY);
    exported->deleter(exported);
}

#define assert_refused(field, value, status, words)                                                \
    do {                                                                                           \
        dl_versioned *managed = foreign(TN_DIMS(2, 3));                                            \
        managed->field = value;                                                                    \
        assert_fails(import(managed), status, words);                                              \
        assert_int_equal(deletions, 0);                                                            \
    } while (0)

CPU_TEST(a_refused_tensor_is_still_the_callers) {
    int64_t huge[] = {INT64_MAX, 1};
    assert_refused(major, 2, TN_ERROR_UNSUPPORTED, "version 2.9");
    assert_refused(tensor.device_type, 8, TN_ERROR_UNSUPPORTED, "device type 8");
    assert_refused(tensor.lanes, 4, TN_ERROR_UNSUPPORTED, "4 lanes");
    assert_refused(tensor.bits, 4, TN_ERROR_UNSUPPORTED, "4 bits");
    assert_refused(tensor.data, NULL, TN_ERROR_VALUE, "NULL");
    assert_refused(tensor.strides, huge, TN_ERROR_VALUE, "overflow");
    assert_refused(tensor.byte_offset, UINT64_MAX, TN_ERROR_VALUE, "overflow");
    assert_refused(tensor.ndim, 33, TN_ERROR_SHAPE, "33");
}

TEST(an_export_describes_the_array_and_imports_again) {
    static const uint8_t codes[] = {0, 6, 0, 0, 0, 0, 1, 1, 1, 1, 2, 4, 2, 2, 5, 5};
    FOR_EACH_DTYPE (dtype, TEST_ALL_KINDS) {
        FOR_EACH_LAYOUT (layout) {
            if (!test_sample(12)) continue;
            test_case("%s, %s", tn_dtype_name(dtype), test_layout_name(layout));
            tn_array *x = test_random(TN_DIMS(3, 4), dtype, layout, TEST_SPECIAL);
            dl_versioned *managed = (void *)tn_to_dlpack(x);
            assert_int_equal(managed->flags, 0);
            assert_int_equal(managed->tensor.code, codes[dtype]);
            assert_int_equal(managed->tensor.bits, 8 * tn_dtype_size(dtype));
            assert_memory_equal(managed->tensor.strides, tn_strides(x), 2 * sizeof(int64_t));
            assert_ptr_equal(
                tn_device_from_dlpack(managed->tensor.device_type, managed->tensor.device_id),
                test_device);
            assert_same_bits(keep(import(managed)), x);
            assert_same_bits(keep(tn_from_dlpack_legacy(tn_to_dlpack_legacy(x))), x);
        }
    }
}

TEST(an_import_of_an_export_shares_memory_and_overlaps_safely) {
    tn_array *x = test_vector(TN_INT32, 0, 1, 2, 3, 4);
    tn_array *tail = keep(tn_from_dlpack(tn_to_dlpack(keep(tn_slice(x, 0, 1, TN_END, 1)))));
    assert_ok(tn_add_into(tail, tail, keep(tn_slice(x, 0, 0, -1, 1))));
    assert_values(x, 0, 1, 3, 5, 7);
}

static void *delete_export(void *context) {
    dl_versioned *managed = context;
    managed->deleter(managed);
    return NULL;
}

CPU_TEST(an_export_keeps_its_array_and_ends_on_any_thread) {
    tn_array *x = import(foreign(TN_DIMS(6)));
    dl_versioned *managed = (void *)tn_to_dlpack(x);
    tn_release(x);
    assert_int_equal(deletions, 0);
    assert_ptr_equal(managed->tensor.data, numbers);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, delete_export, managed), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    assert_int_equal(deletions, 1);
}
