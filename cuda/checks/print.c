#include "cuda/checks/print.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/base/text.h"

enum { STRING_CAPACITY = 4096, WIDEST_FIELD = 4096 };

typedef struct {
    const Store *store;
    const Launch *launch;
    FILE *out;
    const PrintRecord *record;
    size_t taken;            // bytes of its arguments
    uint64_t format_address; // of `format`, which most calls share with the last
    char format[STRING_CAPACITY];
} Printer;

static void read_string(const Printer *printer, uint64_t address, char text[STRING_CAPACITY])
{
    const WindowTable *table = &printer->store->table;
    memset(text, 0, STRING_CAPACITY);
    if (address <= UINT32_MAX) {
        const SmallWindow *window = &table->small_windows[address >> SMALL_WINDOW_BITS];
        uint64_t offset = address - window->address;
        if (window->space == SPACE_CONST && offset < window->size) {
            memcpy(text, table->constants + window->place + offset, MIN(window->size - offset, STRING_CAPACITY - 1));
            return;
        }
    } else if (window_of(address) < WINDOW_COUNT) {
        const Window *window = &table->windows[window_of(address)];
        uint64_t offset = (uint64_t)window_offset(address);
        g_auto(Error) unused = {0};
        if (offset < window->size &&
            printer->store->backend->copy(text, window->data + offset, MIN(window->size - offset, STRING_CAPACITY - 1),
                                          &unused))
            return;
    }
    snprintf(text, STRING_CAPACITY, "%s", address ? "(unreadable)" : "(null)");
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
    char format[32] = "%";
    text_append(format, sizeof format, "%.*s*.*", (int)MIN(flags, 8), text);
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
    if (strchr("diouxX", letter)) {
        text_append(format, sizeof format, "ll%c", letter);
        fprintf(printer->out, format, width, precision, take_integer(printer, length, letter == 'd' || letter == 'i'));
        return text + 1;
    }
    text_append(format, sizeof format, "%c", letter);
    uint64_t bits = take_argument(printer, letter == 'c' ? 4 : 8);
    if (letter == 's') {
        char string[STRING_CAPACITY];
        read_string(printer, bits, string);
        fprintf(printer->out, format, width, precision, string);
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
    for (const char *text = printer->format; *text;) {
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

static bool print_in_order(Printer *printer, const PrintRecord *records, uint32_t count)
{
    PrintOrder *order = calloc(count, sizeof *order);
    if (!order) return false;
    for (uint32_t i = 0; i < count; i++) {
        ThreadPlace place = launch_place(printer->launch, records[i].thread);
        order[i] = (PrintOrder){{place.block_number, records[i].epoch, place.warp, i}};
    }
    qsort(order, count, sizeof *order, compare_order);
    for (uint32_t i = 0; i < count; i++) print_record(printer, &records[order[i].keys[3]]);
    free(order);
    return true;
}

Blob *prints_format(const Store *store, const Launch *launch, const PrintRecord *records, uint64_t made, Error *error)
{
    char *text = NULL;
    size_t size = 0;
    Printer printer = {.store = store, .launch = launch, .out = open_memstream(&text, &size)};
    bool done = printer.out && print_in_order(&printer, records, (uint32_t)MIN(made, LIMIT_PRINTS));
    if (done && made > LIMIT_PRINTS)
        fprintf(printer.out, "[gridlens: %s more printf calls are not shown]\n", grouped(made - LIMIT_PRINTS).text);
    if (printer.out && fclose(printer.out) != 0) done = false;
    Blob *blob = done || FAIL_NO_MEMORY(error) ? blob_copy_of(text, size, error) : NULL;
    free(text);
    return blob;
}
