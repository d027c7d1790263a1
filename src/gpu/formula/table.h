/* A formula's members as its kernel reads them; kernels/rows/row_jobs.h has the format. The records
 * and the tasks follow from the shapes, so only the words are ever sent again. */
#ifndef TENON_GPU_FORMULA_TABLE_H
#define TENON_GPU_FORMULA_TABLE_H

#include "gpu/formula/crowded.h"

/* The members that one launch takes. There are several batches only on OpenCL, when the operands
 * lie in more buffers than a kernel has arguments. */
typedef struct {
    int64_t first, end;
    int buffer_count;
    const char *buffers[GPU_FORMULA_BUFFERS];
    gpu_crowd *crowd; /* NULL, unless its one member alone has too many buffers */
} gpu_formula_batch;

/* Stage 0 goes along the rows. Stage 1, if any row is in parts and has to be finished, does that.
 */
typedef struct {
    int stages;
    int64_t *first_tasks; /* [stage][member], and one more that ends the last */
    /* The two tables of a listed formula, and the results of parts. Any may be absent. */
    core_memory words, tasks, parts;
    int64_t owners; /* where they start in `tasks`, after each stage's records */
    int64_t batch_count, batch_room;
    gpu_formula_batch *batches;
} gpu_formula_table;

/* Fills a zeroed table, which is to be released even if this fails. */
tn_status gpu_formula_table_make(gpu_formula_table *table, tn_device *device,
                                 const gpu_formula_layout *layout, const plan_formula *plan);
void gpu_formula_table_release(gpu_formula_table *table, tn_device *device);

/* Writes a member's record for a stage. */
void gpu_write_record(uint64_t *record, const gpu_formula_table *table,
                      const gpu_formula_layout *layout, const plan_formula *plan, int stage,
                      int64_t member, int64_t first_part);

/* Writes the plan's words as the kernel takes them, and divides the members into batches. */
tn_status gpu_write_words(uint64_t *words, gpu_formula_table *table, tn_device *device,
                          const gpu_formula_layout *layout, const plan_formula *plan);

#endif
