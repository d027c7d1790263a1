/* Writing a formula's kernel: its definitions, and run_task, which does a team's part of a row with
 * the macros of kernels/formula/task.h. No size, address or constant's value is printed. */
#include "gpu/formula/layout.h"
#include "gpu/plans/fold.h"

#include <inttypes.h>

typedef struct {
    gpu_text *text;
    const gpu_formula_layout *layout;
    const plan_formula *plan;
} writer;

static const char *suffix_of(const writer *w, int term) {
    return scalar_suffix(w->plan->terms[term].dtype);
}

static bool is_fold(const writer *w, int term) {
    return w->plan->terms[term].kind == PLAN_TERM_FOLD;
}

/* ---- Definitions */

static void print_arguments(const writer *w, const tn_device *device) {
    const gpu_formula_layout *layout = w->layout;
    gpu_print(w->text, "#define LISTED %d\n#define NEAR_VALUES %d\n#define NEAR_WORDS %d\n",
              layout->listed, layout->near_values, layout->near_words);
    gpu_print(w->text, "#define VALUE_WORDS %d\n#define OPERAND_COUNT %d\n#define FIELD_COUNT %d\n",
              layout->value_words, w->plan->operand_count, layout->field_count);
    gpu_print(w->text, "#define EACH_ADDRESS(X)");
    for (int slot = 0; slot < w->plan->operand_count; slot++) {
        if (layout->operands[slot].address) gpu_print(w->text, " X(%d)", slot);
    }
    gpu_print(w->text, "\n#define EACH_BUFFER(X)");
    if (!layout->listed && device->family != CORE_CUDA) gpu_print(w->text, " EACH_ADDRESS(X)");
    for (int i = 0; layout->listed && i < layout->buffer_count; i++)
        gpu_print(w->text, " X(%d)", i);
    gpu_print(w->text, "\n");
}

static void print_shape(const writer *w) {
    const gpu_formula_layout *layout = w->layout;
    const int round = layout->round.pack * layout->round.batch;
    gpu_print(w->text, "#define RANK %d\n#define FOLD_COUNT %d\n#define IN_ORDER %d\n",
              w->plan->ndim, layout->folds, layout->in_order);
    gpu_print(w->text, "#define FINISHES %d\n#define UNROLLED %d\n#define TURNS %d\n",
              layout->finishes, layout->unrolled,
              layout->keeps ? GPU_LONGEST_KEPT / GPU_MOST_LANES / round : 0);
    if (layout->all_lanes)
        gpu_print(w->text, "#define LANE_SHIFT %d\n", gpu_shift_below(layout->group_size));
    else
        gpu_print(w->text, "#define LANE_SHIFT ((uint32_t)FIELD(GPU_FIELD_LANE_SHIFT))\n");
    gpu_print(w->text, "#define SLOTS (%s%s)\n", layout->folds ? "TALLY_SLOTS" : "1",
              layout->in_order ? " + IN_ORDER_SLOTS" : "");
}

static void print_headers(const writer *w) {
    uint32_t dtypes = 0, tallies = 0;
    int64_t tally_bytes = 1;
    for (int i = 0; i < w->plan->term_count; i++) {
        const plan_term *term = &w->plan->terms[i];
        dtypes |= 1U << term->dtype | 1U << term->computed;
        if (!is_fold(w, i)) continue;
        tallies |= 1U << gpu_tally_dtype(term);
        tally_bytes = core_max(tally_bytes, core_item_size(gpu_tally_dtype(term)));
    }
    gpu_print_dtypes(w->text, dtypes | tallies);
    if (w->layout->calls_gather) gpu_print(w->text, "#define GATHER_FUNCTION CALLED_FUNCTION\n");
    gpu_print_rounds(w->text, w->layout->round, w->layout->index64, tally_bytes);
    for (tn_dtype dtype = TN_BOOL; dtype < CORE_DTYPE_COUNT; dtype++) {
        if (tallies >> dtype & 1) gpu_print_tally(w->text, dtype);
    }
    if (w->layout->in_order) gpu_print(w->text, "#include \"gpu/kernels/formula/in_order.h\"\n");
    gpu_print(w->text, "#include \"gpu/kernels/formula/task.h\"\n");
}

/* ---- Terms */

static void print_operation(const writer *w, const char *prefix, const plan_term *term) {
    gpu_print(w->text, "%s_%s_%s(", prefix, scalar_table[term->op].name,
              scalar_suffix(term->computed));
}

static void print_called_functions(const writer *w) {
    uint32_t printed[SCALAR_OP_COUNT] = {0}; /* a bit for each dtype */
    for (int i = 0; i < w->plan->term_count; i++) {
        const plan_term *term = &w->plan->terms[i];
        if (!w->layout->terms[i].called || printed[term->op] >> term->computed & 1) continue;
        printed[term->op] |= 1U << term->computed;
        gpu_print(w->text, "CALLED_FUNCTION scalar_%s ", suffix_of(w, i));
        print_operation(w, "called", term);
        for (int k = 0; k < term->input_count; k++)
            gpu_print(w->text, "%sscalar_%s %c", k ? ", " : "", suffix_of(w, term->inputs[k]),
                      'a' + k);
        gpu_print(w->text, ") { return ");
        print_operation(w, "scalar", term);
        gpu_print(w->text, "%.*s); }\n", 3 * term->input_count - 2, "a, b, c, d");
    }
}

static void print_shared(const writer *w, int i) {
    const int offset = w->layout->terms[i].value_offset;
    gpu_print(w->text, "CONSTANT(%s, VALUE_WORD(%d) >> %d, ", suffix_of(w, i), offset / 8,
              offset % 8 * 8);
    if (w->plan->terms[i].dtype == TN_COMPLEX128)
        gpu_print(w->text, "VALUE_WORD(%d))", offset / 8 + 1);
    else
        gpu_print(w->text, "0)");
}

static void print_fold_result(const writer *w, int i) {
    const plan_term *term = &w->plan->terms[i];
    const char *tally = scalar_suffix(gpu_tally_dtype(term));
    const bool casts = term->dtype != gpu_tally_dtype(term);
    if (casts) gpu_print(w->text, "SCALAR_CAST(%s, %s, ", suffix_of(w, i), tally);
    if (gpu_fold_divides(term)) {
        gpu_print(w->text, "finish_%s(total_of_%d, make_bits(WORD(%d), 0), %d)", tally, i,
                  term->slot, term->root);
    } else {
        gpu_print(w->text, "total_of_%d", i);
    }
    if (casts) gpu_print(w->text, ")");
}

static void print_value(const writer *w, int i) {
    const plan_term *term = &w->plan->terms[i];
    const char *suffix = suffix_of(w, i);
    switch ((plan_term_kind)term->kind) {
    case PLAN_TERM_LOAD:
        gpu_print(w->text, "%s(%d, %s)", term->per_row ? "ROW_LOAD" : "LOAD", i, suffix);
        break;
    case PLAN_TERM_SHARED: print_shared(w, i); break;
    case PLAN_TERM_OWN: gpu_print(w->text, "CONSTANT(%s, WORD(%d), 0)", suffix, term->slot); break;
    case PLAN_TERM_INDEX:
        gpu_print(w->text, "(int64_t)(row_%d", i);
        if (!term->per_row) gpu_print(w->text, " + POSITION * (uint64_t)step_%d", i);
        gpu_print(w->text, ")");
        break;
    case PLAN_TERM_CAST:
        gpu_print(w->text, "SCALAR_CAST(%s, %s, t%d)", suffix, suffix_of(w, term->inputs[0]),
                  term->inputs[0]);
        break;
    case PLAN_TERM_APPLY:
        print_operation(w, w->layout->terms[i].called ? "called" : "scalar", term);
        for (int k = 0; k < term->input_count; k++)
            gpu_print(w->text, "%st%d", k ? ", " : "", term->inputs[k]);
        gpu_print(w->text, ")");
        break;
    case PLAN_TERM_FOLD: print_fold_result(w, i); break;
    case PLAN_TERM_STORE: break;
    }
}

static void print_statement(const writer *w, int i) {
    const plan_term *term = &w->plan->terms[i];
    if (term->kind == PLAN_TERM_STORE) {
        gpu_print(w->text, "%s(%d, %s, t%d);", term->per_row ? "ROW_STORE" : "STORE", i,
                  suffix_of(w, i), term->inputs[0]);
        return;
    }
    gpu_print(w->text, "const scalar_%s t%d = ", suffix_of(w, i), i);
    print_value(w, i);
    gpu_print(w->text, ";");
}

/* What a fold takes from each element. */
static void print_offer(const writer *w, int i) {
    const plan_term *term = &w->plan->terms[i];
    if (term->op == PLAN_COUNT) {
        gpu_print(w->text, "OFFER(%d, t%d != 0);", i, term->inputs[0]);
        return;
    }
    gpu_print(w->text, "OFFER(%d, fold_term_%s(%d, t%d, t%d));", i, scalar_suffix(term->computed),
              term->op, term->inputs[0], term->inputs[term->input_count - 1]);
}

/* ---- A task */

/* Where a load's, a store's or an index's row starts, and its step. */
static void print_row(const writer *w, int i) {
    const plan_term *term = &w->plan->terms[i];
    const gpu_formula_operand *operand = &w->layout->operands[term->slot];
    const int last = w->plan->ndim - 1;
    if (operand->address)
        gpu_print(w->text, "GLOBAL char *const row_%d = base_%d + bytes_of(0", i, term->slot);
    else
        gpu_print(w->text, "const uint64_t row_%d = WORD(%d)", i, term->slot);
    for (int axis = 0; axis < last; axis++) {
        gpu_print(w->text, " + at_%d * %sFIELD(%d)", axis, operand->address ? "" : "(uint64_t)",
                  operand->field + axis);
    }
    if (operand->address) gpu_print(w->text, ", TYPE_FORMAT(%s))", suffix_of(w, i));
    gpu_print(w->text, ";\n");
    if (term->per_row) return;
    if (operand->unit)
        gpu_print(w->text, "const int64_t step_%d = 1;\n", i);
    else
        gpu_print(w->text, "const int64_t step_%d = FIELD(%d);\n", i, operand->field + last);
}

static void print_declarations(const writer *w) {
    gpu_print(w->text, "index_type number = crew.row;\n");
    for (int axis = w->plan->ndim - 2; axis > 0; axis--) {
        gpu_print(w->text, "const int64_t at_%d = next_coordinate(&number, FIELD(%d));\n", axis,
                  GPU_FIELD_EXTENTS + axis - 1);
    }
    gpu_print(w->text, "const int64_t at_0 = (int64_t)number;\n");
    for (int i = 0; i < w->plan->term_count; i++) {
        const plan_term *term = &w->plan->terms[i];
        if (term->kind == PLAN_TERM_LOAD || term->kind == PLAN_TERM_STORE ||
            term->kind == PLAN_TERM_INDEX)
            print_row(w, i);
        if (w->layout->terms[i].kept)
            gpu_print(w->text, "DECLARE_KEPT(%d, %s);\n", i, suffix_of(w, i));
        if (!is_fold(w, i)) continue;
        const tn_dtype dtype = gpu_tally_dtype(term);
        const gpu_bits identity =
            term->in_order ? gpu_identity(PLAN_SUM, dtype) : gpu_fold_start(term->op, dtype);
        gpu_print(w->text,
                  "const scalar_%s identity_%d = CONSTANT(%s, %#" PRIx64 ", %#" PRIx64 ");\n",
                  scalar_suffix(dtype), i, scalar_suffix(dtype), identity.low, identity.high);
    }
}

static void print_accesses(const writer *w, int pass, const bool *needed, plan_term_kind kind) {
    gpu_print(w->text, "#define %s(X)", kind == PLAN_TERM_LOAD ? "LOADS" : "STORES");
    for (int i = 0; i < w->plan->term_count; i++) {
        const plan_term *term = &w->plan->terms[i];
        if (!needed[i] || term->kind != kind || term->per_row || gpu_is_reused(w->layout, i, pass))
            continue;
        gpu_print(w->text, " X(%d, %s, %d)", i, suffix_of(w, i),
                  w->layout->operands[term->slot].unit);
    }
    gpu_print(w->text, "\n");
}

static void print_pass(const writer *w, int pass) {
    const plan_formula *plan = w->plan;
    bool needed[PLAN_FORMULA_TERMS];
    gpu_terms_of_pass(w->layout, plan, pass, needed);
    /* Kept values take registers, and what a later pass loads is mostly in cache. */
    const bool by_halves = pass > 0 && w->layout->unrolled;
    gpu_print(w->text, "#define STRETCH %s\n", by_halves ? "(ROUND / 2)" : "ROUND");
    print_accesses(w, pass, needed, PLAN_TERM_LOAD);
    print_accesses(w, pass, needed, PLAN_TERM_STORE);
    gpu_print(w->text, "#define FOLDS(X)");
    for (int i = 0, fold = 0; i < plan->term_count; fold += is_fold(w, i++)) {
        if (!is_fold(w, i) || w->layout->terms[i].pass != pass) continue;
        gpu_print(w->text, " X(%d, %s, %d, %d)", i, scalar_suffix(gpu_tally_dtype(&plan->terms[i])),
                  plan->terms[i].op, fold);
    }
    gpu_print(w->text, "\n#define ELEMENT");
    for (int i = 0; i < plan->term_count; i++) {
        const bool offers = is_fold(w, i) && w->layout->terms[i].pass == pass;
        if (!offers && (!needed[i] || plan->terms[i].per_row)) continue;
        gpu_print(w->text, " \\\n    ");
        if (offers) {
            print_offer(w, i);
        } else if (gpu_is_reused(w->layout, i, pass)) {
            gpu_print(w->text, "const scalar_%s t%d = KEPT(%d);", suffix_of(w, i), i, i);
        } else {
            print_statement(w, i);
            if (w->layout->terms[i].kept) gpu_print(w->text, " KEPT(%d) = t%d;", i, i);
        }
    }
    gpu_print(w->text, "\n#include \"gpu/kernels/formula/pass.inc\"\n");
}

/* The early terms of a level or, for a level of -1, all the other per_row ones. */
static void print_per_row(const writer *w, int level) {
    for (int i = 0; i < w->plan->term_count; i++) {
        const gpu_formula_term *term = &w->layout->terms[i];
        if (!w->plan->terms[i].per_row || (term->early ? term->level : -1) != level) continue;
        print_statement(w, i);
        gpu_print(w->text, "\n");
    }
}

/* A team's first lane stores what belongs to the row, or leaves its part's results for later. */
static void print_ending(const writer *w) {
    if (w->layout->overwrites) gpu_print(w->text, "GLOBAL_BARRIER();\n");
    gpu_print(w->text, "if (!crew.active || crew.along != 0) return;\n");
    if (w->layout->finishes) {
        gpu_print(w->text, "if (FIELD(GPU_FIELD_PARTS) > 1) {\n");
        for (int i = 0, fold = 0; i < w->plan->term_count; fold += is_fold(w, i++)) {
            if (!is_fold(w, i)) continue;
            gpu_print(
                w->text,
                "PART_RESULT(%d, crew.part, FIELD(GPU_FIELD_PARTS)) = bits_%s(total_of_%d);\n",
                fold, scalar_suffix(gpu_tally_dtype(&w->plan->terms[i])), i);
        }
        gpu_print(w->text, "return;\n}\n");
    }
    gpu_print(w->text, "if (crew.part != 0) return;\n");
    print_per_row(w, -1);
}

void gpu_print_formula(gpu_text *text, const tn_device *device, const gpu_formula_layout *layout,
                       const plan_formula *plan) {
    const writer w = {text, layout, plan};
    print_arguments(&w, device);
    print_shape(&w);
    print_headers(&w);
    print_called_functions(&w);
    gpu_print(text, "FUNCTION void run_task(TASK_PARAMETERS) {\n");
    print_declarations(&w);
    for (int pass = 0; pass < layout->passes; pass++) {
        print_per_row(&w, pass);
        print_pass(&w, pass);
    }
    print_ending(&w);
    gpu_print(text, "}\n");
}
