/* Reading one member of a zip archive, whose directory record minizip has found. minizip 1.1, which
 * Debian 12 has, overlooks zip64 sizes and offsets where a long has 64 bits, and so cannot read a
 * .npz of 2 GiB or more. */
#ifndef TENON_IO_ZIP_MEMBER_H
#define TENON_IO_ZIP_MEMBER_H

#include "io/file.h"

#include <zlib.h>

typedef struct {
    bool encrypted;
    int method;
    uint32_t checksum;
    uint64_t size, packed_size;
    uint64_t header, next_record; /* offsets in the file */
} io_zip_member;

/* Whether a directory record starts at an offset. */
bool io_zip_has_record(const io_input *input, uint64_t offset);
tn_status io_zip_describe(io_zip_member *member, const io_input *input, uint64_t record);

typedef struct {
    io_source source; /* the content; reading its last byte checks the checksum */
    io_source packed;
    const io_zip_member *member;
    uLong checksum;
    z_stream inflater;
    unsigned char *buffer; /* NULL for a stored member */
} io_zip_reader;

/* For a stored or deflated member. It uses the input's position until io_zip_close, which it needs
 * only after success. */
tn_status io_zip_open(io_zip_reader *reader, const io_zip_member *member, const io_input *input,
                      const io_place *place);
void io_zip_close(io_zip_reader *reader);

#endif
