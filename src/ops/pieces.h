/* Running a table of pieces against its whole, whatever the devices and the overlap. */
#ifndef TENON_OPS_PIECES_H
#define TENON_OPS_PIECES_H

#include "ops/result.h"
#include "plan/table.h"

/* Fills an empty table for a whole of this layout. */
typedef tn_status ops_tabulator(const void *context, plan_table *table, const core_layout *whole);

/* A checked join or split. */
typedef struct {
    const char *function;
    tn_array *whole;
    bool split;
    tn_device *device; /* the pieces' */
    bool overlap;      /* a piece may share memory with the whole */
    size_t capacity;   /* the most entries that the table needs */
    ops_tabulator *tabulate;
    const void *context;
} ops_pieces;

tn_status ops_run_pieces(const ops_pieces *job);

/* Whether a finished table of pieces on `device` can run against this whole as it is. */
bool ops_table_reaches(const plan_pieces *plan, const tn_device *device, const tn_array *whole);
/* Runs it, if so and if nothing overlaps. Sets the plan's whole and direction. */
tn_status ops_run_table(const char *function, plan_pieces *plan, tn_device *device,
                        const tn_array *whole, bool split);
/* Runs it against a stand-in on the pieces' device, which is copied from or to the whole. */
tn_status ops_run_through(const char *function, plan_pieces *plan, tn_array *stand_in,
                          tn_array *whole, bool split);

#endif
