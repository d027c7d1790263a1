/* Arrays of one value, identity matrices, triangles and grids. */
#include "core/mapping.h"
#include "core/pool.h"
#include "core/recorder.h"
#include "ops/common/assign.h"
#include "ops/common/map.h"

static tn_dtype or_default(tn_dtype dtype, tn_dtype usual, const tn_device *device) {
    return dtype || !device ? dtype : core_device_dtype(device, usual);
}

/* Whether an array that has just been made holds zeros already, in pages that nobody has touched.
 * Every fill that is skipped for that reason is skipped here. A recorder must see the fill, since a
 * replay may get a used block. */
static bool is_already_zero(const tn_array *result) {
    return !core_recording() && core_pool_claim_zeros(result, result->block_class);
}

static tn_array *filled(const char *function, tn_array *result, int64_t value) {
    if (!result || (value == 0 && is_already_zero(result))) return result;
    return ops_finish(function, ops_fill(function, result, ops_integer(value)), result, NULL);
}

static tn_array *filled_from(const char *function, tn_array *result, const tn_array *value) {
    if (!result) return NULL;
    return ops_finish(function,
                      ops_check_cast(function, value, result->dtype) ||
                          ops_assign(function, result, value),
                      result, NULL);
}

tn_array *tn_empty(int ndim, const int64_t *shape, tn_dtype dtype, tn_order order,
                   tn_device *device) {
    return core_array_in_order("empty", ndim, shape, or_default(dtype, TN_FLOAT64, device), order,
                               device);
}

tn_array *tn_zeros(int ndim, const int64_t *shape, tn_dtype dtype, tn_device *device) {
    return filled(
        "zeros",
        core_array_new("zeros", ndim, shape, or_default(dtype, TN_FLOAT64, device), NULL, device),
        0);
}

tn_array *tn_ones(int ndim, const int64_t *shape, tn_dtype dtype, tn_device *device) {
    return filled(
        "ones",
        core_array_new("ones", ndim, shape, or_default(dtype, TN_FLOAT64, device), NULL, device),
        1);
}

tn_array *tn_full(int ndim, const int64_t *shape, const tn_array *fill_value, tn_dtype dtype,
                  tn_device *device) {
    if (ops_check_scalar("full", "fill_value", fill_value)) return NULL;
    if (!dtype && !ops_is_weak(fill_value)) dtype = fill_value->dtype;
    return filled_from("full",
                       core_array_new("full", ndim, shape,
                                      or_default(dtype, fill_value->dtype, device), NULL, device),
                       fill_value);
}

static tn_array *like(const char *function, const tn_array *x, tn_dtype dtype, tn_device *device) {
    return ops_check(function, "x", x)
               ? NULL
               : ops_new_like(function, x, dtype ? dtype : x->dtype, device);
}

tn_array *tn_empty_like(const tn_array *x, tn_dtype dtype, tn_device *device) {
    return like("empty_like", x, dtype, device);
}

tn_array *tn_zeros_like(const tn_array *x, tn_dtype dtype, tn_device *device) {
    return filled("zeros_like", like("zeros_like", x, dtype, device), 0);
}

tn_array *tn_ones_like(const tn_array *x, tn_dtype dtype, tn_device *device) {
    return filled("ones_like", like("ones_like", x, dtype, device), 1);
}

tn_array *tn_full_like(const tn_array *x, const tn_array *fill_value, tn_dtype dtype,
                       tn_device *device) {
    if (ops_check_scalar("full_like", "fill_value", fill_value)) return NULL;
    return filled_from("full_like", like("full_like", x, dtype, device), fill_value);
}

/* Sets diagonal k of a matrix that is already zero. */
static tn_status fill_diagonal(tn_array *result, int64_t k) {
    /* With such rows, small pages leave 7/8 untouched, which outweighs their slower faults. */
    enum { SPARSE_ROW_BYTES = 32 << 10 };
    const int64_t rows = core_shape(result)[0], columns = core_shape(result)[1];
    if (k <= -rows || k >= columns) return TN_OK;
    const int64_t row = core_max(-k, 0), column = core_max(k, 0),
                  item = core_item_size(result->dtype);
    core_layout layout = {
        .data = result->data + (row * columns + column) * item, .dtype = result->dtype, .ndim = 1};
    layout.shape[0] = core_min(rows - row, columns - column);
    layout.strides[0] = columns + 1;
    tn_array *diagonal = core_view(result, &layout);
    if (!diagonal) return core_failed();
    const bool sparse = columns * item >= SPARSE_ROW_BYTES;
    if (sparse) core_mapping_prefer_huge(result, false);
    const tn_status status = ops_fill("eye", diagonal, ops_integer(1));
    if (sparse) core_mapping_prefer_huge(result, true);
    tn_release(diagonal);
    return status;
}

tn_array *tn_eye(int64_t n_rows, int64_t n_cols, int64_t k, tn_dtype dtype, tn_device *device) {
    tn_array *result = core_array_new("eye", TN_DIMS(n_rows, n_cols),
                                      or_default(dtype, TN_FLOAT64, device), NULL, device);
    if (!result) return NULL;
    if (is_already_zero(result)) return ops_finish("eye", fill_diagonal(result, k), result, NULL);
    static const int64_t diagonal[] = {-1, 1};
    return ops_finish("eye",
                      ops_map("eye", SCALAR_OP_EQUAL, TN_INT64, result,
                              OPS_INPUTS(ops_index(0, diagonal), ops_integer(k))),
                      result, NULL);
}

/* Keeps the elements for which sign * (column - row - k) is not negative. */
static tn_array *triangle(const char *function, const tn_array *x, int64_t k, int64_t sign) {
    if (ops_check_matrices(function, "x", x)) return NULL;
    tn_array *result = ops_new_like(function, x, x->dtype, x->device);
    if (!result) return NULL;
    int64_t strides[TN_MAX_DIMS] = {0};
    strides[x->ndim - 2] = -sign;
    strides[x->ndim - 1] = sign;
    k = core_max(-core_shape(x)[x->ndim - 2], core_min(k, core_shape(x)[x->ndim - 1]));
    return ops_finish(function,
                      ops_map(function, SCALAR_OP_KEEP, x->dtype, result,
                              OPS_INPUTS(ops_index(-sign * k, strides), ops_array(x))),
                      result, NULL);
}

tn_array *tn_tril(const tn_array *x, int64_t k) { return triangle("tril", x, k, -1); }
tn_array *tn_triu(const tn_array *x, int64_t k) { return triangle("triu", x, k, 1); }

typedef struct {
    tn_array *const *arrays;
    bool swapped;
    ops_shape shape;
} grid;

static int grid_axis(const grid *mesh, size_t index) {
    return (int)(mesh->swapped && index < 2 ? 1 - index : index);
}

static tn_array *make_grid(void *context, size_t index) {
    const grid *mesh = context;
    const tn_array *x = mesh->arrays[index];
    core_layout layout = {
        .data = x->data, .dtype = x->dtype, .ndim = mesh->shape.ndim - grid_axis(mesh, index)};
    for (int axis = 0; axis < layout.ndim; axis++) layout.shape[axis] = axis ? 1 : x->size;
    layout.strides[0] = core_strides(x)[0];
    tn_array *along = core_view(x, &layout);
    if (!along) return NULL;
    tn_array *result = ops_filled("meshgrid",
                                  core_array_new("meshgrid", mesh->shape.ndim, mesh->shape.extents,
                                                 x->dtype, NULL, x->device),
                                  along);
    tn_release(along);
    return result;
}

tn_status tn_meshgrid(tn_array **results, size_t count, tn_array *const *arrays,
                      tn_indexing indexing) {
    if (ops_check_list("meshgrid", "arrays", count, arrays)) return core_failed();
    if (indexing != TN_INDEXING_XY && indexing != TN_INDEXING_IJ)
        return core_fail(TN_ERROR_VALUE, "meshgrid: %d is not a value of indexing", indexing);
    if (count > TN_MAX_DIMS)
        return core_fail(TN_ERROR_SHAPE, "meshgrid: %zu arrays would make more than %d axes", count,
                         TN_MAX_DIMS);
    grid mesh = {arrays, indexing == TN_INDEXING_XY && count > 1, {.ndim = (int)count}};
    for (size_t i = 0; i < count; i++) {
        if (arrays[i]->ndim != 1)
            return core_fail(TN_ERROR_SHAPE,
                             "meshgrid: arrays[%zu] has shape %s, but must have one axis", i,
                             OPS_SHAPE(arrays[i]));
        mesh.shape.extents[grid_axis(&mesh, i)] = arrays[i]->size;
    }
    return ops_make_all("meshgrid", results, count, make_grid, &mesh);
}
