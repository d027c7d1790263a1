/* The .npz format: a zip archive of .npy files, stored or deflated. */
#ifndef TENON_IO_NPZ_NPZ_H
#define TENON_IO_NPZ_NPZ_H

#include "io/common/archive.h"

/* What a member's name has after the array's. */
#define IO_NPZ_SUFFIX ".npy"

tn_status io_npz_load(tn_archive *archive, io_input *input, const io_request *request);

#endif
