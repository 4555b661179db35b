#include "cuda/ptx/outline.h"

#include <stdlib.h>

#include "cuda/ptx/constant.h"

static bool parse_version(Lexer *lexer, Module *module)
{
    PtxToken token;
    if (!lexer_accept(lexer, ".version"))
        return FAIL_AT(lexer, lexer->token,
                       "this is not PTX, which starts with `.version`. To make PTX, use nvcc -ptx");
    if (!lexer_expect_kind(lexer, TOKEN_NUMBER, "a version", &token)) return false;
    char *dot;
    unsigned long major = strtoul(token.text.start, &dot, 10);
    if (major > 99 || *dot != '.' || dot + 2 != span_end(token.text) || dot[1] > '9' || dot[1] < '0')
        return FAIL_AT(lexer, token, "expected a version such as 8.0");
    module->version = (uint32_t)(10 * major) + (uint32_t)(dot[1] - '0');
    return true;
}

static bool parse_target(Lexer *lexer, Module *module)
{
    do {
        PtxToken token;
        if (!lexer_expect_kind(lexer, TOKEN_WORD, "a target such as sm_75", &token)) return false;
        if (starts_with(token.text.start, "sm_") || starts_with(token.text.start, "compute_"))
            module->target = (uint32_t)strtoul(strchr(token.text.start, '_') + 1, NULL, 10);
    } while (lexer_accept(lexer, ","));
    return true;
}

static bool parse_address_size(Lexer *lexer, Module *module)
{
    (void)module;
    return lexer_accept(lexer, "64") ||
           FAIL_AT(lexer, lexer->token, "only 64-bit addresses are supported: compile with nvcc -m64");
}

static char *unquote(Arena **arena, Span quoted)
{
    char *text = arena_allocate(arena, quoted.length), *out = text;
    for (const char *at = quoted.start + 1; at < span_end(quoted) - 1; out++) {
        if (*at++ != '\\') {
            *out = at[-1];
        } else if (strspn(at, "01234567") >= 3) {
            *out = (char)((at[0] - '0') * 64 + (at[1] - '0') * 8 + (at[2] - '0'));
            at += 3;
        } else {
            static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
            const char *letter = strchr(letters, *at);
            *out = (char)(letter ? meanings[letter - letters] : *at);
            at++;
        }
    }
    return text;
}

static bool parse_file(Lexer *lexer, Module *module)
{
    uint32_t number;
    PtxToken name;
    if (!constant_parse_count(lexer, 0, UINT16_MAX, &number) ||
        !lexer_expect_kind(lexer, TOKEN_STRING, "a file's name", &name))
        return false;
    const char *path = unquote(&module->arena, name.text);
    if (lexer->token.kind == TOKEN_STRING) { // LLVM gives a folder and then a name
        const char *rest = unquote(&module->arena, lexer_take(lexer).text);
        path = *rest == '/' ? rest : arena_format(&module->arena, "%s/%s", path, rest);
    }
    for (uint64_t time_or_size; lexer_accept(lexer, ",");)
        if (!constant_parse_integer(lexer, &time_or_size)) return false;
    name_table_put(module->names, FILE_NUMBERS + number, NO_NAME, module->files->len);
    g_array_append_val(module->files, path);
    return true;
}

static bool locate_section(Lexer *lexer, Module *module)
{
    Span name = lexer_take(lexer).text;
    if (span_is(name, ".debug_info")) module->debug_sections.info = lexer->token;
    if (span_is(name, ".debug_abbrev")) module->debug_sections.abbreviations = lexer->token;
    if (span_is(name, ".debug_loc")) module->debug_sections.locations = lexer->token;
    return lexer_skip_braces(lexer);
}

static bool skip_pragma(Lexer *lexer, Module *module)
{
    (void)module;
    return lexer_skip_past(lexer, ";");
}

static bool parse_alias(Lexer *lexer, Module *module)
{
    PtxToken alias, original;
    uint64_t index;
    if (!lexer_expect_kind(lexer, TOKEN_WORD, "a name", &alias) || !lexer_expect(lexer, ",") ||
        !lexer_expect_kind(lexer, TOKEN_WORD, "a name", &original) || !lexer_expect(lexer, ";"))
        return false;
    if (!name_table_get(module->names, FUNCTION_NAMES, original.text, &index))
        return FAIL_AT(lexer, original, "no function has this name");
    name_table_put(module->names, FUNCTION_NAMES, alias.text, index);
    return true;
}

static bool add_function(Lexer *lexer, Module *module, PtxToken name, Function function)
{
    uint64_t index;
    if (!name_table_get(module->names, FUNCTION_NAMES, name.text, &index)) {
        name_table_put(module->names, FUNCTION_NAMES, name.text, module->functions->len);
        function.address = function_address(module->functions->len);
        g_array_append_val(module->functions, function);
        return true;
    }
    if (!function.bytes) return true;
    if (g_array_index(module->functions, Function, index).bytes)
        return FAIL_AT(lexer, name, "this function is defined twice");
    function.address = function_address(index);
    g_array_index(module->functions, Function, index) = function;
    return true;
}

static bool parse_function(Lexer *lexer, Module *module)
{
    Function function = {.is_entry = span_is(lexer_take(lexer).text, ".entry")};
    function.header = lexer->token;
    PtxToken name;
    if (lexer_accept(lexer, "(") && !lexer_skip_past(lexer, ")")) return false;
    if (!lexer_expect_kind(lexer, TOKEN_WORD, "the function's name", &name)) return false;
    function.name = name.text;
    while (lexer->token.kind != TOKEN_END && !span_among(lexer->token.text, "{ ; .entry .func", ' ')) {
        if (!lexer_accept(lexer, ".pragma"))
            lexer_take(lexer);
        else if (!lexer_skip_past(lexer, ";"))
            return false;
    }
    if (!lexer_accept(lexer, ";")) {
        if (!lexer_skip_braces(lexer)) return false;
        function.bytes = (size_t)(lexer->token.text.start - function.header.text.start);
    }
    return add_function(lexer, module, name, function);
}

static bool add_variable(Lexer *lexer, Module *module, const Declaration *variable)
{
    uint64_t index;
    if (variable->is_register || variable->space == SPACE_PARAM)
        return FAIL_AT(lexer, variable->name, "registers and parameters must be declared inside a function");
    if (!name_table_get(module->names, VARIABLE_NAMES, variable->name.text, &index)) {
        name_table_put(module->names, VARIABLE_NAMES, variable->name.text, module->variables->len);
        g_array_append_val(module->variables, *variable);
        return true;
    }
    if (variable->external) return true;
    if (!g_array_index(module->variables, Declaration, index).external)
        return FAIL_AT(lexer, variable->name, "this name is declared twice");
    g_array_index(module->variables, Declaration, index) = *variable;
    return true;
}

static bool parse_definition(Lexer *lexer, Module *module)
{
    bool external = lexer_sees(lexer, ".extern");
    if (span_among(lexer->token.text, ".extern .visible .weak .common", ' ')) lexer_take(lexer);
    if (lexer_sees(lexer, ".entry") || lexer_sees(lexer, ".func")) return parse_function(lexer, module);
    if (!declaration_starts(lexer->token)) return FAIL_EXPECTED(lexer, "a function, a variable or a directive");

    Declaration variable;
    if (!declaration_parse_specifiers(lexer, &variable)) return false;
    variable.external = external;
    do {
        if (!declaration_parse_declarator(lexer, &variable) || !add_variable(lexer, module, &variable)) return false;
    } while (lexer_accept(lexer, ","));
    return lexer_expect(lexer, ";");
}

static bool parse_item(Lexer *lexer, Module *module)
{
    static const struct {
        const char *name;
        bool (*parse)(Lexer *lexer, Module *module);
    } directives[] = {{".target", parse_target}, {".address_size", parse_address_size},
                      {".file", parse_file},     {".section", locate_section},
                      {".pragma", skip_pragma},  {".alias", parse_alias}};
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (lexer_accept(lexer, directives[i].name)) return directives[i].parse(lexer, module);
    return parse_definition(lexer, module);
}

bool outline_parse(Module *module, Error *error)
{
    Lexer lexer = lexer_start(module->label, module->ptx, error);
    if (!parse_version(&lexer, module)) return false;
    while (lexer.token.kind != TOKEN_END)
        if (!parse_item(&lexer, module)) return false;

    // PTX that was saved from NVRTC ends in a NUL.
    const uint8_t *end = module->ptx->data + module->ptx->size;
    for (const uint8_t *at = (const uint8_t *)lexer.token.text.start; at < end; at++)
        if (*at > ' ') return FAIL_AT(&lexer, lexer.token, "the text is cut off by a NUL byte here");
    return module->target || FAIL_AT(&lexer, lexer.token, "the file names no `.target`, such as sm_75");
}
