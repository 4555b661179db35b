#include "cuda/explain/python_lines.h"

#include "cuda/base/span.h"

enum { NO_CODE = INT32_MAX };

static const char *code_of(const GPtrArray *line_starts, uint32_t line)
{
    const char *start = line_starts->pdata[line - 1];
    return start + strspn(start, " \t");
}

// A line that closes a bracket, as that of a long list of parameters, may stand as far left as the `def`.
static int indentation_of(const GPtrArray *line_starts, uint32_t line)
{
    const char *code = code_of(line_starts, line);
    return strchr("#)\r\n", *code) ? NO_CODE : (int)(code - (const char *)line_starts->pdata[line - 1]);
}

// 0 for none.
static uint32_t head_of(const GPtrArray *line_starts, uint32_t line)
{
    while (line < line_starts->len && *code_of(line_starts, line) == '@') line++;
    for (int depth = NO_CODE; line; line--) {
        if (indentation_of(line_starts, line) >= depth) continue;
        if (starts_with(code_of(line_starts, line), "def ")) break;
        depth = indentation_of(line_starts, line);
    }
    return line;
}

void python_function_around(const GPtrArray *line_starts, uint32_t *first, uint32_t *last)
{
    uint32_t head = *first && *first <= line_starts->len ? head_of(line_starts, *first) : 0;
    if (!head) return;
    int depth = indentation_of(line_starts, head);
    for (uint32_t line = head + 1; line <= line_starts->len && indentation_of(line_starts, line) > depth; line++)
        if (indentation_of(line_starts, line) != NO_CODE || *code_of(line_starts, line) == ')')
            *last = MAX(*last, line);
    for (*first = head; *first > 1 && *code_of(line_starts, *first - 1) == '@';) --*first;
}

static const char *string_end(const char *start)
{
    size_t quotes = start[1] == *start && start[2] == *start ? 3 : 1;
    const char *at = start + quotes;
    while (*at && strncmp(at, start, quotes) != 0 && (quotes > 1 || *at != '\n')) at += *at == '\\' && at[1] ? 2 : 1;
    return *at == *start ? at + quotes : at;
}

char *python_as_c_tokens(const char *text)
{
    char *code = g_strdup(text);
    for (char *at = code; *at;) {
        const char *end = *at == '#' ? strchrnul(at, '\n') : strchr("\"'", *at) ? string_end(at) : at;
        if (starts_with(at, "//")) end = at + 1;
        if (*at == '\\') *at = '`';
        if (end == at) at++;
        for (; at < end; at++)
            if (*at != '\n') *at = ' ';
    }
    return code;
}
