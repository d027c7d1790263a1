/* Short computations that together reach every kind of plan and every kernel. Their inputs are
 * small whole numbers, so that every device gets the same bits. They assert nothing: a failure
 * comes back as NULL. */
#ifndef TESTS_GPU_TOUR_H
#define TESTS_GPU_TOUR_H

#include "tenon.h"

typedef struct tour_visit tour_visit;

typedef struct {
    const char *name;
    tn_kind kinds;
    tn_dtype small, large; /* what a quick tour takes at each side */
    tn_array *(*compute)(const tour_visit *visit);
} tour_stop;

/* Sides of matrices that take a GPU's general kernels, and its specialised ones. */
enum { TOUR_SMALL = 9, TOUR_LARGE = 100 };

/* Ends with a NULL name. */
extern const tour_stop tour_stops[];

/* Uploads the inputs, computes, and returns a copy of the result on the CPU. */
tn_array *tour_run(const tour_stop *stop, tn_device *device, tn_dtype dtype, int64_t side);

#endif
