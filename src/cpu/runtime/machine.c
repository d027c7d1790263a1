/* Asks the processor for its instruction sets, its caches and its name. */
#include "cpu/runtime/machine.h"

#include "core/error.h"
#include "os/system.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

/* These sizes stand where the system does not tell: small enough for any 64-bit processor. */
cpu_machine_facts cpu_machine = {
    .isa = CPU_GENERIC, .l1_bytes = 32 << 10, .l2_bytes = 256 << 10, .l3_bytes = 2 << 20};

static const char *const isa_names[] = {
    [CPU_GENERIC] = "generic", [CPU_NEON] = "neon", [CPU_AVX2] = "avx2", [CPU_AVX512] = "avx512"};

static void note_cache(int level, int64_t bytes) {
    if (bytes < 4096) return;
    if (level == 1) cpu_machine.l1_bytes = bytes;
    if (level == 2) cpu_machine.l2_bytes = bytes;
    if (level == 3) cpu_machine.l3_bytes = bytes;
}

#ifdef __x86_64__

/* More caches than any processor lists; it bounds a walk over what a hypervisor made up. */
enum { MOST_CACHES = 8 };

/* The bits of XCR0 that say which registers the operating system saves for a thread. */
enum { SAVES_YMM = 0x6, SAVES_ZMM = 0xe0 };

static bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

/* __builtin_cpu_supports would need the compiler's runtime, which a cross-compiler may lack. */
static bool has_isa(cpu_isa isa) {
    unsigned a = 0, b = 0, c = 0, d = 0, saved = 0;
    __get_cpuid(1, &a, &b, &c, &d);
    if (!has_all(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C)) return false;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d)) return false;
    const bool avx2 = has_all(saved, SAVES_YMM) && has_all(b, bit_AVX2 | bit_BMI | bit_BMI2);
#ifdef TENON_EMULATE_AVX512
    const bool avx512 = true;
#else
    const bool avx512 = (OS_ENABLES_AVX512_ON_USE || has_all(saved, SAVES_ZMM)) &&
                        has_all(b, bit_AVX512F | bit_AVX512VL | bit_AVX512BW | bit_AVX512DQ);
#endif
    return avx2 && (isa == CPU_AVX2 || (isa == CPU_AVX512 && avx512));
}

/* Returns whether this leaf lists any cache. */
static bool read_cache_leaf(unsigned leaf) {
    enum { NO_MORE = 0, INSTRUCTIONS = 2 };
    unsigned a = 0, b = 0, c = 0, d = 0, index = 0;
    for (; index < MOST_CACHES; index++) {
        if (!__get_cpuid_count(leaf, index, &a, &b, &c, &d) || (a & 31) == NO_MORE) break;
        const int64_t ways = (b >> 22) + 1, partitions = (b >> 12 & 1023) + 1;
        const int64_t line = (b & 4095) + 1, sets = (int64_t)c + 1;
        if ((a & 31) != INSTRUCTIONS)
            note_cache((int)(a >> 5 & 7), ways * partitions * line * sets);
    }
    return index > 0;
}

/* Intel and AMD use one format under different leaves. */
static void read_caches(void) {
    if (!read_cache_leaf(4)) read_cache_leaf(0x8000001D);
}

static void read_name(char *name, size_t size) {
    unsigned words[13] = {0};
    for (size_t i = 0; i < 3; i++) {
        unsigned *part = words + 4 * i;
        __get_cpuid(0x80000002 + (unsigned)i, part, part + 1, part + 2, part + 3);
    }
    const char *text = (const char *)words;
    text += strspn(text, " ");
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == ' ') length--;
    snprintf(name, size, "%.*s", length ? (int)length : (int)size, length ? text : "x86-64");
}

#else

#ifdef __aarch64__
static bool has_isa(cpu_isa isa) { return isa == CPU_NEON; }
static void read_name(char *name, size_t size) { snprintf(name, size, "AArch64"); }
#else
static bool has_isa(cpu_isa isa) { return isa == CPU_GENERIC; }
static void read_name(char *name, size_t size) { snprintf(name, size, "CPU"); }
#endif

/* Only the kernel may read Arm's cache registers. */
static void read_caches(void) {
    for (int level = 1; level <= 3; level++) note_cache(level, os_cache_bytes(level));
}

#endif

static tn_status read_ceiling(cpu_isa *ceiling) {
    const char *name = getenv("TENON_ISA");
    *ceiling = CPU_AVX512;
    if (!name || !*name) return TN_OK;
    for (cpu_isa isa = CPU_GENERIC; isa <= CPU_AVX512; isa++) {
        *ceiling = isa;
        if (strcmp(name, isa_names[isa]) == 0) return TN_OK;
    }
    *ceiling = CPU_GENERIC;
    return core_fail(TN_ERROR_VALUE,
                     "TENON_ISA is \"%s\"; the choices are generic, neon, avx2 and avx512", name);
}

tn_status cpu_machine_detect(char *description, size_t size) {
    cpu_isa isa = CPU_GENERIC;
    const tn_status status = read_ceiling(&isa);
    while (isa != CPU_GENERIC && !has_isa(isa)) isa--;
    cpu_machine.isa = isa;

    read_caches();
    cpu_machine.l3_bytes = core_max(cpu_machine.l3_bytes, cpu_machine.l2_bytes);

    char name[52];
    read_name(name, sizeof name);
    const char *remark = "";
#ifdef TENON_EMULATE_AVX512
    if (isa == CPU_AVX512) remark = " (emulated)";
#endif
    snprintf(description, size,
             "%s, %s%s kernels, caches of %" PRId64 ", %" PRId64 " and %" PRId64 " KiB", name,
             isa_names[isa], remark, cpu_machine.l1_bytes >> 10, cpu_machine.l2_bytes >> 10,
             cpu_machine.l3_bytes >> 10);
    return status;
}
