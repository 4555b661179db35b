#include "cuda/checks/launch_memo.h"

#include "cuda/launch/textures.h"

typedef struct {
    GBytes *key;
    GArray *found;
} LaunchMemo;

void launch_memo_free(void *memo)
{
    LaunchMemo *kept = memo;
    g_bytes_unref(kept->key);
    g_array_unref(kept->found);
    g_free(kept);
}

static GBytes *key_of(const Launch *launch)
{
    GByteArray *key = g_byte_array_sized_new(256);
    g_byte_array_append(key, (const uint8_t *)&launch->kernel->id, sizeof launch->kernel->id);
    g_byte_array_append(key, (const uint8_t *)&launch->grid, sizeof launch->grid);
    g_byte_array_append(key, (const uint8_t *)&launch->block, sizeof launch->block);
    g_byte_array_append(key, launch->arguments, launch->kernel->parameter_bytes);
    for (const Buffer *buffer = launch->buffers; buffer < launch->buffers + launch->buffer_count; buffer++) {
        const uint32_t traits[] = {buffer->window, buffer->shape.type};
        g_byte_array_append(key, (const uint8_t *)traits, sizeof traits);
    }
    Texture textures[LIMIT_TEXTURES];
    for (uint32_t i = launch_list_textures(launch, textures); i--;) {
        const Texture *own = &textures[i];
        const uint64_t layout[] = {own->address, own->pitch, own->extents[1], texture_texel_bytes(own),
                                   own->sampling.normalised};
        g_byte_array_append(key, (const uint8_t *)layout, sizeof layout);
    }
    return g_byte_array_free_to_bytes(key);
}

GArray *launch_memo_get(GPrivate *latest, const Launch *launch, GArray *(*find)(const Launch *launch))
{
    g_autoptr(GBytes) key = key_of(launch);
    LaunchMemo *kept = g_private_get(latest);
    if (!kept || !g_bytes_equal(kept->key, key)) {
        kept = g_new(LaunchMemo, 1);
        *kept = (LaunchMemo){g_bytes_ref(key), find(launch)};
        g_private_replace(latest, kept);
    }
    return g_array_ref(kept->found);
}
