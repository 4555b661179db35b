// The back ends keep each printf call's format address and argument bytes. Here the calls are sorted into an order
// that is the same on every run, and formatted one conversion at a time.
#include "cuda/checks/print.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/base/text.h"

enum { LONGEST_STRING = 4095, WIDEST_FIELD = 4096, MOST_FLAGS = 8 };

typedef struct {
    const Store *store;
    const Launch *launch;
    FILE *out;
    const PrintRecord *record;
    size_t taken;            // bytes of its arguments
    uint64_t format_address; // of `format`, which most calls share with the last
    GString *format;
} Printer;

// Up to `size` bytes, or as many as the constant, variable or buffer has left. Gives how many.
static size_t read_bytes(const Printer *printer, uint64_t address, char *bytes, size_t size)
{
    const WindowTable *table = &printer->store->table;
    if (address <= UINT32_MAX) {
        const SmallWindow *window = &table->small_windows[address >> SMALL_WINDOW_BITS];
        uint64_t offset = address - window->address;
        if (window->space != SPACE_CONST || offset >= window->size) return 0;
        size = MIN(size, window->size - offset);
        memcpy(bytes, table->constants + window->place + offset, size);
        return size;
    }
    if (window_of(address) >= WINDOW_COUNT) return 0;
    const Window *window = &table->windows[window_of(address)];
    uint64_t offset = (uint64_t)window_offset(address);
    if (offset >= window->size) return 0;
    size = MIN(size, window->size - offset);
    g_auto(Error) unused = {0};
    return printer->store->backend->copy(bytes, window->data + offset, size, &unused) ? size : 0;
}

// It ends at a NUL or with its variable. One in a buffer is cut short: that may be a whole image with no NUL in it.
static void read_string(const Printer *printer, uint64_t address, GString *text)
{
    g_string_set_size(text,
                      launch_buffer_at(printer->launch, address) == NO_BUFFER ? LIMIT_CONSTANT_BYTES : LONGEST_STRING);
    size_t size = read_bytes(printer, address, text->str, text->len);
    if (size)
        g_string_truncate(text, strnlen(text->str, size));
    else
        g_string_assign(text, address ? "(unreadable)" : "(null)");
}

static uint64_t take_argument(Printer *printer, size_t size)
{
    uint64_t bits = 0;
    size_t at = round_up(printer->taken, size);
    if (at + size <= sizeof printer->record->arguments) memcpy(&bits, printer->record->arguments + at, size);
    printer->taken = at + size;
    return bits;
}

// A width or a precision.
static int take_number(Printer *printer, const char **text)
{
    long number = 0;
    if (**text == '*') {
        number = (int32_t)take_argument(printer, 4);
        ++*text;
    } else if (isdigit((unsigned char)**text)) {
        number = strtol(*text, (char **)text, 10);
    }
    return (int)MAX(MIN(number, WIDEST_FIELD), -WIDEST_FIELD);
}

static long long take_integer(Printer *printer, const char *length, bool is_signed)
{
    if (strchr("ljzt", length[0])) return (long long)take_argument(printer, 8);
    int unused_bits = length[0] != 'h' ? 32 : length[1] != 'h' ? 48 : 56;
    uint64_t high = take_argument(printer, 4) << unused_bits;
    return is_signed ? (int64_t)high >> unused_bits : (long long)(high >> unused_bits);
}

// The kernel's own text never reaches fprintf as a format: each conversion is rebuilt from checked parts.
static const char *print_conversion(Printer *printer, const char *percent)
{
    const char *text = percent + 1;
    size_t flags = strspn(text, "#0- +");
    text += flags;
    int width = take_number(printer, &text), precision = -1;
    if (*text == '.') {
        text++;
        precision = take_number(printer, &text);
    }
    const char *length = text;
    text += strspn(text, "hljzt");
    char letter = *text;
    if (!letter || !strchr("diouxXeEfFgGaAcsp", letter)) {
        fputc('%', printer->out);
        return percent + 1 + (percent[1] == '%');
    }
    bool is_integer = strchr("diouxX", letter);
    char format[sizeof "%*.*lld" + MOST_FLAGS];
    g_snprintf(format, sizeof format, "%%%.*s*.*%s%c", (int)MIN(flags, MOST_FLAGS), percent + 1, is_integer ? "ll" : "",
               letter);
    if (is_integer) {
        fprintf(printer->out, format, width, precision, take_integer(printer, length, letter == 'd' || letter == 'i'));
        return text + 1;
    }
    uint64_t bits = take_argument(printer, letter == 'c' ? 4 : 8);
    if (letter == 's') {
        g_autoptr(GString) string = g_string_new(NULL);
        read_string(printer, bits, string);
        fprintf(printer->out, format, width, precision, string->str);
    } else if (letter == 'c') {
        fprintf(printer->out, format, width, -1, (int)bits);
    } else if (letter == 'p') {
        fprintf(printer->out, "%#*llx", width, (unsigned long long)bits);
    } else {
        double value;
        memcpy(&value, &bits, sizeof value);
        fprintf(printer->out, format, width, precision, value);
    }
    return text + 1;
}

static void print_record(Printer *printer, const PrintRecord *record)
{
    printer->record = record;
    printer->taken = 0;
    if (record->format != printer->format_address) read_string(printer, record->format, printer->format);
    printer->format_address = record->format;
    for (const char *text = printer->format->str; *text;) {
        size_t plain = strcspn(text, "%");
        fwrite(text, 1, plain, printer->out);
        text = text[plain] ? print_conversion(printer, text + plain) : text + plain;
    }
}

typedef struct {
    uint32_t keys[4]; // block, barriers passed, warp, record
} PrintOrder;

static int compare_order(const void *left, const void *right)
{
    const PrintOrder *a = left, *b = right;
    for (size_t i = 0; i < COUNT_OF(a->keys); i++)
        if (a->keys[i] != b->keys[i]) return a->keys[i] < b->keys[i] ? -1 : 1;
    return 0;
}

static void print_in_order(Printer *printer, const PrintRecord *records, uint32_t count)
{
    PrintOrder *order = g_new(PrintOrder, count);
    for (uint32_t i = 0; i < count; i++) {
        ThreadPlace place = launch_place(printer->launch, records[i].thread);
        order[i] = (PrintOrder){{place.block_number, records[i].epoch, place.warp, i}};
    }
    qsort(order, count, sizeof *order, compare_order);
    for (uint32_t i = 0; i < count; i++) print_record(printer, &records[order[i].keys[3]]);
    g_free(order);
}

Blob *prints_format(const Store *store, const Launch *launch, const PrintRecord *records, uint64_t made, Error *error)
{
    char *text = NULL;
    size_t size = 0;
    g_autoptr(GString) format = g_string_new(NULL);
    Printer printer = {.store = store, .launch = launch, .format = format, .out = open_memstream(&text, &size)};
    bool done = printer.out != NULL;
    if (done) print_in_order(&printer, records, (uint32_t)MIN(made, LIMIT_PRINTS));
    if (done && made > LIMIT_PRINTS)
        fprintf(printer.out, "[gridlens: %s more printf calls are not shown]\n", grouped(made - LIMIT_PRINTS).text);
    if (printer.out && fclose(printer.out) != 0) done = false;
    Blob *blob = done || FAIL_NO_MEMORY(error) ? blob_copy_of(text, size, error) : NULL;
    free(text);
    return blob;
}
