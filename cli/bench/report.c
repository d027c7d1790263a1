/* Prints rows as they are measured, as tables, a summary or one JSON document. */
#include "bench/bench.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

static void print_json_string(const char *text) {
    putchar('"');
    for (; *text; text++) {
        unsigned char c = (unsigned char)*text;
        printf(c < ' ' || c > '~' || c == '"' || c == '\\' ? "\\u%04x" : "%c", c);
    }
    putchar('"');
}

void bench_report_begin(const bench *b) {
    int64_t threads = tn_configured(TN_SETTING_THREADS);
    if (b->style == BENCH_JSON)
        printf("{\"version\": \"%s\", \"quick\": %s, \"threads\": %" PRId64 ", \"rows\": [",
               tn_version(), b->quick ? "true" : "false", threads);
    else
        printf("Tenon %s, %s run, threads: %" PRId64
               ". Each result is checked before it is timed.\n",
               tn_version(), b->quick ? "quick" : "full", threads);
}

void bench_report_end(const bench *b) {
    if (b->style == BENCH_JSON) puts("\n]}");
    if (b->style == BENCH_SUMMARY) puts("\nAdd --verbose to see every row.");
}

void bench_device_begin(bench *b) {
    memset(&b->tally, 0, sizeof b->tally);
    b->tally.least = INFINITY;
    if (b->style == BENCH_JSON) return;
    fputs("\n==== ", stdout);
    cli_print_device(b->device);
}

void bench_device_end(const bench *b, bool passed) {
    if (b->style != BENCH_SUMMARY) return;
    const char *device = tn_device_name(b->device);
    if (passed)
        printf("\nOn %s, all %zu cases gave the right result.\n", device, b->tally.rows);
    else
        printf("\nOn %s, a workload failed; its message is above.\n", device);
    if (b->tally.speed_ups)
        printf("The joins and splits above were %.1f to %.1f times as fast as a copy call for each "
               "array.\n",
               b->tally.least, b->tally.most);
}

static void print_words(const bench_column *column, const char *words) {
    printf(column->decimals == BENCH_WORDS ? "  %-*s" : "  %*s", column->width, words);
}

void bench_table(bench *b, size_t count, const bench_column *columns) {
    b->columns = columns;
    b->column_count = count;
    if (b->style == BENCH_SUMMARY) printf("\n%s\n", b->title);
    if (b->style != BENCH_TABLES) return;
    printf("\n%s on %s: %s\n", b->workload, tn_device_name(b->device), b->title);
    for (size_t i = 0; i < count; i++) print_words(&columns[i], columns[i].title);
    putchar('\n');
}

static void print_json_row(const bench *b, const bench_cell *cells) {
    printf("%s\n{\"workload\": \"%s\", \"device\": \"%s\", \"hardware\": ", b->rows ? "," : "",
           b->workload, tn_device_name(b->device));
    print_json_string(tn_device_description(b->device));
    for (size_t i = 0; i < b->column_count; i++) {
        printf(", \"%s\": ", b->columns[i].key);
        if (cells[i].words)
            print_json_string(cells[i].words);
        else if (isfinite(cells[i].number))
            printf("%.9g", cells[i].number);
        else
            fputs("null", stdout);
    }
    putchar('}');
}

static void print_table_row(const bench *b, const bench_cell *cells) {
    for (size_t i = 0; i < b->column_count; i++) {
        const bench_column *column = &b->columns[i];
        if (cells[i].words || isnan(cells[i].number))
            print_words(column, cells[i].words ? cells[i].words : "-");
        else
            printf("  %*.*f", column->width, column->decimals, cells[i].number);
    }
    putchar('\n');
}

void bench_row(bench *b, const bench_cell *cells) {
    if (b->style == BENCH_JSON) print_json_row(b, cells);
    if (b->style == BENCH_TABLES) print_table_row(b, cells);
    b->rows++;
    b->tally.rows++;
    fflush(stdout);
}

void bench_highlight(const bench *b, const char *work, double seconds, const char *format, ...) {
    if (b->style != BENCH_SUMMARY) return;
    char remark[80];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remark, sizeof remark, format, arguments);
    va_end(arguments);
    printf("  %-40s %8s%s%s\n", work, cli_duration(seconds).text, remark[0] ? "   " : "", remark);
    fflush(stdout);
}

void bench_note(const bench *b, const char *format, ...) {
    if (b->style != BENCH_TABLES) return;
    va_list arguments;
    va_start(arguments, format);
    fputs("  ", stdout);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}
