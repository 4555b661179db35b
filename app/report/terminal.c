#include "app/report/terminal.h"

#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t utf8_length(const char *text, size_t available)
{
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80) return 1;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || length > available) return 0;
    uint32_t code = bytes[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if (bytes[i] >> 6 != 2) return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code < least_code[length] || code > 0x10ffff || surrogate ? 0 : length;
}

// C0 but for the tab, DEL, and C1.
static bool is_control(const uint8_t *character)
{
    return (character[0] < ' ' && character[0] != '\t') || character[0] == 0x7f ||
           (character[0] == 0xc2 && character[1] < 0xa0);
}

static void write_escaped(FILE *stream, const char *text, size_t length)
{
    size_t written = 0;
    for (size_t at = 0; at < length;) {
        size_t step = utf8_length(text + at, length - at);
        if (step && !is_control((const uint8_t *)text + at)) {
            at += step;
            continue;
        }
        fwrite(text + written, 1, at - written, stream);
        fprintf(stream, "\\x%02x", (uint8_t)text[at]);
        written = ++at;
    }
    fwrite(text + written, 1, length - written, stream);
}

static bool takes_escapes(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

void terminal_print(FILE *stream, Style style, const char *format, ...)
{
    static const char *const codes[] = {"", "1", "2", "1;32", "1;31", "1;33", "1;36"};
    char text[16384];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    size_t length = strlen(text);
    bool ends_line = length && text[length - 1] == '\n';
    const char *no_colour = getenv("NO_COLOR");
    bool styled = style != STYLE_PLAIN && !(no_colour && *no_colour) && takes_escapes(stream);
    if (styled) fprintf(stream, "\033[%sm", codes[style]);
    write_escaped(stream, text, length - ends_line);
    if (styled) fputs("\033[0m", stream);
    if (ends_line) fputc('\n', stream);
}

void terminal_write(FILE *stream, const char *text, size_t length)
{
    for (const char *end = text + length; text < end;) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t line = (size_t)((newline ? newline : end) - text);
        write_escaped(stream, text, line - (newline && line && text[line - 1] == '\r'));
        fputc('\n', stream);
        text += line + 1;
    }
}

void terminal_progress(const char *label, size_t done, size_t total)
{
    enum { WIDTH = 30 };
    if (!takes_escapes(stderr)) return;
    char bar[WIDTH + 1] = "";
    for (size_t i = 0; i < WIDTH; i++) bar[i] = i * total < done * WIDTH ? '#' : '.';
    fputs("\r\033[K", stderr);
    if (done < total) terminal_print(stderr, STYLE_PLAIN, "%s [%s] %zu of %zu", label, bar, done, total);
}

bool terminal_flush(Error *error)
{
    if (fflush(stdout) != 0) return FAIL(error, "cannot write to standard output: %s", strerror(errno));
    return !ferror(stdout) || FAIL(error, "cannot write to standard output");
}
