/* The smallest matrices: each lane runs ROUTINE, of scalar/linalg/, on a workspace of its own.
 *
 * In a specialised kernel LAYOUT and PLACES are constants and every loop is unrolled, so that the
 * workspace of WORKSPACE_SIZE numbers lies in registers. A general one reads them from the job, and
 * has the workspace on the lane's stack. Both do the same arithmetic.
 *
 * The plan has included operands.h and the routine's file. */

#define PACK_NUMBERS (16 / (int)sizeof(linalg_number))

typedef struct ALIGNED(16) {
    linalg_number at[PACK_NUMBERS];
} number_pack;

/* Where element `index` of a packed matrix lies in the workspace. */
FUNCTION linalg_int packed_position(const gpu_place *place, linalg_int index) {
    const int in_rows = place->packing == GPU_PACKED_ROWS;
    const linalg_int i = in_rows ? index / place->columns : index % place->rows;
    const linalg_int j = in_rows ? index % place->columns : index / place->rows;
    return (linalg_int)place->offset + i * (linalg_int)place->pitch + j;
}

FUNCTION void load(linalg_pointer w, const gpu_linalg_job *job, int slot, const gpu_place *place,
                   GLOBAL char *matrix) {
    if (place->use != GPU_INPUT) return;
    if (SPECIALISED && place->packing) {
        LINALG_FOR (pack, 0, place->rows * place->columns / PACK_NUMBERS) {
            const number_pack numbers = ((GLOBAL const number_pack *)matrix)[pack];
            LINALG_FOR (i, 0, PACK_NUMBERS)
                w[packed_position(place, pack * PACK_NUMBERS + i)] =
                    conjugate_for(job, slot, numbers.at[i]);
        }
        return;
    }
    LINALG_FOR (i, 0, place->rows) {
        const linalg_pointer row = LINALG_FROM(w, place->offset + i * place->pitch);
        LINALG_FOR (j, 0, place->columns)
            row[j] = read_element(job, slot, GPU_NUMBERS, element_of(job, slot, matrix, i, j));
    }
}

FUNCTION void store(linalg_pointer w, const gpu_linalg_job *job, int slot, const gpu_place *place,
                    GLOBAL char *matrix, int failed) {
    if (place->use != GPU_OUTPUT) return;
    if (SPECIALISED && place->packing) {
        LINALG_FOR (pack, 0, place->rows * place->columns / PACK_NUMBERS) {
            number_pack numbers;
            LINALG_FOR (i, 0, PACK_NUMBERS)
                numbers.at[i] = result_for(job, slot, failed,
                                           w[packed_position(place, pack * PACK_NUMBERS + i)]);
            ((GLOBAL number_pack *)matrix)[pack] = numbers;
        }
        return;
    }
    LINALG_FOR (i, 0, place->rows) {
        const linalg_pointer row = LINALG_FROM(w, place->offset + i * place->pitch);
        LINALG_FOR (j, 0, place->columns)
            write_element(job, place->content, element_of(job, slot, matrix, i, j),
                          result_for(job, slot, failed, row[j]));
    }
}

KERNEL linalg_threads(OPERAND_PARAMETERS, POINTER_PARAMETER(far),
                      VALUE_PARAMETER(gpu_linalg_job, job)) {
#if SPECIALISED
    const linalg_layout layout = LAYOUT;
    const gpu_place places[GPU_PLACES] = PLACES;
#else
    const linalg_layout layout = JOB_LAYOUT(JOB_K);
    const gpu_place *places = job.places;
#endif
    const index_type end = end_of_tasks(&job.tasks);
    for (index_type task = first_task(&job.tasks) + LOCAL_ID; task < end; task += GROUP_SIZE) {
        offset_type offsets[GPU_OPERANDS] = {0};
        index_type where[2];
        locate(offsets, GPU_OPERANDS, where, task, &job.space, POINTER(const gpu_axis, far),
               job.rank);
        linalg_number w[WORKSPACE_SIZE];
#define LOAD(slot) load(w, &job, slot, &places[slot], MATRIX_OF(slot))
        LOAD(GPU_A);
        LOAD(GPU_B_OR_OUT_2);
        const int has_failed = ROUTINE(w, &layout);
#define STORE(slot) store(w, &job, slot, &places[slot], MATRIX_OF(slot), has_failed)
        STORE(GPU_OUT_0);
        STORE(GPU_OUT_1);
        STORE(GPU_B_OR_OUT_2);
        write_flag(&job, POINTER(uint8_t, failed) + offsets[GPU_FAILED], has_failed);
    }
}
