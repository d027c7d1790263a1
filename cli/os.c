/* The command's calls to Windows, or to a POSIX system. */
#include "os.h"

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <stdlib.h>
#include <windows.h>

/* The C runtime's own start-up calls this, and no header declares it. */
int __wgetmainargs(int *argc, wchar_t ***argv, wchar_t ***environment, int expands, int *new_mode);

static UINT code_page;

/* The console outlives the process. */
static void restore_console(void) {
    fflush(NULL);
    SetConsoleOutputCP(code_page);
}

static char *narrowed(const wchar_t *wide) {
    const int bytes = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = malloc((size_t)bytes);
    if (text) WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, bytes, NULL, NULL);
    return text;
}

bool cli_prepare_process(int *argc, char ***argv) {
    code_page = GetConsoleOutputCP();
    if (code_page && SetConsoleOutputCP(CP_UTF8)) atexit(restore_console);
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode;
    if (GetConsoleMode(errors, &mode))
        SetConsoleMode(errors, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);

    wchar_t **wide, **environment;
    if (__wgetmainargs(argc, &wide, &environment, true, &(int){0}) < 0) return false;
    *argv = calloc((size_t)*argc + 1, sizeof **argv);
    for (int i = 0; *argv && i < *argc; i++) {
        if (!((*argv)[i] = narrowed(wide[i]))) return false;
    }
    return *argv != NULL;
}

size_t cli_read_printable(uint32_t *character, const char *text, size_t left) {
    const unsigned char first = (unsigned char)*text;
    const size_t length = first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    wchar_t units[2];
    if (length > left ||
        !MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, (int)length, units, 2))
        return 0;
    const uint32_t c = length < 4 ? units[0] : 0x10000 + (units[0] % 1024 << 10) + units[1] % 1024;
    *character = c;
    /* The controls, and the separators of lines and paragraphs. */
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || c == 0x2028 || c == 0x2029 ? 0 : length;
}

/* _isatty would say so of NUL too. */
bool cli_is_terminal(FILE *stream) {
    DWORD mode;
    return GetConsoleMode((HANDLE)_get_osfhandle(_fileno(stream)), &mode);
}

double cli_now(void) {
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return (double)ticks.QuadPart / (double)per_second.QuadPart;
}

/* GetVersionEx tells a program without a manifest that this is Windows 8. */
void cli_describe_system(char *text, size_t size) {
    HMODULE kernel = GetModuleHandleW(L"ntdll");
    LONG (*get_version)(OSVERSIONINFOW *) = (void *)GetProcAddress(kernel, "RtlGetVersion");
    OSVERSIONINFOW version = {.dwOSVersionInfoSize = sizeof version};
    if (get_version) get_version(&version);
    snprintf(text, size, "Windows %lu.%lu.%lu%s", version.dwMajorVersion, version.dwMinorVersion,
             version.dwBuildNumber, GetProcAddress(kernel, "wine_get_version") ? " (Wine)" : "");
}

#else

#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

bool cli_prepare_process(int *argc, char ***argv) { /* NOLINT(*-non-const-parameter) */
    (void)argc, (void)argv;
    /* Names are UTF-8, which a locale of plain ASCII would print as escapes. The second name is
     * macOS's. */
    const bool plain = !setlocale(LC_CTYPE, "") || MB_CUR_MAX == 1;
    if (plain && !setlocale(LC_CTYPE, "C.UTF-8")) setlocale(LC_CTYPE, "UTF-8");
    signal(SIGXFSZ, SIG_IGN);
    return true;
}

size_t cli_read_printable(uint32_t *character, const char *text, size_t left) {
    mbstate_t state = {0};
    wchar_t c = 0;
    const size_t length = mbrtowc(&c, text, left, &state);
    *character = (uint32_t)c;
    return length <= left && iswprint((wint_t)c) ? length : 0;
}

bool cli_is_terminal(FILE *stream) { return isatty(fileno(stream)); }

double cli_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void cli_describe_system(char *text, size_t size) {
    struct utsname system = {0};
    uname(&system);
    snprintf(text, size, "%s %s %s", system.sysname, system.release, system.machine);
}

#endif
