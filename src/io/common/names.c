/* Checks and quotes paths and entry names, whatever the locale. */
#include "io/common/names.h"

#include <stdio.h>
#include <string.h>

/* Returns the place of the NUL. */
static char *append(char *end, const char *text) {
    const size_t length = strlen(text);
    return (char *)memcpy(end, text, length + 1) + length;
}

/* The length of the UTF-8 character at the start of text, or 0 if it is malformed. */
static size_t decode(const char *text, size_t length, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (bytes[0] < 0x80) return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8) return 0;
    size_t count = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    if (count > length) return 0;
    *code &= 0x7fU >> count;
    for (size_t i = 1; i < count; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[count] || *code > 0x10ffff || surrogate ? 0 : count;
}

bool io_is_text(const char *text, size_t length) {
    for (size_t at = 0; at < length;) {
        uint32_t code;
        size_t count = decode(text + at, length - at, &code);
        if (count == 0 || code == 0) return false;
        at += count;
    }
    return true;
}

/* Control characters, line separators and the marks that reorder text. */
static bool steers(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x200e || code == 0x200f ||
           (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

enum { ESCAPE_BYTES = 12 };

/* Writes the next character's printed form, and returns how many bytes of text it stands for. */
static size_t escape(char form[ESCAPE_BYTES], const char *text, size_t length) {
    uint32_t code;
    size_t count = decode(text, length, &code);
    if (count == 0 || (count == 1 && steers(code))) {
        (void)snprintf(form, ESCAPE_BYTES, "\\x%02x", (unsigned char)text[0]);
        return 1;
    }
    if (steers(code))
        (void)snprintf(form, ESCAPE_BYTES, "\\u%04x", code);
    else
        (void)snprintf(form, ESCAPE_BYTES, "%s%.*s", code == '\\' ? "\\" : "", (int)count, text);
    return count;
}

io_quoted io_quote_bytes(const char *text, size_t length) {
    enum { ROOM = sizeof(io_quoted) - sizeof("'...'"), HEAD = ROOM / 3, TAIL = ROOM - HEAD };
    char form[ESCAPE_BYTES];
    size_t total = 0;
    for (size_t at = 0; at < length; total += strlen(form))
        at += escape(form, text + at, length - at);

    io_quoted quoted = {"'"};
    char *end = quoted.text + 1;
    bool cut = false;
    for (size_t at = 0, before = 0; at < length; before += strlen(form)) {
        at += escape(form, text + at, length - at);
        if (before + strlen(form) <= HEAD || total - before <= TAIL || total <= ROOM) {
            end = append(end, form);
        } else if (!cut) {
            end = append(end, "...");
            cut = true;
        }
    }
    *end = '\'';
    return quoted;
}

io_quoted io_quote(const char *text) {
    /* Most text needs no escape, and an archive quotes every entry's name before it reads it. */
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~' && text[length] != '\\') length++;
    if (text[length] || length >= sizeof(io_quoted) / 2) return io_quote_bytes(text, strlen(text));
    io_quoted quoted = {"'"};
    *append(quoted.text + 1, text) = '\'';
    return quoted;
}

io_place io_place_of_file(const char *function, const char *path) {
    io_place place;
    (void)snprintf(place.text, sizeof place.text, "%.16s: %s", function, io_quote(path).text);
    return place;
}

io_place io_place_of_entry(const io_place *file, const char *name) {
    io_place place;
    (void)snprintf(place.text, sizeof place.text, "%.*s, entry %s", (int)sizeof(io_quoted) + 18,
                   file->text, io_quote(name).text);
    return place;
}

bool io_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path), count = strlen(extension);
    if (length < count) return false;
    for (size_t i = 0; i < count; i++) {
        char c = path[length - count + i];
        if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != extension[i]) return false;
    }
    return true;
}
