/* Deciding how a formula runs: which pass along a row does what, how many elements a lane takes at
 * a time, and which data travels as arguments. */
#include "gpu/formula/layout.h"

#include "gpu/formula/formula.h"

#include <string.h>

enum {
    /* What may be kept of each element. On a GPU it takes up to 128 registers, though seldom all at
     * once, and on a CPU 128 KiB of stack. */
    KEPT_BYTES = 32,
    /* A multiprocessor needs about 32 bytes in flight for each lane to saturate memory. */
    BYTES_IN_FLIGHT = 32,
    MOST_PACK = 8,
    CPU_RUN = 16384, /* the elements of a CPU's round, when there is no fold to set them */
    /* Rough counts of instructions, and the most of them that unrolling may make: NVRTC takes about
     * half a second for those. A formula that has more as it is calls its long functions. */
    DIVISION_COST = 10,
    FUNCTION_COST = 30,
    LONG_FUNCTION_COST = 150,
    UNROLLED_COST = 3000,
    /* Each fold has its own copy of the steps that combine lanes, up to this many. */
    INLINED_FOLDS = 4,
    /* The two tables and the scratch memory, as launch.h counts them. */
    POINTER_BYTES = 3 * 16
};

static bool is_access(const plan_term *term) {
    return term->kind == PLAN_TERM_LOAD || term->kind == PLAN_TERM_STORE;
}

/* Whether a pass exists for this term's sake. */
static bool is_goal(const plan_term *term) {
    return term->kind == PLAN_TERM_FOLD || (term->kind == PLAN_TERM_STORE && !term->per_row);
}

/* The term that loads what a store replaces, or -1. */
static int load_under(const plan_formula *plan, int store) {
    for (int i = 0; i < store; i++) {
        if (plan->terms[i].kind == PLAN_TERM_LOAD && plan->terms[i].slot == plan->terms[store].slot)
            return i;
    }
    return -1;
}

static int64_t longest_row(const plan_formula *plan) {
    int64_t longest = 1;
    for (int64_t m = 1; m <= plan->count; m++)
        longest = core_max(longest, plan->shapes[m * plan->ndim - 1]);
    return longest;
}

/* ---- Passes */

static void assign_goals(gpu_formula_layout *layout, const plan_formula *plan) {
    for (int i = 0; i < plan->term_count; i++) {
        const plan_term *term = &plan->terms[i];
        int level = 0;
        for (int k = 0; k < term->input_count; k++)
            level = (int)core_max(level, layout->terms[term->inputs[k]].level);
        layout->terms[i].level = level + (term->kind == PLAN_TERM_FOLD);
        layout->terms[i].pass = is_goal(term) ? level : INT32_MAX;
        if (is_goal(term)) layout->passes = (int)core_max(layout->passes, level + 1);
        layout->folds += term->kind == PLAN_TERM_FOLD;
        layout->in_order |= term->in_order;
    }
    /* Any pass may load an operand again, so only the last may replace it. */
    for (int i = 0; i < plan->term_count; i++) {
        const plan_term *term = &plan->terms[i];
        if (term->kind == PLAN_TERM_STORE && is_goal(term) && load_under(plan, i) >= 0)
            layout->terms[i].pass = layout->passes - 1;
    }
}

/* With a budget, in bytes for each element, it first keeps what an earlier pass has computed. */
static void walk_pass(gpu_formula_term *terms, const plan_formula *plan, int pass, bool *needed,
                      int64_t *budget) {
    memset(needed, 0, plan->term_count * sizeof *needed);
    for (int i = plan->term_count - 1; i >= 0; i--) {
        const plan_term *term = &plan->terms[i];
        if (is_goal(term) ? terms[i].pass != pass : !needed[i] || term->per_row) continue;
        needed[i] = true;
        const bool again = terms[i].pass < pass;
        if (budget && !again) terms[i].pass = pass;
        if (budget && again && !terms[i].kept && term->kind != PLAN_TERM_INDEX &&
            *budget >= core_item_size(term->dtype)) {
            *budget -= core_item_size(term->dtype);
            terms[i].kept = true;
        }
        if (again && terms[i].kept) continue;
        for (int k = 0; k < term->input_count; k++) needed[term->inputs[k]] = true;
    }
}

void gpu_terms_of_pass(const gpu_formula_layout *layout, const plan_formula *plan, int pass,
                       bool *needed) {
    walk_pass(layout->terms, plan, pass, needed, NULL);
}

static void plan_passes(gpu_formula_layout *layout, const plan_formula *plan) {
    gpu_formula_term *terms = layout->terms;
    assign_goals(layout, plan);
    /* A chain's team is at most a group, whose lanes may have more elements than they can keep. */
    int64_t budget = longest_row(plan) <= GPU_LONGEST_KEPT && !layout->in_order ? KEPT_BYTES : 0;
    bool needed[PLAN_FORMULA_TERMS];
    for (int pass = 0; pass < layout->passes; pass++) {
        walk_pass(terms, plan, pass, needed, &budget);
        for (int i = 0; i < plan->term_count; i++) {
            const plan_term *term = &plan->terms[i];
            terms[i].early |=
                needed[i] && term->per_row && !(is_goal(term) && terms[i].pass == pass);
            layout->keeps |= terms[i].kept;
        }
    }
    for (int i = plan->term_count - 1; i >= 0; i--) {
        const plan_term *term = &plan->terms[i];
        if (!terms[i].early || term->kind == PLAN_TERM_FOLD) continue;
        for (int k = 0; k < term->input_count; k++) terms[term->inputs[k]].early = true;
    }
    for (int i = 0; i < plan->term_count; i++) {
        if (plan->terms[i].kind != PLAN_TERM_STORE || !plan->terms[i].per_row) continue;
        const int load = load_under(plan, i);
        layout->overwrites |= load >= 0 && terms[load].early;
    }
    layout->splits = layout->passes <= 1 && !layout->in_order;
    layout->finishes = layout->splits && (layout->folds > 0 || layout->overwrites);
}

/* ---- Rounds */

static int cost_of(const plan_term *term) {
    if (term->kind != PLAN_TERM_APPLY) return 1;
    const scalar_row *row = &scalar_table[term->op];
    switch (term->op) {
    case SCALAR_OP_SIN:
    case SCALAR_OP_COS:
    case SCALAR_OP_TAN:
    case SCALAR_OP_POW:
    case SCALAR_OP_REMAINDER:
    case SCALAR_OP_FLOOR_DIVIDE:
    case SCALAR_OP_INTEGERS:
    case SCALAR_OP_UNIFORM:
    case SCALAR_OP_NORMAL: return LONG_FUNCTION_COST;
    case SCALAR_OP_DIVIDE:
    case SCALAR_OP_RECIPROCAL:
    case SCALAR_OP_SQRT:
        return core_is_complex(term->computed) ? LONG_FUNCTION_COST : DIVISION_COST;
    case SCALAR_OP_SQUARE: return 1;
    default:
        if (row->lift != SCALAR_WIDEN || row->form == SCALAR_TEST) return 1;
        return core_is_complex(term->computed) ? 2 * LONG_FUNCTION_COST : FUNCTION_COST;
    }
}

/* Of one element in all passes, each of which computes again what was not kept. */
static int64_t cost_of_passes(const gpu_formula_layout *layout, const plan_formula *plan) {
    int64_t cost = 0;
    bool needed[PLAN_FORMULA_TERMS];
    for (int pass = 0; pass < layout->passes; pass++) {
        gpu_terms_of_pass(layout, plan, pass, needed);
        for (int i = 0; i < plan->term_count; i++) {
            if (needed[i] && !plan->terms[i].per_row && !gpu_is_reused(layout, i, pass))
                cost += cost_of(&plan->terms[i]);
        }
    }
    return cost;
}

static void choose_round(gpu_formula_layout *layout, const plan_formula *plan) {
    const int64_t cost = cost_of_passes(layout, plan);
    int64_t widest = 1, loaded = 0;
    tn_dtype folded = 0;
    for (int i = 0; i < plan->term_count; i++) {
        const plan_term *term = &plan->terms[i];
        if (term->kind == PLAN_TERM_FOLD) folded = term->computed;
        if (term->per_row) continue;
        if (is_access(term)) widest = core_max(widest, core_item_size(term->dtype));
        if (term->kind == PLAN_TERM_LOAD) loaded += core_item_size(term->dtype);
    }
    gpu_round *round = &layout->round;
    if (folded) {
        *round = gpu_fold_round(folded, layout->group_size);
    } else if (layout->group_size == 1) {
        *round = (gpu_round){CPU_RUN, 1};
    } else {
        round->pack = (int)core_min(GPU_PACK_BYTES / widest, MOST_PACK);
        round->batch = loaded * round->pack < BYTES_IN_FLIGHT ? 2 : 1;
        if (cost * round->pack * round->batch > UNROLLED_COST) round->batch = 1;
        while (round->pack > 1 && cost * round->pack > UNROLLED_COST) round->pack /= 2;
    }
    const int64_t copies =
        layout->keeps ? GPU_LONGEST_KEPT / GPU_MOST_LANES : round->pack * round->batch;
    layout->unrolled = layout->group_size > 1 && cost * copies <= UNROLLED_COST;
    layout->calls_gather = layout->folds > INLINED_FOLDS;
    for (int i = 0; i < plan->term_count; i++)
        layout->terms[i].called = cost > UNROLLED_COST && cost_of(&plan->terms[i]) >= FUNCTION_COST;
    layout->all_lanes = layout->group_size == 1 || (plan->ndim == 1 && !folded);
}

/* ---- Operands and arguments */

static bool has_unit_step(const plan_formula *plan, int slot) {
    const int last = plan->ndim - 1;
    for (int64_t m = 0; m < plan->count; m++) {
        if (plan->shapes[m * plan->ndim + last] > 1 &&
            plan->strides[(m * plan->operand_count + slot) * plan->ndim + last] != 1)
            return false;
    }
    return true;
}

static void place_operands(gpu_formula_layout *layout, const plan_formula *plan) {
    int value_bytes = 0;
    for (int i = 0; i < plan->term_count; i++) {
        const plan_term *term = &plan->terms[i];
        if (term->kind == PLAN_TERM_SHARED) {
            const int64_t size = core_item_size(term->dtype);
            layout->terms[i].value_offset = (int)core_round_up(value_bytes, core_min(size, 8));
            value_bytes = layout->terms[i].value_offset + (int)size;
        } else if (term->kind == PLAN_TERM_FOLD && gpu_fold_divides(term)) {
            layout->operands[term->slot].divides = core_real_dtype(term->computed);
        } else if (is_access(term) || term->kind == PLAN_TERM_INDEX) {
            gpu_formula_operand *operand = &layout->operands[term->slot];
            operand->address = is_access(term);
            operand->loaded |= term->kind == PLAN_TERM_LOAD;
            operand->stored |= term->kind == PLAN_TERM_STORE;
            operand->dtype = term->dtype;
            operand->along_row |= !term->per_row;
            operand->field = 1;
        }
    }
    layout->value_words = (int)core_divide_up(value_bytes, 8);
    layout->field_count = GPU_FIELD_EXTENTS + (int)core_max(plan->ndim - 2, 0);
    for (int slot = 0; slot < plan->operand_count; slot++) {
        gpu_formula_operand *operand = &layout->operands[slot];
        if (!operand->field) continue;
        operand->unit = operand->along_row && has_unit_step(plan, slot);
        operand->field = layout->field_count;
        layout->field_count += plan->ndim - 1 + (operand->along_row && !operand->unit);
    }
}

static bool fits_arguments(const tn_device *device, int buffer_count, int words) {
    const int64_t bytes = core_round_up((int64_t)sizeof(gpu_formula_job) + 8 * words, 16);
    return buffer_count <= GPU_FORMULA_BUFFERS &&
           8 * buffer_count + POINTER_BYTES + bytes <= gpu_limits_of(device)->argument_bytes;
}

static void place_arguments(gpu_formula_layout *layout, const tn_device *device,
                            const plan_formula *plan) {
    const bool flat = device->family == CORE_CUDA;
    for (int slot = 0; slot < plan->operand_count && !flat; slot++)
        layout->buffer_count += layout->operands[slot].address;
    layout->near_words = layout->value_words + plan->operand_count + layout->field_count;
    layout->near_values = true;
    layout->listed =
        plan->count > 1 || !fits_arguments(device, layout->buffer_count, layout->near_words);
    if (!layout->listed) return;
    layout->buffer_count = flat ? 0 : GPU_FORMULA_BUFFERS;
    layout->near_values = fits_arguments(device, layout->buffer_count, layout->value_words);
    layout->near_words = layout->near_values ? (int)core_max(layout->value_words, 1) : 1;
}

void gpu_lay_out_formula(gpu_formula_layout *layout, const tn_device *device,
                         const plan_formula *plan) {
    const gpu_limits *limits = gpu_limits_of(device);
    *layout = (gpu_formula_layout){.terms = layout->terms,
                                   .operands = layout->operands,
                                   .group_size = gpu_group_size(limits),
                                   .index64 = gpu_needs_index64(limits, plan->size)};
    plan_passes(layout, plan);
    choose_round(layout, plan);
    place_operands(layout, plan);
    place_arguments(layout, device, plan);
}

int gpu_folding(const tn_device *device, const plan_reduce *plan) {
    (void)device;
    const bool seeks = plan->kind == PLAN_ARGMAX || plan->kind == PLAN_ARGMIN;
    /* Integers could be folded along any axis, but a formula's lanes would stride through memory.
     */
    const bool any_order = !core_is_floating(plan->dtype) && !seeks && gpu_reduces_rows(plan);
    if (!any_order && !gpu_has_row_order(plan)) return PLAN_FOLD_ALONE;
    return plan->reduced.size <= GPU_LONGEST_KEPT ? PLAN_FOLD_WITHIN : PLAN_FOLD_LAST;
}
