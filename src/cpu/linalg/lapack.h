/* LAPACK, which is loaded on first need. */
#ifndef TENON_CPU_LINALG_LAPACK_H
#define TENON_CPU_LINALG_LAPACK_H

#include "core/base.h"

/* LAPACK takes every integer by address, and on a little-endian machine a small 64-bit one is also
 * the 32-bit one. So the same calls suit both kinds of build, if what LAPACK writes starts as 0. */
typedef int64_t cpu_lapack_int;

/* The parameters of each driver. After LAPACK's own come the lengths of its strings. */
#define CPU_LAPACK_MATRIX cpu_lapack_int *n, void *a, cpu_lapack_int *lda
#define CPU_LAPACK_VECTORS void *left, cpu_lapack_int *ldleft, void *right, cpu_lapack_int *ldright
#define CPU_LAPACK_WORK void *work, cpu_lapack_int *lwork
#define CPU_LAPACK_END cpu_lapack_int *info, size_t job_length

#define CPU_LAPACK_SYEVD                                                                           \
    (const char *job, const char *triangle, CPU_LAPACK_MATRIX, void *w, CPU_LAPACK_WORK,           \
     cpu_lapack_int *iwork, cpu_lapack_int *liwork, CPU_LAPACK_END, size_t triangle_length)
#define CPU_LAPACK_HEEVD                                                                           \
    (const char *job, const char *triangle, CPU_LAPACK_MATRIX, void *w, CPU_LAPACK_WORK,           \
     void *rwork, cpu_lapack_int *lrwork, cpu_lapack_int *iwork, cpu_lapack_int *liwork,           \
     CPU_LAPACK_END, size_t triangle_length)
#define CPU_LAPACK_REAL_GESDD                                                                      \
    (const char *job, cpu_lapack_int *m, CPU_LAPACK_MATRIX, void *s, CPU_LAPACK_VECTORS,           \
     CPU_LAPACK_WORK, cpu_lapack_int *iwork, CPU_LAPACK_END)
#define CPU_LAPACK_COMPLEX_GESDD                                                                   \
    (const char *job, cpu_lapack_int *m, CPU_LAPACK_MATRIX, void *s, CPU_LAPACK_VECTORS,           \
     CPU_LAPACK_WORK, void *rwork, cpu_lapack_int *iwork, CPU_LAPACK_END)
#define CPU_LAPACK_REAL_GEEV                                                                       \
    (const char *job, const char *right_job, CPU_LAPACK_MATRIX, void *wr, void *wi,                \
     CPU_LAPACK_VECTORS, CPU_LAPACK_WORK, CPU_LAPACK_END, size_t right_job_length)
#define CPU_LAPACK_COMPLEX_GEEV                                                                    \
    (const char *job, const char *right_job, CPU_LAPACK_MATRIX, void *w, CPU_LAPACK_VECTORS,       \
     CPU_LAPACK_WORK, void *rwork, CPU_LAPACK_END, size_t right_job_length)

#define CPU_LAPACK_FUNCTIONS(X)                                                                    \
    X(dsyevd, CPU_LAPACK_SYEVD)                                                                    \
    X(ssyevd, CPU_LAPACK_SYEVD)                                                                    \
    X(zheevd, CPU_LAPACK_HEEVD)                                                                    \
    X(cheevd, CPU_LAPACK_HEEVD)                                                                    \
    X(dgesdd, CPU_LAPACK_REAL_GESDD)                                                               \
    X(sgesdd, CPU_LAPACK_REAL_GESDD)                                                               \
    X(zgesdd, CPU_LAPACK_COMPLEX_GESDD)                                                            \
    X(cgesdd, CPU_LAPACK_COMPLEX_GESDD)                                                            \
    X(dgeev, CPU_LAPACK_REAL_GEEV)                                                                 \
    X(zgeev, CPU_LAPACK_COMPLEX_GEEV)

#define CPU_LAPACK_POINTER(name, parameters) void(*name) parameters;
typedef struct {
    CPU_LAPACK_FUNCTIONS(CPU_LAPACK_POINTER)
} cpu_lapack;

/* NULL if there is none. It records no failure. */
const cpu_lapack *cpu_lapack_find(void);

/* Calls stand between these two. A fork waits until no thread is there, because OpenBLAS stops its
 * threads before one, and hangs if they are at work. */
void cpu_lapack_enter(void);
void cpu_lapack_leave(void);

#endif
