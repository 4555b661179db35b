#include <inttypes.h>
#include <stdlib.h>

#include "app/report/wording.h"

static void append_term(GString *text, const IndexTerm *term, bool first)
{
    g_string_append(text, term->factor < 0 ? (first ? "-" : " - ") : first ? "" : " + ");
    if (llabs(term->factor) != 1) g_string_append_printf(text, "%lld*", llabs(term->factor));
    if (term->operation)
        g_string_append_printf(text, "(%s %c %" PRId64 ")", term->variable, term->operation, term->operand);
    else
        g_string_append(text, term->variable);
}

static void append_sum(GString *text, const ObservedIndex *index)
{
    for (uint32_t i = 0; i < index->term_count; i++) append_term(text, &index->terms[i], i == 0);
    if (!index->term_count)
        g_string_append_printf(text, "%" PRId64, index->constant);
    else if (index->constant)
        g_string_append_printf(text, " %c %lld", index->constant < 0 ? '-' : '+', llabs(index->constant));
}

static void append_remarks(GString *text, const ObservedIndex *index)
{
    for (uint32_t i = 0; i < index->range_count; i++)
        g_string_append_printf(text, "%s < %" PRId64 "; ", index->ranges[i].variable, index->ranges[i].limit);
    if (index->scattered) g_string_append(text, "and others; ");
    if (index->partial) g_string_append(text, "not for every thread; ");
    const char *subject = !index->has_lines ? "it is" : index->columns ? "columns are" : "rows are";
    g_string_append_printf(text, "%s %" PRId64 " long", subject, index->line_length);
    if (index->has_lines && index->pitch > index->line_length)
        g_string_append_printf(text, " and %" PRId64 " apart", index->pitch);
}

char *observed_index_text(const ObservedIndex *index)
{
    if (!index->affine) return g_strdup_printf("%s[...]  (not affine in threadIdx and blockIdx)", index->name);
    GString *text = g_string_new(NULL);
    if (index->cast)
        g_string_append_printf(text, "((%s *)%s)[", index->cast, index->name);
    else
        g_string_append_printf(text, "%s%s[", index->name,
                               index->language == LANGUAGE_PYTHON && index->has_lines ? ".flat" : "");
    append_sum(text, index);
    g_string_append(text, "]  (");
    append_remarks(text, index);
    g_string_append_c(text, ')');
    return g_string_free(text, FALSE);
}
