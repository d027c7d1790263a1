/* A formula's entry point: it finds each task's member, team and operands, and calls the generated
 * run_task. Groups take the tasks in turn, so a large member's are shared among all of them.
 *
 * On OpenCL, EACH_BUFFER(X) lists the buffers as X(number). Those of a LISTED formula are named by
 * its addresses, as in a table of pieces. Otherwise each operand has the buffer of its slot. */
#define BUFFER_DECLARATION(number) BUFFER_PARAMETER(buffer_##number),
#define BUFFER_ARGUMENT(number) buffer_##number,
#define BUFFER_CASE(number)                                                                        \
    case number:                                                                                   \
        return BUFFER_AT(buffer_##number, offset);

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
FUNCTION GLOBAL char *address_in(EACH_BUFFER(BUFFER_DECLARATION) uint64_t place) {
    const uint64_t offset = place & (((uint64_t)1 << GPU_PLACE_BUFFER) - 1);
    switch ((uint8_t)(place >> GPU_PLACE_BUFFER)) { EACH_BUFFER(BUFFER_CASE) }
    return 0;
}
#define BASE_OF(slot) address_in(EACH_BUFFER(BUFFER_ARGUMENT) WORD(slot))
#endif
#define DECLARE_BASE(slot) GLOBAL char *const base_##slot = BASE_OF(slot);
#define BASE_ARGUMENT(slot) base_##slot,

KERNEL formula(EACH_BUFFER(BUFFER_DECLARATION) POINTER_PARAMETER(table), POINTER_PARAMETER(parts),
               VALUE_PARAMETER(formula_launch, given)) {
    LOCAL_ARRAY uint32_t slots[SLOTS];
    const formula_launch *launch = &given;
    GLOBAL const uint64_t *table = POINTER(const uint64_t, table), *words = 0, *record = 0;
    const index_type end = (index_type)launch->job.end;
#pragma unroll 1
    for (index_type task = (index_type)launch->job.first + GROUP_ID; task < end;
         task += GROUP_COUNT) {
#if LISTED
        const int64_t member = ((GLOBAL const uint32_t *)(table + launch->job.owners))[task];
        words = table + launch->job.words + member * OPERAND_COUNT;
        record = table + launch->job.records + member * FIELD_COUNT;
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
