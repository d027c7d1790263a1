/* A matrix product on a GPU: through cuBLAS or CLBlast if each operand has a unit stride and a
 * leading dimension, and otherwise through Tenon's own kernels, which also take what the library
 * turns down. TENON_GEMM is read once: `auto` uses a library on accelerators only; `builtin` never
 * does; `library` does on every device, and fails if it is missing. */
#include "gpu/plans/gemm.h"

#include "core/dtype.h"
#include "core/error.h"
#include "gpu/plans/plans.h"
#include "gpu/runtime/fitting.h"
#include "os/threads.h"
#include "plan/simplify.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A library takes one batch axis, so the others cost a call for each of their points. Each call
 * must then have this many multiply-adds, about what a GPU does in the time of a launch. */
#define LEAST_WORK_FOR_A_CALL 0x1p25

typedef enum { AUTO, BUILTIN, LIBRARY, UNKNOWN } path;

static path chosen;
static char unknown_name[64];

static void read_choice(void) {
    static const char *const names[] = {
        [AUTO] = "auto", [BUILTIN] = "builtin", [LIBRARY] = "library"};
    const char *name = getenv("TENON_GEMM");
    if (!name || !*name) return;
    while (chosen < UNKNOWN && strcmp(name, names[chosen]) != 0) chosen++;
    snprintf(unknown_name, sizeof unknown_name, "%s", name);
}

static void transpose(plan_matrix *x) {
    const int64_t row_stride = x->row_stride;
    x->row_stride = x->column_stride;
    x->column_stride = row_stride;
}

/* The same product with out's closest elements along its rows, and strides of 0 where an extent is
 * 1. */
static void orient(const plan_gemm *plan, plan_gemm *to) {
    *to = *plan;
    if (to->m == 1) to->a.row_stride = to->c.row_stride = to->out.row_stride = 0;
    if (to->n == 1) to->b.column_stride = to->c.column_stride = to->out.column_stride = 0;
    if (to->k == 1) to->a.column_stride = to->b.row_stride = 0;
    if (to->m == 1 || core_abs(to->out.row_stride) >= core_abs(to->out.column_stride)) return;
    const plan_matrix a = to->a;
    to->a = to->b, to->b = a;
    to->m = plan->n, to->n = plan->m;
    transpose(&to->a), transpose(&to->b), transpose(&to->c), transpose(&to->out);
}

/* Whether lines of `length` contiguous elements follow each other as a library needs. */
static bool lies_in_lines(int64_t lines, int64_t line_stride, int64_t length, int64_t stride,
                          int64_t *leading) {
    *leading = lines == 1 ? length : line_stride;
    return (length == 1 || stride == 1) && *leading >= length && *leading <= INT_MAX;
}

/* Describes the transpose of x, since a row-major matrix is the column-major one of that. */
static bool describe(const plan_gemm *plan, const plan_matrix *x, int64_t rows, int64_t columns,
                     gpu_blas_matrix *to) {
    to->data = x->data;
    /* CLBlast refuses an output stride of 0 even for a single matrix. */
    to->next = plan->batch.ndim ? x->strides[plan->batch.ndim - 1] : 1;
    if (to->next < 0 || (uintptr_t)x->data % (uintptr_t)core_item_size(plan->dtype)) return false;
    to->operand = TN_AS_IS;
    if (!x->conjugate &&
        lies_in_lines(rows, x->row_stride, columns, x->column_stride, &to->leading))
        return true;
    to->operand = x->conjugate ? TN_ADJOINT : TN_TRANSPOSED;
    return lies_in_lines(columns, x->column_stride, rows, x->row_stride, &to->leading);
}

/* The first of the calls that compute the transpose of out, if there are such calls. */
static bool translate(const plan_gemm *plan, gpu_blas_call *call) {
    *call = (gpu_blas_call){.dtype = plan->dtype,
                            .m = plan->n,
                            .n = plan->m,
                            .k = plan->k,
                            .count = plan->batch.ndim ? plan->batch.shape[plan->batch.ndim - 1] : 1,
                            .alpha = plan->alpha};
    if (plan->c.data) call->beta = plan->beta;
    return core_max(core_max(call->m, call->n), core_max(call->k, call->count)) <= INT_MAX &&
           describe(plan, &plan->b, plan->k, plan->n, &call->a) &&
           describe(plan, &plan->a, plan->m, plan->k, &call->b) &&
           describe(plan, &plan->out, plan->m, plan->n, &call->out) &&
           call->out.operand == TN_AS_IS;
}

static gpu_blas_call call_at(const plan_gemm *plan, gpu_blas_call call, int64_t position) {
    const int64_t size = core_item_size(plan->dtype);
    call.a.data += plan_offset(&plan->batch, plan->b.strides, position) * size;
    call.b.data += plan_offset(&plan->batch, plan->a.strides, position) * size;
    call.out.data += plan_offset(&plan->batch, plan->out.strides, position) * size;
    return call;
}

static bool library_takes(const tn_device *device, const gpu_blas *blas, const plan_gemm *plan,
                          gpu_blas_call *first) {
    if (!translate(plan, first)) return false;
    const double work =
        (double)first->m * (double)first->n * (double)first->k * (double)first->count;
    if (chosen == AUTO && first->count < plan->batch.size && work < LEAST_WORK_FOR_A_CALL)
        return false;
    for (int64_t position = 0; position < plan->batch.size; position += first->count) {
        const gpu_blas_call call = call_at(plan, *first, position);
        if (!blas->takes(device, &call)) return false;
    }
    return true;
}

static void view_of(const plan_gemm *plan, const plan_matrix *x, plan_view *view) {
    const int ndim = plan->batch.ndim;
    view->data = x->data;
    view->dtype = plan->dtype;
    memcpy(view->strides, x->strides, (size_t)ndim * sizeof(int64_t));
    view->strides[ndim] = x->row_stride;
    view->strides[ndim + 1] = x->column_stride;
}

/* A library updates out in place. */
static tn_status copy_c_to_out(tn_device *device, const plan_gemm *plan) {
    plan_map copy = {
        .op = SCALAR_OP_COPY, .dtype = plan->dtype, .input_count = 1, .space = plan->batch};
    plan_view *from = &copy.inputs[0].view;
    copy.inputs[0].source = PLAN_MEMORY;
    copy.space.shape[copy.space.ndim++] = plan->m;
    copy.space.shape[copy.space.ndim++] = plan->n;
    view_of(plan, &plan->out, &copy.out);
    view_of(plan, &plan->c, from);
    int64_t shifts[2];
    plan_simplify(&copy.space, 2, (int64_t *const[]){copy.out.strides, from->strides}, shifts);
    copy.out.data += shifts[0] * core_item_size(plan->dtype);
    from->data += shifts[1] * core_item_size(plan->dtype);
    return gpu_map(device, &copy);
}

/* Sets *outcome to that of a call, or with NULL only of opening the library. Either is tried again
 * if cached memory was in its way. */
static tn_status call_library(tn_device *device, const gpu_blas *blas, const gpu_blas_call *call,
                              gpu_blas_outcome *outcome) {
    gpu_native *native = gpu_enter(device);
    if (!native) return core_failed();
    do {
        *outcome = native->state ? (gpu_blas_outcome){0} : blas->open(native);
        if (call && !outcome->status) *outcome = blas->run(device, native, call);
    } while (outcome->status == TN_ERROR_MEMORY && gpu_native_make_room(device));
    gpu_leave(device);
    return TN_OK;
}

static tn_status run_builtin(tn_device *device, const void *plan) {
    return gpu_gemm_builtin(device, plan);
}

/* Computes the matrices of one call without the library. */
static tn_status replace_call(tn_device *device, const plan_gemm *plan, int64_t position,
                              int64_t count) {
    plan_gemm part = *plan;
    plan_matrix *const matrices[] = {&part.a, &part.b, &part.c, &part.out};
    for (size_t i = 0; i < CORE_COUNT(matrices) && plan->batch.ndim > 1; i++) {
        plan_matrix *x = matrices[i];
        if (!x->data) continue;
        x->data += plan_offset(&plan->batch, x->strides, position) * core_item_size(plan->dtype);
        x->strides[0] = x->strides[plan->batch.ndim - 1];
    }
    if (plan->batch.ndim > 1) part.batch = (plan_space){1, count, {count}};
    /* The whole plan cannot be tried again, since earlier calls may have updated out in place. */
    return gpu_run_fitted(device, run_builtin, &part);
}

static tn_status run_library(tn_device *device, const gpu_blas *blas, const plan_gemm *plan,
                             const gpu_blas_call *first) {
    const bool copies = plan->c.data && plan->c.data != plan->out.data;
    gpu_blas_outcome outcome;
    if (copies) {
        if (call_library(device, blas, NULL, &outcome)) return core_failed();
        if (outcome.status == TN_ERROR_UNSUPPORTED) return gpu_gemm_builtin(device, plan);
        if (outcome.status) return blas->report(device, outcome);
        if (copy_c_to_out(device, plan)) return core_failed();
    }
    for (int64_t at = 0; at < plan->batch.size; at += first->count) {
        const gpu_blas_call call = call_at(plan, *first, at);
        if (call_library(device, blas, &call, &outcome)) return core_failed();
        /* Once out has been written it is too late to fail for want of memory. */
        const bool committed = outcome.status == TN_ERROR_MEMORY && (copies || at > 0);
        if (outcome.status == TN_ERROR_UNSUPPORTED || committed) {
            if (replace_call(device, plan, at, call.count)) return core_failed();
        } else if (outcome.status) {
            return blas->report(device, outcome);
        } else {
            core_count(device, TN_COUNTER_LAUNCHES, 1);
        }
    }
    return TN_OK;
}

tn_status gpu_gemm(tn_device *device, const plan_gemm *plan) {
    static os_once once = OS_ONCE_INIT;
    os_run_once(&once, read_choice);
    if (chosen == UNKNOWN)
        return core_fail(TN_ERROR_VALUE,
                         "TENON_GEMM is \"%s\"; the choices are auto, builtin and library",
                         unknown_name);

    plan_gemm oriented;
    orient(plan, &oriented);
    const gpu_blas *blas = device->family == CORE_CUDA ? &gpu_cublas : &gpu_clblast;
    /* A library picks its order of summation by the size of the batch, among other things. */
    const bool wanted =
        !plan->as_if_alone && (chosen == LIBRARY || (chosen == AUTO && device->accelerator));
    gpu_blas_call first;
    if (wanted && library_takes(device, blas, &oriented, &first)) {
        const core_component library = blas->component();
        if (library.found) return run_library(device, blas, &oriented, &first);
        if (chosen == LIBRARY)
            return core_fail(TN_ERROR_UNSUPPORTED,
                             "TENON_GEMM is \"library\", but %s is missing: %s", library.name,
                             library.detail);
    }
    return gpu_gemm_builtin(device, &oriented);
}
