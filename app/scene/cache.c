#include "app/scene/cache.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cuda/base/list.h"

typedef struct Entry {
    struct Entry *older;
    CachedKind kind;
    CacheKey key;
    void *value;
    bool used, shown; // by this build; by the last one that succeeded
} Entry;

typedef struct {
    char *path;
    CacheKey key;
} WatchedFile;

struct SceneCache {
    Entry *newest;
    pthread_mutex_t lock; // held to change `watched`, and to read it from another thread
    LIST(WatchedFile) watched;
};

CacheKey key_with_number(CacheKey key, uint64_t number)
{
    key = (key * 0x9e3779b97f4a7c15ULL + number + 1) * 0xd6e8feb86659fd93ULL;
    return key ^ key >> 29;
}

CacheKey key_with_text(CacheKey key, const char *text)
{
    for (const char *at = text; at && *at; at++) key = key_with_number(key, (unsigned char)*at);
    return key_with_number(key, text ? 256 : 257);
}

static void release_module(CachedModule *cached)
{
    module_free(cached->module);
    path_list_free(&cached->headers);
    free(cached);
}

static void release_value(CachedKind kind, void *value)
{
    switch (kind) {
    case CACHED_IMAGE: image_release(value), free(value); break;
    case CACHED_MODULE: release_module(value); break;
    case CACHED_KERNEL: kernel_release(((CachedKernel *)value)->kernel), free(value); break;
    default: blob_release(value);
    }
}

static void drop(Entry **link)
{
    Entry *entry = *link;
    *link = entry->older;
    release_value(entry->kind, entry->value);
    free(entry);
}

SceneCache *scene_cache_create(Error *error)
{
    (void)error;
    return scene_cache_new();
}

SceneCache *scene_cache_new(void)
{
    SceneCache *cache = g_new0(SceneCache, 1);
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void scene_cache_forget(SceneCache *cache)
{
    while (cache->newest) drop(&cache->newest);
}

void scene_cache_destroy(SceneCache *cache)
{
    if (!cache) return;
    cache_begin_build(cache);
    scene_cache_forget(cache);
    free(cache->watched.items);
    pthread_mutex_destroy(&cache->lock);
    g_free(cache);
}

void cache_begin_build(SceneCache *cache)
{
    pthread_mutex_lock(&cache->lock);
    while (cache->watched.count) free(cache->watched.items[--cache->watched.count].path);
    pthread_mutex_unlock(&cache->lock);
    for (Entry *entry = cache->newest; entry; entry = entry->older) entry->used = false;
}

void cache_end_build(SceneCache *cache, bool succeeded)
{
    // Kernels are small and slow to load on a GPU, so a few stay, as when flipping between a lesson and its fix.
    int spare[CACHED_KIND_COUNT] = {[CACHED_TEXT] = 4, [CACHED_MODULE] = 4, [CACHED_KERNEL] = 4};
    for (Entry **link = &cache->newest; *link;) {
        Entry *entry = *link;
        if (succeeded) entry->shown = entry->used;
        if (entry->used || entry->shown || spare[entry->kind]-- > 0)
            link = &entry->older;
        else
            drop(link);
    }
}

void *cache_find(SceneCache *cache, CachedKind kind, CacheKey key)
{
    for (Entry **link = &cache->newest; *link; link = &(*link)->older) {
        Entry *entry = *link;
        if (entry->kind != kind || entry->key != key) continue;
        *link = entry->older;
        entry->older = cache->newest, entry->used = true;
        cache->newest = entry;
        return entry->value;
    }
    return NULL;
}

void *cache_keep(SceneCache *cache, CachedKind kind, CacheKey key, void *value, Error *error)
{
    if (!value) return NULL;
    Entry *entry = malloc(sizeof *entry);
    if (!entry) {
        release_value(kind, value);
        (void)FAIL_NO_MEMORY(error);
        return NULL;
    }
    *entry = (Entry){.older = cache->newest, .kind = kind, .key = key, .value = value, .used = true};
    cache->newest = entry;
    return value;
}

// The inode tells a file saved by rename, and the change time one whose modification time was set back. A pipe's
// times change as it is filled, and it cannot be read twice.
static CacheKey file_key(const char *path)
{
    struct stat status;
    CacheKey key = key_with_text(0, path);
    if (stat(path, &status) != 0 || S_ISFIFO(status.st_mode)) return key;
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size,        status.st_mtim.tv_sec,
                             status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    for (size_t i = 0; i < COUNT_OF(facts); i++) key = key_with_number(key, (uint64_t)facts[i]);
    return key;
}

CacheKey cache_watch(SceneCache *cache, const char *path)
{
    for (size_t i = 0; i < cache->watched.count; i++)
        if (strcmp(cache->watched.items[i].path, path) == 0) return cache->watched.items[i].key;
    WatchedFile file = {strdup(path), file_key(path)};
    pthread_mutex_lock(&cache->lock);
    if (file.path && !LIST_PUSH(cache->watched, file)) free(file.path); // short of memory, it goes unwatched
    pthread_mutex_unlock(&cache->lock);
    return file.key;
}

bool scene_cache_is_stale(SceneCache *cache)
{
    bool stale = false;
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; !stale && i < cache->watched.count; i++)
        stale = file_key(cache->watched.items[i].path) != cache->watched.items[i].key;
    pthread_mutex_unlock(&cache->lock);
    return stale;
}

bool scene_cache_has_read(const SceneCache *cache, const char *path)
{
    for (size_t i = 0; i < cache->watched.count; i++)
        if (paths_collide(cache->watched.items[i].path, path)) return true;
    return false;
}

Blob *cache_text(SceneCache *cache, const char *path, Error *error)
{
    CacheKey key = cache_watch(cache, path);
    Blob *text = cache_find(cache, CACHED_TEXT, key);
    return text ? text : cache_keep(cache, CACHED_TEXT, key, blob_read_file(path, LIMIT_SOURCE_BYTES, error), error);
}

const Image *cache_image(SceneCache *cache, const char *path, Error *error)
{
    CacheKey key = cache_watch(cache, path);
    Image *image = cache_find(cache, CACHED_IMAGE, key);
    if (image) return image;
    image = calloc(1, sizeof *image);
    if (image ? image_load(path, image, error) : FAIL_NO_MEMORY(error))
        return cache_keep(cache, CACHED_IMAGE, key, image, error);
    free(image);
    return NULL;
}
