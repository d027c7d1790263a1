/* Matrices that are too large for one lane, and panels: a group runs ROUTINE on each. The plan has
 * included group.h and the routine's file. */

/* Neighbouring lanes take the elements that are closest in the operand. */
FUNCTION int runs_down(const gpu_linalg_job *job, int slot) {
    return MAGNITUDE(job->row_strides[slot]) < MAGNITUDE(job->column_strides[slot]);
}

FUNCTION void load(linalg_pointer w, const linalg_layout *s, const gpu_linalg_job *job, int slot,
                   GLOBAL char *matrix) {
    const gpu_place *place = &job->places[slot];
    if (place->use != GPU_INPUT) return;
    const linalg_int rows = place->rows, columns = place->cut ? s->k : place->columns;
    const int down = runs_down(job, slot);
    FOR_RECTANGLE (line, 0, down ? columns : rows, along, 0, down ? rows : columns) {
        const linalg_int i = down ? along : line, j = down ? line : along;
        w[(linalg_int)place->offset + i * (linalg_int)place->pitch + j] =
            read_element(job, slot, place->content, element_of(job, slot, matrix, i, j));
    }
}

FUNCTION linalg_number output_at(linalg_pointer w, const linalg_layout *s, const gpu_place *place,
                                 linalg_int i, linalg_int j) {
    const int part = place->part;
    if (part == GPU_UPPER ? i > j : part != GPU_WHOLE && i < j) return ZERO;
    if (part == GPU_UNIT_LOWER && i == j) return linalg_from_real(LINALG_ONE);
    if (place->ordered && j < s->n) j = (linalg_int)LINALG_REAL_AT(linalg_list(w, s, 1), j);
    return w[(linalg_int)place->offset + i * (linalg_int)place->pitch + j];
}

FUNCTION void store(linalg_pointer w, const linalg_layout *s, const gpu_linalg_job *job, int slot,
                    GLOBAL char *matrix, int failed) {
    const gpu_place *place = &job->places[slot];
    if (place->use != GPU_OUTPUT) return;
    const linalg_int rows = place->rows, columns = place->cut ? s->k : place->columns;
    const int down = runs_down(job, slot);
    FOR_RECTANGLE (line, 0, down ? columns : rows, along, 0, down ? rows : columns) {
        const linalg_int i = down ? along : line, j = down ? line : along;
        write_element(job, place->content, element_of(job, slot, matrix, i, j),
                      result_for(job, slot, failed, output_at(w, s, place, i, j)));
    }
}

/* With one copy of load and of store, the kernel compiles much sooner. */
#if INDEXED_PARAMETERS
#define SLOT_UNROLL _Pragma("unroll 1")
#else
#define SLOT_UNROLL _Pragma("unroll")
#endif
#define FOR_SLOTS(slot, first, step)                                                               \
    SLOT_UNROLL for (int slot = first; slot < GPU_PLACES; slot += step)

KERNEL linalg_groups(OPERAND_PARAMETERS, POINTER_PARAMETER(workspaces), POINTER_PARAMETER(far),
                     VALUE_PARAMETER(gpu_linalg_job, job)) {
    LOCAL_ARRAY group_notes notes;
#ifdef LOCAL_NUMBERS
    LOCAL_ARRAY linalg_number w[LOCAL_NUMBERS];
#else
    const linalg_pointer w = POINTER(linalg_number, workspaces) + GROUP_ID * job.size;
#endif
    index_type task = first_task(&job.tasks);
    do {
        offset_type offsets[GPU_OPERANDS] = {0};
        index_type where[2];
        locate(offsets, GPU_OPERANDS, where, task, &job.space, POINTER(const gpu_axis, far),
               job.rank);
        const int is_last_part = job.parts == 1 || where[0] == (index_type)job.parts - 1;
        const linalg_layout layout = JOB_LAYOUT(JOB_K - (is_last_part ? job.missing_columns : 0));
        FOR_SLOTS (slot, GPU_A, GPU_B_OR_OUT_2) load(w, &layout, &job, slot, MATRIX_OF(slot));
        GLOBAL_BARRIER();
        const int has_failed = ROUTINE(w, &layout, &notes, job.variant);
        STEP_BARRIER();
        FOR_SLOTS (slot, GPU_OUT_0, 1) store(w, &layout, &job, slot, MATRIX_OF(slot), has_failed);
        if (LANE == 0 && is_last_part)
            write_flag(&job, POINTER(uint8_t, failed) + offsets[GPU_FAILED], has_failed);
        STEP_BARRIER();
    } while (++task < end_of_tasks(&job.tasks));
}
