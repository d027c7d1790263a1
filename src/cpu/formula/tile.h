/* Running a formula's passes over one tile. */
#ifndef TENON_CPU_FORMULA_TILE_H
#define TENON_CPU_FORMULA_TILE_H

#include "cpu/formula/program.h"

/* A row of several tiles is gone through in parts, which leave the folds of their leaves, and then
 * once more at its end, for what is done with the folds. */
typedef enum { CPU_WHOLE_ROWS, CPU_IN_PARTS, CPU_AT_END } cpu_stage;

typedef struct {
    const plan_formula *plan;
    const cpu_program *program;
    char **places;
    int64_t member, start[PLAN_FORMULA_DIMS], rows, length;
    bool at_origin; /* start is all zeros, and not set */
    cpu_stage stage;
    /* For each part of the row, from this one on or at the end from the first, one for each fold.
     */
    scalar_value *partials;
} cpu_formula_tile;

void cpu_run_passes(const cpu_formula_tile *tile);

#endif
