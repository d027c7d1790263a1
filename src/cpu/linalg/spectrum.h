/* The iterations that take a batch one matrix at a time, on a column-major copy: LAPACK's, and
 * Tenon's own for the eigenvalues of general matrices. */
#ifndef TENON_CPU_LINALG_SPECTRUM_H
#define TENON_CPU_LINALG_SPECTRUM_H

#include "cpu/linalg/lapack.h"
#include "plan/linalg.h"

/* Any PLAN_EIG. */
tn_status cpu_linalg_eig(const plan_linalg *plan);

/* The LAPACK that should serve this plan, or NULL. The batch has no say in that. */
const cpu_lapack *cpu_lapack_for(const plan_linalg *plan);
/* Tenon's own routines take each matrix that is not finite, or on which LAPACK fails. */
tn_status cpu_linalg_by_lapack(const cpu_lapack *lapack, const plan_linalg *plan);

/* ---- What those share */

typedef struct {
    char *data;
    tn_dtype dtype;
    int64_t rows, columns, pitch;
} cpu_columns;

/* The plan of one matrix of the batch. */
void cpu_spectrum_select(plan_linalg *one, const plan_linalg *plan, int64_t index);
/* Copies and casts that plan's a, and says whether all that counts of it is finite. */
bool cpu_spectrum_load(cpu_columns to, const plan_linalg *one);
/* Copies and casts a result, unless the output is absent. */
void cpu_spectrum_store(const plan_matrix *to, tn_dtype dtype, cpu_columns from);
void cpu_spectrum_flag(const plan_linalg *one, bool failed);

#endif
