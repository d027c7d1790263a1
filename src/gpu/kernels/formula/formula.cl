/* A formula's entry point: it finds each task's member, team and operands, and calls the generated
 * run_task. Groups take the tasks in turn, so a large member's are shared among all of them.
 *
 * On OpenCL, EACH_BUFFER(X) lists the buffers as X(number). Those of a LISTED formula are named by
 * its addresses, as in a table of pieces. Otherwise each operand has the buffer of its slot. */
#define BUFFER_DECLARATION(number) BUFFER_PARAMETER(buffer_##number),
#define LIST_BUFFER(number) buffers[number] = buffer_##number;

#if LISTED && defined(__CUDA_ARCH__) && !defined(__GNUC__)
/* An address from a table might otherwise be one in shared memory, which slows every access. */
FUNCTION char *global_address(uint64_t word) {
    __builtin_assume(__isGlobal((char *)word));
    return (char *)word;
}
#define BASE_OF(slot) global_address(WORD(slot))
#elif defined(GPU_CUDA) || !LISTED
#define BASE_OF(slot) BUFFER_AT(buffer_##slot, WORD(slot))
#else
/* A switch among the buffers for each operand would take long to compile. */
#define LISTS_BUFFERS
#define BASE_OF(slot)                                                                              \
    BUFFER_AT(buffers[WORD(slot) >> GPU_PLACE_BUFFER],                                             \
              WORD(slot) & (((uint64_t)1 << GPU_PLACE_BUFFER) - 1))
#endif
#define DECLARE_BASE(slot) GLOBAL char *const base_##slot = BASE_OF(slot);
#define BASE_ARGUMENT(slot) base_##slot,

KERNEL formula(EACH_BUFFER(BUFFER_DECLARATION) POINTER_PARAMETER(table), POINTER_PARAMETER(tasks),
               POINTER_PARAMETER(parts), VALUE_PARAMETER(formula_launch, given)) {
    LOCAL_ARRAY uint32_t slots[SLOTS];
#ifdef LISTS_BUFFERS
    GLOBAL char *LOCAL_ARRAY buffers[GPU_FORMULA_BUFFERS];
    if (LOCAL_ID == 0) {
        EACH_BUFFER(LIST_BUFFER)
    }
    BARRIER();
#endif
    const formula_launch *launch = &given;
    GLOBAL const uint64_t *table = POINTER(const uint64_t, table), *words = 0, *record = 0;
    const index_type end = (index_type)launch->job.end;
#pragma unroll 1
    for (index_type task = (index_type)launch->job.first + GROUP_ID; task < end;
         task += GROUP_COUNT) {
#if LISTED
        GLOBAL const uint64_t *tasks = POINTER(const uint64_t, tasks);
        const int64_t member = ((GLOBAL const uint32_t *)(tasks + launch->job.owners))[task];
        words = table + (NEAR_VALUES ? 0 : VALUE_WORDS) + member * OPERAND_COUNT;
        record = tasks + launch->job.records + member * FIELD_COUNT;
#endif
        EACH_ADDRESS(DECLARE_BASE)
        const index_type rows = RANK == 1 ? 1 : (index_type)FIELD(GPU_FIELD_ROWS);
        const index_type part_count = (index_type)FIELD(GPU_FIELD_PARTS);
        index_type number = task - (index_type)FIELD(GPU_FIELD_FIRST_TASK);
#if GROUP_SIZE == 1
        const index_type grain = (index_type)FIELD(GPU_FIELD_GRAIN);
        const index_type last = LESSER((number + 1) * grain, rows * part_count);
        for (number *= grain; number < last; number++)
#endif
        {
            const team crew = team_of(number, LANE_SHIFT, rows, (index_type)FIELD(GPU_FIELD_LENGTH),
                                      (index_type)FIELD(GPU_FIELD_SPAN), part_count, RANK == 1);
            run_task(EACH_ADDRESS(BASE_ARGUMENT) launch, table, words, record,
                     POINTER(gpu_bits, parts), slots, crew);
        }
    }
}
