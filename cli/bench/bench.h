/* What the workloads of `tenon bench` share: timing, test data and the report. */
#ifndef TENON_CLI_BENCH_BENCH_H
#define TENON_CLI_BENCH_BENCH_H

#include "cli.h"

typedef struct {
    const char *key, *title; /* in JSON, and over the table */
    int width;
    int decimals; /* or BENCH_WORDS */
} bench_column;

enum { BENCH_WORDS = -1 };

/* Words, or else a number. NaN is a number that does not apply. */
typedef struct {
    double number;
    const char *words;
} bench_cell;

/* How the rows are printed. A summary has a few of them in plain words, and a conclusion. */
typedef enum { BENCH_TABLES, BENCH_SUMMARY, BENCH_JSON } bench_style;

/* The run of one workload on one device. */
typedef struct {
    bool quick;
    bench_style style;
    tn_device *device;
    const char *workload, *title;
    const bench_column *columns;
    size_t column_count;
    size_t rows; /* written in the whole run */
    struct {
        size_t rows, speed_ups;
        double least, most; /* of the speed-ups of joins and splits */
    } tally;                /* on this device */
    uint64_t random;
    char fault[160]; /* a failure that is not the library's */
} bench;

/* A workload returns false on failure, with `fault` or else the library's record set. */
bool bench_concat_random(bench *b);
bool bench_concat_fixed(bench *b);
bool bench_split_random(bench *b);
bool bench_split_fixed(bench *b);
bool bench_small(bench *b);
bool bench_gemm(bench *b);
bool bench_linalg(bench *b);
bool bench_compiled(bench *b);
bool bench_joints(bench *b);
bool bench_padding(bench *b);
bool bench_across(bench *b);

/* ---- measure.c */

/* Does the work that many times. */
typedef tn_status bench_work(void *context, int64_t repeats);

/* The median seconds of one repeat, with a wait for the device before the clock stops, after a
 * first run that is dropped. NaN on failure. */
double bench_time(const bench *b, bench_work *work, void *context);
/* The same for slow work whose first run was the one that was checked. */
double bench_time_warm(const bench *b, bench_work *work, void *context);
/* The end of one repeat that is timed on its own: waits for the device unless status is a failure.
 */
tn_status bench_finish(tn_device *device, tn_status status);

/* From 1 to most, the same in every run. */
int64_t bench_random(bench *b, int64_t most);
/* What a whole holds at a position in memory: exact in float32, and never negative. */
static inline float bench_value(int64_t position) { return (float)(position & 0xffffff); }
/* calloc, which sets `fault` on failure. */
void *bench_allocate(bench *b, size_t count, size_t size);
/* Releases a list from bench_allocate, and its arrays. */
void bench_release_all(tn_array **arrays, size_t count);
/* Sets `fault` unless the result is right, and returns `right`. */
bool bench_check(bench *b, bool right, const char *operation);

/* ---- report.c */

void bench_report_begin(const bench *b);
void bench_report_end(const bench *b);
void bench_device_begin(bench *b);
void bench_device_end(const bench *b, bool passed);
void bench_table(bench *b, size_t count, const bench_column *columns);
void bench_row(bench *b, const bench_cell *cells);
/* A line of the summary: what ran, its time, and a remark. Left out of the other styles. */
__attribute__((format(__printf__, 4, 5))) void
bench_highlight(const bench *b, const char *work, double seconds, const char *format, ...);
/* A line under a table. Left out of the other styles. */
__attribute__((format(__printf__, 2, 3))) void bench_note(const bench *b, const char *format, ...);

#endif
