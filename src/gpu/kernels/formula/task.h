/* What the text that is generated for a formula builds on. That text defines run_task, in which
 * term n is the variable t<n>, and the row that it loads or stores starts at row_<n>. It follows
 * rounds.h.
 *
 * A LISTED formula reads its members from a table. Any other has one member, whose words and record
 * follow the shared values in `near`. EACH_ADDRESS(X) lists the operands in memory as X(slot). */

typedef struct {
    gpu_formula_job job;
    uint64_t near[NEAR_WORDS];
} formula_launch;

/* All indices are constants, so `near` stays among the arguments. */
#if LISTED
#define WORD(slot) words[slot]
#define FIELD(index) ((int64_t)record[index])
#else
#define WORD(slot) launch->near[VALUE_WORDS + (slot)]
#define FIELD(index) ((int64_t)launch->near[VALUE_WORDS + OPERAND_COUNT + (index)])
#endif
#if NEAR_VALUES
#define VALUE_WORD(index) launch->near[index]
#else
#define VALUE_WORD(index) table[index]
#endif

/* A CPU's compiler vectorises a loop over many operands only if it is told that they are distinct.
 * Among several lanes, that would let it move a load past a barrier. */
#if GROUP_SIZE == 1
#define BASE_PARAMETER(slot) GLOBAL char *RESTRICT base_##slot,
#else
#define BASE_PARAMETER(slot) GLOBAL char *base_##slot,
#endif

#define TASK_PARAMETERS                                                                            \
    EACH_ADDRESS(BASE_PARAMETER)                                                                   \
    const formula_launch *launch, GLOBAL const uint64_t *table, GLOBAL const uint64_t *words,      \
        GLOBAL const uint64_t *record, GLOBAL gpu_bits *parts, LOCAL uint32_t *slots, team crew

/* Takes a row's coordinate along its innermost axis off its number. */
FUNCTION int64_t next_coordinate(index_type *number, int64_t extent) {
    const index_type outer = *number / (index_type)extent;
    const index_type coordinate = *number - outer * (index_type)extent;
    *number = outer;
    return (int64_t)coordinate;
}

#define TYPE_FORMAT(suffix) FORMAT_OF(DTYPE_OF(suffix))
#define CONSTANT(suffix, low, high) VALUE_OF(suffix, make_bits(low, high))
#define ROW_LOAD(term, suffix) VALUE_OF(suffix, load_bits(row_##term, TYPE_FORMAT(suffix)))
#define ROW_STORE(term, suffix, value)                                                             \
    store_bits(row_##term, TYPE_FORMAT(suffix), BITS_OF(suffix, value))
/* Of fold number `fold`, for a part of this team's row. */
#define PART_RESULT(fold, part, count)                                                             \
    parts[(FIELD(GPU_FIELD_FIRST_PART) + (int64_t)crew.row * (count) + (part)) * FOLD_COUNT +      \
          (fold)]

/* ---- For pass.inc. A load or store is X(term, suffix, whether its step is 1). */

#define POSITION ((uint64_t)mine.first + PLACE(mine, k))
#define SEAT (SEATS > 1 ? seat : 0)
#define KEPT(term) kept_##term[SEAT * (GPU_LONGEST_KEPT / MOST_LANES) + turn * ROUND + k]

#if GROUP_SIZE > 1
#define ALSO_ALIGNED(term, suffix, unit) &&(!unit || is_aligned(row_##term, TYPE_FORMAT(suffix)))
#define DECLARE_LOADED(term, suffix, unit) gpu_bits loaded_##term[ROUND];
#define DECLARE_STORED(term, suffix, unit) gpu_bits stored_##term[ROUND] = {{0, 0}};
/* What is set only if a pack exists starts as 0, or its registers would be held from task to task.
 */
#define DECLARE_KEPT(term, suffix) scalar_##suffix kept_##term[GPU_LONGEST_KEPT / GROUP_SIZE] = {0}
#define FETCH_SINGLY(term, suffix, unit)                                                           \
    fetch_singly(loaded_##term, row_##term, step_##term, TYPE_FORMAT(suffix), mine, from,          \
                 from + STRETCH);
#define FETCH_PACKS(term, suffix, unit)                                                            \
    if (unit)                                                                                      \
        fetch_packs(loaded_##term, row_##term, TYPE_FORMAT(suffix), mine, from, from + STRETCH);   \
    else                                                                                           \
        FETCH_SINGLY(term, suffix, unit)
#define PUT_SINGLY(term, suffix, unit)                                                             \
    put_singly(stored_##term, row_##term, step_##term, TYPE_FORMAT(suffix), mine, from,            \
               from + STRETCH);
#define PUT_PACKS(term, suffix, unit)                                                              \
    if (unit)                                                                                      \
        put_packs(stored_##term, row_##term, TYPE_FORMAT(suffix), mine, from, from + STRETCH);     \
    else                                                                                           \
        PUT_SINGLY(term, suffix, unit)
#define LOAD(term, suffix) VALUE_OF(suffix, loaded_##term[k])
#define STORE(term, suffix, value) stored_##term[k] = BITS_OF(suffix, value)
#define OFFER(term, value)                                                                         \
    if (EXISTS(mine, k)) terms_##term[k] = value
#else
#define DECLARE_KEPT(term, suffix) scalar_##suffix kept_##term[GPU_LONGEST_KEPT]
#define ELEMENT_OF(term, suffix)                                                                   \
    element_at(row_##term, step_##term, TYPE_FORMAT(suffix), mine.first, k)
#define LOAD(term, suffix)                                                                         \
    VALUE_OF(suffix, load_bits(ELEMENT_OF(term, suffix), TYPE_FORMAT(suffix)))
#define STORE(term, suffix, value)                                                                 \
    store_bits(ELEMENT_OF(term, suffix), TYPE_FORMAT(suffix), BITS_OF(suffix, value))
#define OFFER(term, value) terms_##term[k] = value
#endif

/* A fold is X(term, suffix, kind, its number among the folds). */
#define DECLARE_RESULTS(term, suffix, kind, fold) scalar_##suffix results_##term[SEATS];
#define START_FOLD(term, suffix, kind, fold)                                                       \
    tally_##suffix running_##term;                                                                 \
    start_tally_##suffix(&running_##term, identity_##term);
#define DECLARE_TERMS(term, suffix, kind, fold) scalar_##suffix terms_##term[ROUND];
#define CLEAR_TERM(term, suffix, kind, fold) terms_##term[k] = identity_##term;
#define READ_PART(term, suffix, kind, fold)                                                        \
    terms_##term[k] = VALUE_OF(suffix, PART_RESULT(fold, POSITION, FIELD(GPU_FIELD_LENGTH)));
#if IN_ORDER
#define ADD_TERMS(term, suffix, kind, fold)                                                        \
    add_in_order(&running_##term.chain, terms_##term, crew, mine, slots + TALLY_SLOTS);
#define END_FOLD(term, suffix, kind, fold) results_##term[SEAT] = running_##term.chain;
#else
#define ADD_TERMS(term, suffix, kind, fold)                                                        \
    add_round_##suffix(&running_##term, kind, terms_##term, crew);
#define END_FOLD(term, suffix, kind, fold)                                                         \
    results_##term[SEAT] = end_tally_##suffix(&running_##term, kind, crew);
#endif
#define COMBINE_LANES(term, suffix, kind, fold)                                                    \
    const scalar_##suffix total_of_##term =                                                        \
        total_##suffix(results_##term, kind, identity_##term, crew, slots);
