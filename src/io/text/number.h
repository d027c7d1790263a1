/* One element as text, as Python writes numbers, whatever the locale. */
#ifndef TENON_IO_TEXT_NUMBER_H
#define TENON_IO_TEXT_NUMBER_H

#include "core/base.h"

typedef struct {
    char text[64];
} io_number;

/* A float gets the fewest digits that read back as the same value of its dtype. If more
 * than `precision` of them follow the point, it is rounded there; -1 sets no such limit. */
io_number io_number_of(const void *element, tn_dtype dtype, int64_t precision);

#endif
