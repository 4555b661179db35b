#include "cuda/compile/make_rule.h"

#include <glib.h>

#include "cuda/base/span.h"

// Whether the character at `at` only quotes the next. Backslashes are doubled only before a blank.
static bool is_quoting(const char *at)
{
    size_t backslashes = strspn(at, "\\");
    bool before_blank = backslashes && (at[backslashes] == ' ' || at[backslashes] == '\t');
    return before_blank || starts_with(at, "\\#") || starts_with(at, "$$");
}

char **make_rule_names(const char *rule)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const char *at = rule; *at;) {
        if (*at == ' ' || *at == '\n' || starts_with(at, "\\\n")) {
            at++;
            continue;
        }
        g_autoptr(GString) name = g_string_new(NULL);
        for (; *at && *at != ' ' && *at != '\n'; at++) {
            at += is_quoting(at);
            g_string_append_c(name, *at);
        }
        g_strv_builder_add(names, name->str);
    }
    return g_strv_builder_end(names);
}
