// From `.loc` to a line of the user's own code. A place in a library's header, or one with no line, takes the line
// that it was inlined at, and failing that leaves the current line standing: in a called function, the call's.
#include "cuda/compile/paths.h"
#include "cuda/ptx/lowering.h"

typedef struct {
    uint32_t file, line, column;
} Place;

static bool parse_place(Lexer *lexer, Place *place)
{
    return parse_count(lexer, 0, UINT32_MAX, &place->file) && parse_count(lexer, 0, UINT32_MAX, &place->line) &&
           parse_count(lexer, 0, UINT32_MAX, &place->column);
}

static uint64_t key_of(Place place)
{
    return (uint64_t)place.file << 48 ^ (uint64_t)place.line << 20 ^ place.column;
}

static const char *path_of(const Module *module, uint32_t file)
{
    uint64_t index;
    return table_get(&module->names, (uint64_t)FILE_NUMBERS + file, NO_NAME, &index) ? module->files.items[index]
                                                                                     : NULL;
}

// Sets `index` to UNSET for a library's file, unless it is `wanted` all the same.
static bool find_file(Lowering *lowering, const char *path, bool wanted, uint32_t *index)
{
    uint64_t key = (uintptr_t)path, found;
    if (!table_get(&lowering->file_indices, key, NO_NAME, &found)) {
        found = wanted || !is_library_path(path) ? lowering->files.count : UNSET;
        const char *kept = arena_format(&lowering->arena, "%s", path);
        if (!kept || !table_put(&lowering->file_indices, key, NO_NAME, found) ||
            (found != UNSET && !LIST_PUSH(lowering->files, kept)))
            return FAIL_NO_MEMORY(lowering->error);
    }
    *index = (uint32_t)found;
    return true;
}

// The entry's first `.loc` is where it is declared.
static bool find_origin(const Lowering *lowering, Place *place)
{
    const Function *entry = lowering->activation->function;
    Lexer lexer = lowering->lexer;
    lexer.token = entry->header;
    while (lexer.token.text.start < entry->header.text.start + entry->bytes)
        if (span_is(lexer_take(&lexer).text, ".loc") && parse_place(&lexer, place) && place->line) return true;
    return false;
}

bool start_lines(Lowering *lowering)
{
    const Module *module = lowering->module;
    Place place;
    const char *path = module->files.count && find_origin(lowering, &place) ? path_of(module, place.file) : NULL;
    lowering->has_lines = path;
    if ((module->source || !path) && !find_file(lowering, module->path, true, &lowering->origin.file)) return false;
    if (path && !find_file(lowering, path, true, &lowering->origin.file)) return false;
    lowering->origin.line = path ? place.line : 0;
    lowering->source = lowering->origin;
    return true;
}

static bool users_line(Lowering *lowering, Place place, SourceLine *line)
{
    const char *path = path_of(lowering->module, place.file);
    uint32_t index = UNSET;
    if (path && place.line && !find_file(lowering, path, false, &index)) return false;
    *line = index == UNSET ? (SourceLine){0} : (SourceLine){index, place.line};
    return true;
}

// The call site appeared in an earlier `.loc`, which has already followed its own chain of calls.
static bool parse_call_site(Lowering *lowering, SourceLine *line)
{
    Lexer *lexer = &lowering->lexer;
    Place site;
    uint64_t known;
    if (!lexer_skip_past(lexer, "inlined_at") || !parse_place(lexer, &site)) return false;
    if (line->line) return true;
    if (!table_get(&lowering->places, key_of(site), NO_NAME, &known)) return users_line(lowering, site, line);
    *line = (SourceLine){(uint32_t)(known >> 32), (uint32_t)known};
    return true;
}

bool parse_location(Lowering *lowering)
{
    Place place;
    SourceLine line;
    if (!parse_place(&lowering->lexer, &place) || !users_line(lowering, place, &line)) return false;
    if (lexer_accept(&lowering->lexer, ",") && !parse_call_site(lowering, &line)) return false;
    if (line.line && lowering->has_lines) lowering->source = line;
    return table_put(&lowering->places, key_of(place), NO_NAME, (uint64_t)line.file << 32 | line.line) ||
           FAIL_NO_MEMORY(lowering->error);
}
