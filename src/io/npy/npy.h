/* The .npy format, for files and for the entries of a .npz. */
#ifndef TENON_IO_NPY_NPY_H
#define TENON_IO_NPY_NPY_H

#include "io/common/archive.h"

/* NumPy itself refuses a header over 10,000 bytes, and one with 32 axes needs under 800. */
enum { IO_NPY_MAX_HEADER = 1 << 20, IO_NPY_WRITTEN_HEADER = 1024 };

/* Parses the Python dictionary of a header. text need not end in a NUL. */
tn_status io_npy_parse(io_stored *stored, const char *text, size_t length, const io_place *place);
/* Writes all that precedes the elements, and returns its length. The dtype is not bfloat16. */
size_t io_npy_compose(char header[IO_NPY_WRITTEN_HEADER], const tn_array *x, tn_order order);

/* Reads all that precedes the elements. It sets stored->content on failure too. */
tn_status io_npy_read_header(io_source *source, io_stored *stored);
/* Fails if the format cannot hold the entry's array. */
tn_status io_npy_check(const io_entry *entry, const io_place *place);
tn_status io_npy_write(io_sink *sink, const tn_array *x);

#endif
