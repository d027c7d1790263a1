/* Lays out the workspace of each routine as its file in scalar/linalg/ describes it. */
#include "plan/workspace.h"

typedef struct {
    plan_workspace *workspace;
    int64_t unit;
} builder;

/* Reserves lines after those so far. Lines of one number follow each other as one line. */
static void reserve(builder *b, linalg_int *offset, linalg_int *pitch, int64_t lines,
                    int64_t length) {
    const int64_t unit = b->unit, whole = (length + unit - 1) & -unit;
    *offset = b->workspace->size;
    *pitch = length == 1 ? 1 : unit > 1 ? whole | unit : whole;
    b->workspace->size += (lines * *pitch + unit - 1) & -unit;
}

static plan_place in_columns(const plan_matrix *x, int64_t rows, int64_t columns, int64_t offset,
                             int64_t pitch) {
    if (!x->data) return (plan_place){0};
    return (plan_place){x, PLAN_NUMBERS, rows, columns, x->row_stride, x->column_stride, offset,
                        1, pitch};
}

static plan_place in_rows(const plan_matrix *x, int64_t rows, int64_t columns, int64_t offset,
                          int64_t pitch) {
    plan_place place = in_columns(x, rows, columns, offset, 1);
    place.row_step = pitch;
    return place;
}

static plan_place in_list(const plan_matrix *x, plan_content content, int64_t length,
                          const linalg_layout *s, int list) {
    plan_place place = in_columns(x, length, 1, s->lists + list * s->list_pitch, length);
    place.content = content;
    return place;
}

static void input(builder *b, plan_place place) {
    b->workspace->inputs[b->workspace->input_count++] = place;
}

static void output(builder *b, plan_place place) {
    if (place.operand) b->workspace->outputs[b->workspace->output_count++] = place;
}

/* Most routines start with a in columns, and some lists of n numbers. */
static void begin(builder *b, const plan_linalg *plan, int64_t lists) {
    linalg_layout *s = &b->workspace->layout;
    reserve(b, &s->a, &s->a_pitch, s->n, s->m);
    reserve(b, &s->lists, &s->list_pitch, lists, s->n);
    input(b, in_columns(&plan->a, s->m, s->n, s->a, s->a_pitch));
}

static void lay_out_system(builder *b, const plan_linalg *plan) {
    linalg_layout *s = &b->workspace->layout;
    const bool inverse = plan->routine == PLAN_INVERSE, solve = plan->routine == PLAN_SOLVE;
    s->k = inverse ? s->n : plan->k;
    if (!inverse && !solve) s->upper = plan->upper, s->unit = plan->unit;
    begin(b, plan, inverse ? 2 : solve);
    reserve(b, &s->b, &s->b_pitch, s->n, s->k);
    if (!inverse) input(b, in_rows(&plan->b, s->n, s->k, s->b, s->b_pitch));
    output(b, in_rows(&plan->out[0], s->n, s->k, s->b, s->b_pitch));
}

static void lay_out_determinant(builder *b, const plan_linalg *plan) {
    linalg_layout *s = &b->workspace->layout;
    s->factored = plan->factored;
    if (plan->factored) {
        reserve(b, &s->a, &s->a_pitch, 1, s->n);
        reserve(b, &s->lists, &s->list_pitch, 3, s->n);
        plan_place diagonal = in_columns(&plan->a, s->n, 1, s->a, s->a_pitch);
        diagonal.row_stride += diagonal.column_stride;
        input(b, diagonal);
        input(b, in_list(&plan->b, PLAN_PIVOTS, s->n, s, 0));
    } else {
        begin(b, plan, 3);
    }
    output(b, in_list(&plan->out[0], PLAN_NUMBERS, 1, s, 1));
    if (plan->routine == PLAN_SLOGDET) output(b, in_list(&plan->out[1], PLAN_REALS, 1, s, 2));
}

static void lay_out_qr(builder *b, const plan_linalg *plan) {
    linalg_layout *s = &b->workspace->layout;
    s->k = plan->k, s->vectors = plan->out[0].data != NULL;
    begin(b, plan, 2);
    reserve(b, &s->b, &s->b_pitch, s->vectors * s->k, s->m);
    output(b, in_columns(&plan->out[0], s->m, s->k, s->b, s->b_pitch));
    output(b, in_columns(&plan->out[1], s->k, s->n, s->a, s->a_pitch));
}

static void lay_out_reflectors(builder *b, const plan_linalg *plan) {
    linalg_layout *s = &b->workspace->layout;
    begin(b, plan, 3);
    reserve(b, &s->b, &s->b_pitch, s->n, s->m);
    reserve(b, &s->c, &s->c_pitch, s->n, s->n);
    output(b, in_columns(&plan->out[0], s->m, s->n, s->b, s->b_pitch));
    output(b, in_columns(&plan->out[1], s->m, s->n, s->a, s->a_pitch));
    output(b, in_columns(&plan->out[2], s->n, s->n, s->c, s->c_pitch));
}

static void lay_out_eigh(builder *b, const plan_linalg *plan) {
    linalg_layout *s = &b->workspace->layout;
    s->vectors = plan->out[1].data != NULL;
    begin(b, plan, 4);
    reserve(b, &s->b, &s->b_pitch, s->vectors * s->n, s->n);
    output(b, in_list(&plan->out[0], PLAN_REALS, s->n, s, 0));
    output(b, in_columns(&plan->out[1], s->n, s->n, s->b, s->b_pitch));
}

/* A wide matrix is transposed: if a^T = U S V^H, then a = conj(V) S U^T. */
static void lay_out_svd(builder *b, const plan_linalg *plan) {
    linalg_layout *s = &b->workspace->layout;
    const bool wide = plan->m < plan->n;
    const int64_t m = s->m = core_max(plan->m, plan->n), n = s->n = core_min(plan->m, plan->n);
    s->vectors = plan->out[1].data != NULL;
    const int64_t k = s->k = s->vectors && plan->full ? m : n;
    reserve(b, &s->a, &s->a_pitch, n, m);
    reserve(b, &s->b, &s->b_pitch, s->vectors * k, m);
    reserve(b, &s->c, &s->c_pitch, s->vectors * n, n);
    reserve(b, &s->lists, &s->list_pitch, 4 + n, n);
    b->workspace->size += (m + b->unit - 1) & -b->unit; /* the last list is longer */
    input(b, (wide ? in_rows : in_columns)(&plan->a, plan->m, plan->n, s->a, s->a_pitch));
    output(b, in_list(&plan->out[0], PLAN_REALS, n, s, 0));
    if (!s->vectors) return;
    output(b, wide ? in_columns(&plan->out[1], n, n, s->c, s->c_pitch)
                   : in_columns(&plan->out[1], m, k, s->b, s->b_pitch));
    output(b, wide ? in_rows(&plan->out[2], k, m, s->b, s->b_pitch)
                   : in_rows(&plan->out[2], n, n, s->c, s->c_pitch));
}

void plan_lay_out(plan_workspace *workspace, const plan_linalg *plan, int64_t unit) {
    builder b = {workspace, unit};
    linalg_layout *s = &workspace->layout;
    *s = (linalg_layout){.m = plan->m, .n = plan->n};
    workspace->size = workspace->input_count = workspace->output_count = 0;
    switch (plan->routine) {
    case PLAN_SOLVE:
    case PLAN_INVERSE:
    case PLAN_TRIANGULAR: lay_out_system(&b, plan); break;
    case PLAN_DET:
    case PLAN_SLOGDET: lay_out_determinant(&b, plan); break;
    case PLAN_QR: lay_out_qr(&b, plan); break;
    case PLAN_REFLECTORS: lay_out_reflectors(&b, plan); break;
    case PLAN_EIGH: lay_out_eigh(&b, plan); break;
    case PLAN_SVD: lay_out_svd(&b, plan); break;
    default:
        begin(&b, plan, plan->routine == PLAN_LU);
        output(&b, in_columns(&plan->out[0], s->m, s->n, s->a, s->a_pitch));
        if (plan->routine == PLAN_LU) output(&b, in_list(&plan->out[1], PLAN_PIVOTS, s->n, s, 0));
    }
}
