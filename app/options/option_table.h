// Every command and option, once: the command line, `// gridlens:` lines and --help all read these tables.
#pragma once

#include "app/options/options.h"

typedef struct {
    const char *name, *operands, *summary;
} CommandInfo;

extern const CommandInfo command_table[COMMAND_COUNT];

// Where an option may stand: a bit for each Command, and this one for a kernel file's own lines.
enum { IN_FILE = 1 << COMMAND_COUNT };

typedef struct {
    const char *name;  // without dashes
    const char *value; // what it takes, as help shows it; NULL for a switch
    char letter;       // or 0
    uint32_t places;
    bool (*set)(const char *text, void *field, Error *error);
    size_t field; // offset within Options
    const char *help;
    const char *heading; // on the first of each group
} Option;

enum { OPTION_CAPACITY = 64 };

extern const Option option_table[];
extern const size_t option_count;

// `word` is "--name", "--name=value" or "-Lvalue". Fails with the nearest name.
const Option *option_find(const char *word, Error *error);

// `value` must outlive the options.
bool option_apply(const Option *option, const char *value, Options *options, Error *error);
