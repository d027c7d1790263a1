/* The records of a zip archive, where minizip falls short. Version 1.1, which Debian 12 has,
 * overlooks zip64 sizes and offsets where a long has 64 bits, and so cannot read a .npz of 2 GiB or
 * more; and no version finds the end of an archive that other things follow. */
#ifndef TENON_IO_NPZ_ZIP_RECORDS_H
#define TENON_IO_NPZ_ZIP_RECORDS_H

#include "io/common/input.h"

/* The size of an end record without its comment. */
enum { IO_ZIP_END_BYTES = 22 };

typedef struct {
    io_input *input;
    int64_t directory; /* where it starts, if io_zip_delimit has found that, and otherwise 0 */
    bool failed;       /* a read has failed, and recorded why; nothing is read after that */
} io_zip;

typedef struct {
    bool encrypted;
    int method;
    uint32_t checksum;
    uint64_t size, packed_size;
    uint64_t header, next_record; /* offsets in the file */
} io_zip_member;

/* False if the bytes are not there, or if the read fails. */
bool io_zip_read(io_zip *zip, void *to, size_t bytes, uint64_t offset);
/* Reports damage, unless a failed read explains it. */
tn_status io_zip_refuse(const io_zip *zip, const io_place *place, const char *damage);

/* Whether a directory record starts at an offset. */
bool io_zip_has_record(io_zip *zip, uint64_t offset);
tn_status io_zip_describe(io_zip_member *member, io_zip *zip, uint64_t record);
/* Finds a member's content, and checks that the header before it bears the directory's name. */
tn_status io_zip_find_content(uint64_t *offset, io_zip *zip, const io_zip_member *member,
                              const char *name, size_t name_length, const io_place *place);

/* The offset after the end records that start at `offset`, or 0 if there are none. */
uint64_t io_zip_end(io_zip *zip, uint64_t offset);
/* Narrows a shared input to the archive at its start, and numbers the bytes as that does. */
tn_status io_zip_delimit(io_zip *zip);

#endif
