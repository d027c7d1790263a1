/* Reading the content of one member of a zip archive. */
#ifndef TENON_IO_NPZ_ZIP_MEMBER_H
#define TENON_IO_NPZ_ZIP_MEMBER_H

#include "io/npz/zip_records.h"

#include <zlib.h>

typedef struct {
    io_source source; /* the content; reading its last byte checks the checksum */
    io_source packed;
    const io_zip_member *member;
    uLong checksum;
    z_stream inflater;
    unsigned char *buffer; /* NULL for a stored member */
} io_zip_reader;

/* For a stored or deflated member, under the directory's name for it. Only after success does it
 * need io_zip_close. */
tn_status io_zip_open(io_zip_reader *reader, io_zip *zip, const io_zip_member *member,
                      const char *name, size_t name_length, const io_place *place);
void io_zip_close(io_zip_reader *reader);

#endif
