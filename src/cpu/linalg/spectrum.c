/* Between a plan's operands and the column-major copies that an iteration works on. */
#include "cpu/linalg/spectrum.h"

#include "core/dtype.h"
#include "cpu/copy/copy.h"
#include "plan/simplify.h"

#include <math.h>
#include <string.h>

static char *locate(char *data, const int64_t *strides, tn_dtype dtype, const plan_space *batch,
                    int64_t index) {
    return data ? data + plan_offset(batch, strides, index) * core_item_size(dtype) : NULL;
}

void cpu_spectrum_select(plan_linalg *one, const plan_linalg *plan, int64_t index) {
    const bool general = plan->routine == PLAN_EIG;
    const tn_dtype vectors = general ? core_complex_dtype(plan->dtype) : plan->dtype;
    const tn_dtype values = general ? vectors : core_real_dtype(plan->dtype);
    *one = *plan;
    one->batch.ndim = 0;
    one->batch.size = 1;
    one->a.data = locate(plan->a.data, plan->a.strides, plan->dtype, &plan->batch, index);
    one->failed.data =
        locate(plan->failed.data, plan->failed.strides, TN_BOOL, &plan->batch, index);
    for (int i = 0; i < PLAN_LINALG_OUTPUTS; i++)
        one->out[i].data = locate(plan->out[i].data, plan->out[i].strides, i ? vectors : values,
                                  &plan->batch, index);
}

/* Of `count` numbers. Conjugates them too, if asked. */
static bool are_finite(char *data, tn_dtype dtype, int64_t count, bool conjugate) {
    const int64_t reals = core_is_complex(dtype) ? 2 * count : count;
    int bad = 0;
    if (core_real_dtype(dtype) == TN_FLOAT32) {
        float *x = (float *)data;
        for (int64_t i = 0; i < reals; i++) bad |= !isfinite(x[i]);
        for (int64_t i = 1; conjugate && i < reals; i += 2) x[i] = -x[i];
    } else {
        double *x = (double *)data;
        for (int64_t i = 0; i < reals; i++) bad |= !isfinite(x[i]);
        for (int64_t i = 1; conjugate && i < reals; i += 2) x[i] = -x[i];
    }
    return !bad;
}

bool cpu_spectrum_load(cpu_columns to, const plan_linalg *one) {
    const plan_matrix *a = &one->a;
    const int64_t size = core_item_size(to.dtype);
    cpu_copy_block(2, (const int64_t[]){to.columns, to.rows}, to.data, to.dtype,
                   (const int64_t[]){to.pitch, 1}, a->data, one->dtype,
                   (const int64_t[]){a->column_stride, a->row_stride});
    const bool hermitian = one->routine == PLAN_EIGH;
    for (int64_t j = 0; j < to.columns; j++) {
        const int64_t top = hermitian ? j : 0;
        char *first = to.data + (j * to.pitch + top) * size;
        if (hermitian && core_is_complex(to.dtype)) memset(first + size / 2, 0, (size_t)size / 2);
        if (!are_finite(first, to.dtype, to.rows - top, a->conjugate)) return false;
    }
    return true;
}

void cpu_spectrum_store(const plan_matrix *to, tn_dtype dtype, cpu_columns from) {
    if (!to->data) return;
    if (from.columns == 1) {
        cpu_copy_run(to->data, dtype, to->row_stride, from.data, from.dtype, 1, from.rows);
    } else if (to->row_stride == 1) {
        cpu_copy_block(2, (const int64_t[]){from.columns, from.rows}, to->data, dtype,
                       (const int64_t[]){to->column_stride, 1}, from.data, from.dtype,
                       (const int64_t[]){from.pitch, 1});
    } else {
        cpu_copy_block(2, (const int64_t[]){from.rows, from.columns}, to->data, dtype,
                       (const int64_t[]){to->row_stride, to->column_stride}, from.data, from.dtype,
                       (const int64_t[]){1, from.pitch});
    }
}

void cpu_spectrum_flag(const plan_linalg *one, bool failed) {
    if (one->failed.data && (failed || !one->partial)) *one->failed.data = (char)failed;
}
