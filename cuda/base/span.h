// A piece of a longer text.
#pragma once

#include <string.h>

#include "cuda/base/util.h"

typedef struct {
    const char *start;
    size_t length;
} Span;

// The arguments for "%.*s", cut to a length that suits a message.
#define SHOWN(span) (int)MIN((span).length, 200), (span).start

static inline Span span_of(const char *text)
{
    return (Span){text, strlen(text)};
}

static inline Span span_between(const char *start, const char *end)
{
    return (Span){start, (size_t)(end - start)};
}

static inline const char *span_end(Span span)
{
    return span.start + span.length;
}

static inline bool spans_equal(Span a, Span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.start, b.start, a.length) == 0);
}

static inline bool span_is(Span span, const char *text)
{
    return spans_equal(span, span_of(text));
}

// Whether the span is one of the words in `list`, which `separator` divides.
static inline bool span_among(Span span, const char *list, char separator)
{
    int first = span.length ? (uint8_t)*span.start : (uint8_t)separator;
    for (const char *at = list; (at = strchrnul(at, first)); at++) {
        bool starts_item = at == list || at[-1] == separator;
        if (starts_item && spans_equal(span, span_between(at, strchrnul(at, separator)))) return true;
        if (!*at) break;
    }
    return false;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline const char *past_byte_order_mark(const char *text)
{
    return starts_with(text, "\xef\xbb\xbf") ? text + 3 : text;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}
