// A request worked out: the record of a launch, and how to ask for the same again.
#pragma once

#include "app/options/request.h"
#include "cuda/analyse/analyse.h"

typedef struct Lesson Lesson;

typedef struct {
    Record *record;
    const Builtin *builtin; // or NULL
    const Lesson *lesson;   // or NULL
    char files[2048];       // the picture's and the kernel's paths, quoted for a shell; or ""
    char options[8192];     // all the rest of the launch, likewise: the two are ready to paste after a command
    char assumptions[2048]; // what was guessed and which option settles it, a line each; or ""
    char own_launch[432];   // the file's own <<<...>>> line, or ""
    bool has_main, assumed_channels;
    bool partly_assumed;  // its arguments, channels or shared memory were left to defaults
    Fit fit;              // as settled: put it in a request to vary this launch, and not to fit anew
    BuiltinChoice choice; // built-ins only
} Scene;

// The scene of a launch that was recorded, and not built from a request. It takes a reference and copies the texts.
void scene_of_record(Scene *scene, Record *record, const char *files, const char *options, const char *assumptions);

void scene_copy(Scene *copy, const Scene *original); // the two share the record
void scene_release(Scene *scene);                    // a zeroed one is fine

// Keeps the last picture, module and fills, so that a new block shape costs next to nothing. It notices changed files.
// One thread at a time, but any may call scene_cache_is_stale().
typedef struct SceneCache SceneCache;

SceneCache *scene_cache_new(void);
SceneCache *scene_cache_create(Error *error);
void scene_cache_destroy(SceneCache *cache);
void scene_cache_forget(SceneCache *cache);   // so that everything is read again
bool scene_cache_is_stale(SceneCache *cache); // a file that the last build read, or failed to, has changed
bool scene_cache_has_read(const SceneCache *cache, const char *path); // so that no output replaces an input

// May run nvcc; `cancel` may be NULL.
bool scene_build(SceneCache *cache, const Request *request, const atomic_bool *cancel, Scene *scene, Error *error);

// The buffer's index, or NO_BUFFER and an error with the nearest name.
uint32_t find_buffer(const Launch *launch, const char *name, Error *error);

// The text of one of the kernel's files, or NULL.
const char *scene_source(const Scene *scene, uint32_t file);
