/* Launches a group for each matrix (kernels/linalg/groups.cl), and lays out its workspace as the
 * routines there describe it. Matrices lie in rows whose pitch is odd, so that the numbers of a
 * column fall into different banks of local memory. */
#include "gpu/plans/linalg.h"
#include "gpu/runtime/memory.h"

#include <string.h>

enum {
    /* A right side is cut into parts of about so many elements, or of a warp's columns. */
    PART_ELEMENTS = 512,
    WARP = 32,
    /* Workspaces in global memory: enough to keep a multiprocessor busy, within so many bytes. */
    WORKSPACES_PER_UNIT = 4,
    WORKSPACES_BYTES = 64 << 20,
    /* A workspace has whole cache lines, which a CPU's cores would otherwise contend for. */
    LINE_NUMBERS = 16,
    /* Of a lane's part of group_notes, at most. */
    NOTE_BYTES = 28
};

/* Where a workspace lies. A multiprocessor holds 32 groups of the first kind, or at least 2 of the
 * second; the last is for panels, and for all that a CPU does. */
typedef enum { SMALL_LOCAL, LARGE_LOCAL, IN_GLOBAL } room;

static const struct {
    int bytes, lanes;
} rooms[] = {
    [SMALL_LOCAL] = {6 << 10, 32}, [LARGE_LOCAL] = {28 << 10, 128}, [IN_GLOBAL] = {0, 256}};

typedef enum { SYSTEM, DETERMINANT, CHOLESKY, QR, EIGH, SVD } family;

typedef struct {
    const plan_linalg *plan;
    gpu_linalg_launch launch;
    linalg_layout layout;
    int64_t size, spared; /* the numbers of the workspace, and of the vectors that it lacks */
} builder;

/* Reserves a matrix after those so far, and returns the place that is all of it. */
static gpu_place reserve(builder *b, linalg_int *offset, linalg_int *pitch, int64_t rows,
                         int64_t columns) {
    *offset = b->size;
    *pitch = columns | 1;
    b->size += rows * *pitch;
    return (gpu_place){
        .offset = *offset, .pitch = *pitch, .rows = (int32_t)rows, .columns = (int32_t)columns};
}

static gpu_place reserve_vectors(builder *b, linalg_int *offset, linalg_int *pitch, int64_t rows,
                                 int64_t columns) {
    if (!b->layout.vectors) b->spared += rows * (columns | 1);
    return reserve(b, offset, pitch, b->layout.vectors ? rows : 0, columns);
}

static gpu_place reserve_a(builder *b, int64_t rows, int64_t columns) {
    return reserve(b, &b->layout.a, &b->layout.a_pitch, rows, columns);
}

static void reserve_lists(builder *b, int64_t count, int64_t length) {
    reserve(b, &b->layout.lists, &b->layout.list_pitch, count, length);
}

static void put(builder *b, const plan_matrix *x, gpu_place place) {
    if (x->data) gpu_linalg_place(&b->launch, b->plan, x, place, x->row_stride, x->column_stride);
}

/* The place holds x's adjoint. */
static void put_adjoint(builder *b, const plan_matrix *x, gpu_place place) {
    if (!x->data) return;
    const int slot =
        gpu_linalg_place(&b->launch, b->plan, x, place, x->column_stride, x->row_stride);
    b->launch.job.conjugates ^= 1U << slot;
}

static void put_part(builder *b, const plan_matrix *x, gpu_place place, int part) {
    place.part = (uint8_t)part;
    put(b, x, place);
}

static void put_list(builder *b, const plan_matrix *x, int content, int list, int64_t length) {
    const gpu_place place = {.offset = b->layout.lists + list * b->layout.list_pitch,
                             .rows = 1,
                             .columns = (int32_t)length,
                             .content = (uint8_t)content};
    if (x->data) gpu_linalg_place(&b->launch, b->plan, x, place, 0, x->row_stride);
}

/* Makes the parts of a right side of k columns the first axis. Each part reads all of a. */
static void cut_right_side(builder *b, int64_t k) {
    gpu_linalg_job *job = &b->launch.job;
    gpu_axes *list = &b->launch.axes;
    const int64_t columns = b->layout.k, parts = core_divide_up(k, columns);
    if (parts == 1) return;
    job->missing_columns = (int32_t)(parts * columns - k);
    job->parts = (int32_t)parts;
    memmove(list->axes + 1, list->axes, list->rank * sizeof(gpu_axis));
    job->rank = ++list->rank;
    list->axes[0] = (gpu_axis){.extent = parts};
    for (int slot = 0; slot < GPU_PLACES; slot++) {
        if (job->places[slot].cut)
            list->axes[0].strides[slot] = columns * job->column_strides[slot];
    }
}

static void lay_out_system(builder *b) {
    const plan_linalg *plan = b->plan;
    linalg_layout *s = &b->layout;
    const bool is_lu = plan->routine == PLAN_LU, is_inverse = plan->routine == PLAN_INVERSE;
    const bool is_triangle = plan->routine == PLAN_TRIANGULAR;
    const int64_t k = is_lu ? 0 : is_inverse ? plan->n : plan->k;
    const bool whole = is_inverse || plan->out[0].data == plan->a.data;
    s->k = whole ? k : core_min(k, core_round_up(core_divide_up(PART_ELEMENTS, s->n), WARP));
    s->upper = !is_triangle || plan->upper;
    s->unit = is_triangle && plan->unit;
    b->launch.job.variant = is_inverse ? GPU_INVERSE : is_triangle ? GPU_TRIANGULAR : GPU_PLAIN;

    gpu_place a = reserve_a(b, s->m, s->n + s->k);
    reserve_lists(b, 1, s->n);
    a.columns = (int32_t)s->n;
    put(b, &plan->a, a);
    if (is_lu) {
        put(b, &plan->out[0], a);
        put_list(b, &plan->out[1], GPU_PIVOTS, 0, s->n);
        return;
    }
    s->b = s->a + s->n, s->b_pitch = s->a_pitch;
    const gpu_place right = {
        .offset = s->b, .pitch = s->b_pitch, .rows = a.rows, .columns = (int32_t)s->k, .cut = true};
    put(b, &plan->b, right);
    put(b, &plan->out[0], right);
    cut_right_side(b, k);
}

static void lay_out_determinant(builder *b) {
    const plan_linalg *plan = b->plan;
    linalg_layout *s = &b->layout;
    s->factored = plan->factored;
    b->launch.job.variant = plan->routine == PLAN_SLOGDET ? GPU_SLOGDET : GPU_PLAIN;
    const int64_t pivots = plan->factored ? s->n : 2 * s->n;
    const gpu_place diagonal = reserve(b, &s->c, &s->c_pitch, 1, pivots);
    reserve_lists(b, 3, pivots);
    if (plan->factored) {
        gpu_linalg_place(&b->launch, plan, &plan->a, diagonal, 0,
                         plan->a.row_stride + plan->a.column_stride);
        put_list(b, &plan->b, GPU_PIVOTS, 0, s->n);
    } else {
        put(b, &plan->a, reserve_a(b, s->n, s->n));
    }
    put_list(b, &plan->out[0], GPU_NUMBERS, 1, 1);
    put_list(b, &plan->out[1], GPU_REALS, 2, 1);
}

static void lay_out_cholesky(builder *b) {
    const gpu_place a = reserve_a(b, b->layout.n, b->layout.n);
    put(b, &b->plan->a, a);
    put_part(b, &b->plan->out[0], a, GPU_LOWER);
}

static void lay_out_qr(builder *b) {
    const plan_linalg *plan = b->plan;
    linalg_layout *s = &b->layout;
    gpu_place a = reserve_a(b, s->m, s->n);
    reserve_lists(b, 1, core_min(s->m, s->n));
    put(b, &plan->a, a);
    if (plan->routine == PLAN_REFLECTORS) {
        b->launch.job.variant = GPU_REFLECTORS;
        put_part(b, &plan->out[0], a, GPU_UPPER);
        put_part(b, &plan->out[1], a, GPU_UNIT_LOWER);
        put_part(b, &plan->out[2], reserve(b, &s->c, &s->c_pitch, s->n, s->n), GPU_UPPER);
        return;
    }
    s->k = plan->k;
    s->vectors = plan->out[0].data != NULL;
    put(b, &plan->out[0], reserve_vectors(b, &s->b, &s->b_pitch, s->m, s->k));
    a.rows = (int32_t)s->k;
    put_part(b, &plan->out[1], a, GPU_UPPER);
}

/* What both of jacobi.inc's routines have. Returns the place of the vectors in c. */
static gpu_place lay_out_rotations(builder *b) {
    linalg_layout *s = &b->layout;
    s->vectors = b->plan->out[1].data != NULL;
    gpu_place c = reserve_vectors(b, &s->c, &s->c_pitch, s->n, s->n);
    c.ordered = true;
    reserve_lists(b, 2, s->n);
    b->size += core_divide_up(s->n, 2) * GPU_PAIR_NUMBERS;
    put_list(b, &b->plan->out[0], GPU_REALS, 0, s->n);
    return c;
}

static void lay_out_eigh(builder *b) {
    put(b, &b->plan->a, reserve_a(b, b->layout.n, b->layout.n));
    put(b, &b->plan->out[1], lay_out_rotations(b));
}

/* A wide matrix is taken as its adjoint: if that is U S V^H, the matrix is V S U^H. */
static void lay_out_svd(builder *b) {
    const plan_linalg *plan = b->plan;
    linalg_layout *s = &b->layout;
    const bool wide = plan->m < plan->n;
    s->m = core_max(plan->m, plan->n), s->n = core_min(plan->m, plan->n);
    s->k = plan->full ? s->m : s->n;
    (wide ? put_adjoint : put)(b, &plan->a, reserve_a(b, s->m, s->n));
    const gpu_place v = lay_out_rotations(b);
    gpu_place u = reserve_vectors(b, &s->b, &s->b_pitch, s->m, s->k);
    u.ordered = true;
    put(b, &plan->out[1], wide ? v : u);
    put_adjoint(b, &plan->out[2], wide ? u : v);
}

static const struct {
    const char *file, *function;
    void (*lay_out)(builder *b);
} families[] = {[SYSTEM] = {"elimination", "system", lay_out_system},
                [DETERMINANT] = {"elimination", "determinant", lay_out_determinant},
                [CHOLESKY] = {"cholesky", "cholesky", lay_out_cholesky},
                [QR] = {"reflectors", "qr", lay_out_qr},
                [EIGH] = {"jacobi", "eigh", lay_out_eigh},
                [SVD] = {"jacobi", "svd", lay_out_svd}};

static family family_of(plan_routine routine) {
    switch (routine) {
    case PLAN_DET:
    case PLAN_SLOGDET: return DETERMINANT;
    case PLAN_CHOLESKY: return CHOLESKY;
    case PLAN_QR:
    case PLAN_REFLECTORS: return QR;
    case PLAN_EIGH: return EIGH;
    case PLAN_SVD: return SVD;
    default: return SYSTEM;
    }
}

typedef union {
    struct {
        uint64_t family : 4, dtype : 4, room : 2, index64 : 1;
    };
    uint64_t bits;
} kernel_key;

static void specialize(gpu_text *text, uint64_t bits, const gpu_limits *limits) {
    (void)limits;
    const kernel_key key = {.bits = bits};
    gpu_linalg_print_types(text, key.dtype, key.index64);
    if (key.room != IN_GLOBAL)
        gpu_print(text, "#define LOCAL_NUMBERS %d\n",
                  rooms[key.room].bytes / (int)core_item_size(key.dtype));
    gpu_print(text, "#include \"gpu/kernels/linalg/group.h\"\n");
    gpu_print(text, "#include \"gpu/kernels/linalg/%s.inc\"\n#define ROUTINE group_%s\n",
              families[key.family].file, families[key.family].function);
}

static const gpu_source source = {"gpu/kernels/linalg/groups.cl", "linalg_groups", specialize};

static room room_for(int64_t bytes, const gpu_limits *limits) {
    for (room r = SMALL_LOCAL; r < IN_GLOBAL && !limits->cpu_like && !limits->stressed; r++) {
        if (bytes <= rooms[r].bytes &&
            rooms[r].bytes + rooms[r].lanes * NOTE_BYTES <= limits->local_bytes)
            return r;
    }
    return IN_GLOBAL;
}

tn_status gpu_linalg_by_groups(tn_device *device, const plan_linalg *plan) {
    const gpu_limits *limits = gpu_limits_of(device);
    builder b;
    gpu_linalg_launch *launch = &b.launch;
    b.plan = plan, b.size = b.spared = 0;
    b.layout = (linalg_layout){.m = plan->m, .n = plan->n};
    gpu_linalg_begin(launch, plan);
    kernel_key key = {.bits = 0};
    key.family = family_of(plan->routine);
    families[key.family].lay_out(&b);
    gpu_linalg_set_layout(launch, &b.layout, core_round_up(b.size, LINE_NUMBERS));

    const int64_t bytes = launch->job.size * core_item_size(plan->dtype);
    key.dtype = plan->dtype;
    /* The room decides the lanes, and so the order of a sum, which is not to depend on whether the
     * vectors are wanted. */
    key.room = room_for((b.size + b.spared) * core_item_size(plan->dtype), limits);
    key.index64 = gpu_needs_index64(limits, core_max(gpu_axes_reach(&launch->axes), bytes));
    const gpu_kernel *kernel = gpu_kernel_get(
        device, &source, key.bits, (int)core_min(gpu_group_size(limits), rooms[key.room].lanes));
    if (!kernel) return core_failed();

    const int64_t tasks = plan->batch.size * launch->job.parts;
    const int64_t most = key.room != IN_GLOBAL
                             ? tasks
                             : core_min((int64_t)limits->compute_units * WORKSPACES_PER_UNIT,
                                        core_divide_up(WORKSPACES_BYTES, bytes));
    const int64_t groups =
        gpu_share_tasks(&launch->job.tasks, limits, tasks, core_divide_up(tasks, most));
    core_memory workspaces = {0};
    if (key.room == IN_GLOBAL && gpu_allocate(device, (size_t)(groups * bytes), &workspaces))
        return core_failed();
    launch->pointers[GPU_OPERANDS] = workspaces.address;
    const tn_status status = gpu_launch_over(device, kernel, groups, CORE_COUNT(launch->pointers),
                                             launch->pointers, &launch->axes, &launch->job.space,
                                             gpu_value(&launch->job, sizeof launch->job));
    gpu_free(device, &workspaces);
    return status;
}
