// The block runs to its end, to count its intervals. Cells follow its stores up to the end of the interval that is
// asked for, and races are those that the race check's own shadow finds.
#include "cuda/inspect/tile.h"

#include "cuda/base/arithmetic.h"
#include "cuda/checks/order_shadow.h"
#include "cuda/checks/replay.h"
#include "cuda/inspect/tile_arrays.h"
#include "cuda/inspect/tile_origins.h"

enum { MOST_KEPT_REQUESTS = 1 << 14, MOST_HEARD_REQUESTS = 1 << 19 };

typedef struct {
    const Launch *launch;
    SharedTile *tile;
    TileOrigins origins;
    OrderShadow *shadow; // NULL where the trace found no race in shared memory
    EventFilter of_shadow;
    uint64_t unset_arrays; // a bit for each that an `uninitialised` finding is about
    uint32_t requests;
    uint8_t written[]; // by place
} TileWatch;

static TileInterval *interval_of(const SharedTile *tile, const Event *event)
{
    if (event->epoch >= tile->intervals->len) g_array_set_size(tile->intervals, event->epoch + 1);
    return &g_array_index(tile->intervals, TileInterval, event->epoch);
}

// The number of arrays where it is none of them.
static uint32_t array_of(const SharedTile *tile, const Event *access)
{
    uint32_t index = 0;
    while (index < tile->arrays->len && tile_array(tile, index)->variable->address != access->origin) index++;
    return index;
}

static void flag_bytes(const SharedTile *tile, const Event *access, uint64_t offset, uint32_t size, uint32_t flags)
{
    const TileArray *array = tile_array(tile, array_of(tile, access));
    if (access->epoch != tile->interval) return;
    uint64_t last = MIN((offset + size - 1) / array->layout.value_bytes, array->count - 1);
    for (uint64_t i = offset / array->layout.value_bytes; i <= last; i++) array->cells[i].flags |= (uint16_t)flags;
}

static uint32_t any_clash(void *context, const Event *access, uint64_t offset)
{
    (void)context, (void)access, (void)offset;
    return (1U << CLASH_KIND_COUNT) - 1;
}

static void note_clash(void *context, const Event *access, const Clash *clash)
{
    const SharedTile *tile = context;
    if (clash->severity == SEVERITY_NOTE) return;
    interval_of(tile, access)->faulty = true;
    flag_bytes(tile, access, clash->offset, 1, clash->kind == CLASH_RACE ? CELL_RACED : CELL_CONTESTED);
}

static void note_read(TileWatch *watch, const Event *access, uint32_t index, uint32_t lane)
{
    uint64_t offset = event_offset(access, lane);
    for (uint32_t i = 0; i < access->size && watch->unset_arrays >> index % 64 & 1; i++) {
        if (watch->written[access->place + offset + i]) continue;
        interval_of(watch->tile, access)->faulty = true;
        flag_bytes(watch->tile, access, offset + i, 1, CELL_READ_UNSET);
    }
    if (access->access != ACCESS_LOAD) return;
    flag_bytes(watch->tile, access, offset, access->size, CELL_READ);
    const TileArray *array = tile_array(watch->tile, index);
    uint32_t items = operand_item_count(access->kernel->instructions[access->instruction].operands);
    for (uint32_t i = 0; i < items; i++) {
        const TileCell *cell = &array->cells[(offset + i * access->size / items) / array->layout.value_bytes];
        tile_origins_load(&watch->origins, access, lane, i,
                          cell->origin | (cell->flags & CELL_MIXED ? ORIGIN_MIXED : 0));
    }
}

// False for an atomic whose result is not worked out here.
static bool apply_write(const Event *access, uint32_t lane, uint8_t *bytes)
{
    const Instruction *at = &access->kernel->instructions[access->instruction];
    if (at->role == ROLE_STORE) {
        event_stored_bytes(access, lane, bytes);
        return true;
    }
    if (!instruction_has_modifier(at, MOD_ADD) || !(type_is_integer(at->type) || at->type == TYPE_F32)) return false;
    union {
        uint64_t bits;
        float number;
    } sum = {0}, added = {event_operand(access, &at->operands[1], at->type, lane)};
    memcpy(&sum, bytes, access->size);
    if (at->type == TYPE_F32)
        sum.number += added.number;
    else
        sum.bits += added.bits;
    memcpy(bytes, &sum, access->size);
    return true;
}

static void note_write(TileWatch *watch, const Event *access, const TileArray *array, uint32_t lane)
{
    const Instruction *at = &access->kernel->instructions[access->instruction];
    uint64_t offset = event_offset(access, lane), cell_bytes = array->layout.value_bytes;
    memset(&watch->written[access->place + offset], 1, access->size);
    bool later = access->epoch > watch->tile->interval, plain = at->role == ROLE_STORE;
    bool known = later || apply_write(access, lane, array->bytes + offset);
    for (uint64_t i = offset / cell_bytes; i * cell_bytes < offset + access->size; i++) {
        TileCell *cell = &array->cells[i];
        if (later) {
            cell->replaced_in = MIN(cell->replaced_in, access->epoch);
            continue;
        }
        uint64_t item = (MAX(i * cell_bytes, offset) - offset) * operand_item_count(at->operands) / access->size;
        uint64_t origin = plain ? tile_origins_stored(&watch->origins, access, lane, (uint32_t)item) : 0;
        known &= plain || cell->flags & CELL_SET;
        cell->origin = origin & ~ORIGIN_MIXED;
        cell->store = access->instruction;
        cell->stored_in = access->epoch;
        cell->writer = (uint16_t)(access->first_thread % access->block_threads + lane);
        cell->flags &= (uint16_t) ~(CELL_MIXED | (plain ? CELL_VALUE_UNKNOWN : 0));
        cell->flags |= CELL_SET | (origin & ORIGIN_MIXED ? CELL_MIXED : 0) | (known ? 0 : CELL_VALUE_UNKNOWN);
    }
    flag_bytes(watch->tile, access, offset, access->size, plain ? CELL_STORED : CELL_STORED | CELL_ATOMIC);
}

static void note_request(SharedTile *tile, const Event *access, uint32_t index)
{
    TileRequest request = {.array = index,
                           .instruction = access->instruction,
                           .size = access->size,
                           .kind = access->access,
                           .first_thread = access->first_thread % access->block_threads,
                           .lanes = access->lanes,
                           .faulty = access->faulty & access->lanes};
    uint64_t places[WARP_SIZE] = {0};
    EACH_EVENT_LANE (lane, access) {
        request.offsets[lane] = (int32_t)event_offset(access, lane);
        places[lane] = access->place + event_offset(access, lane);
    }
    request.cost = banks_cost(places, request.lanes & ~request.faulty, access->size, access->access == ACCESS_LOAD);
    TileInterval *interval = interval_of(tile, access);
    interval->loads |= access->access == ACCESS_LOAD;
    interval->stores |= access->access != ACCESS_LOAD;
    interval->faulty |= request.faulty != 0;
    if (request.cost.ideal && access->access != ACCESS_ATOMIC)
        interval->conflict = MAX(interval->conflict, request.cost.wavefronts / request.cost.ideal);
    if (access->epoch != tile->interval) return;
    if (tile->requests->len < MOST_KEPT_REQUESTS)
        g_array_append_val(tile->requests, request);
    else
        tile->cut_short = true;
}

static void hear_buffer_load(const TileWatch *watch, const Event *load)
{
    uint32_t items = operand_item_count(load->kernel->instructions[load->instruction].operands);
    EACH_EVENT_LANE (lane, load)
        for (uint32_t i = 0; i < items && !fault_drops_access(event_fault(load, lane)); i++)
            tile_origins_load(&watch->origins, load, lane, i,
                              load->origin + event_offset(load, lane) + i * load->size / items);
}

static void hear_access(TileWatch *watch, const Event *access)
{
    uint32_t index = array_of(watch->tile, access);
    if (index == watch->tile->arrays->len) return;
    watch->requests++;
    note_request(watch->tile, access, index);
    EACH_EVENT_LANE (lane, access) {
        if (access->faulty >> lane & 1) continue;
        if (access->kernel->instructions[access->instruction].role != ROLE_STORE) note_read(watch, access, index, lane);
        if (access->access != ACCESS_LOAD) note_write(watch, access, tile_array(watch->tile, index), lane);
    }
}

static bool hear(const Event *event)
{
    TileWatch *watch = event->launch_state;
    bool is_access = event->kind == EVENT_ACCESS;
    bool for_shadow =
        is_access ? filter_takes_place(&watch->of_shadow, event) : filter_takes_kind(&watch->of_shadow, event->kind);
    if (for_shadow && !order_shadow_hear(watch->shadow, event)) watch->requests = MOST_HEARD_REQUESTS;
    if (event->kind == EVENT_STEP) tile_origins_step(&watch->origins, event);
    if (event->kind == EVENT_BARRIER_ARRIVE)
        interval_of(watch->tile, event)->barrier = watch->launch->kernel->instructions[event->instruction].source;
    if (is_access && !event->window) hear_access(watch, event);
    if (is_access && event->window && event->access == ACCESS_LOAD) hear_buffer_load(watch, event);
    watch->tile->cut_short |= watch->requests >= MOST_HEARD_REQUESTS;
    return watch->requests < MOST_HEARD_REQUESTS;
}

// `name` may be NULL, for any variable.
static bool trace_has_shared_finding(const Trace *trace, FindingKind kind, const char *name)
{
    for (size_t i = 0; trace->findings && i < trace->findings->size / sizeof(Finding); i++) {
        const Finding *finding = (const Finding *)trace->findings->data + i;
        if (finding->kind == kind && finding->space == SPACE_SHARED && (!name || strcmp(finding->buffer, name) == 0))
            return true;
    }
    return false;
}

static SharedTile *watch_block(const Launch *launch, const Trace *trace, uint32_t block, uint32_t interval,
                               const atomic_bool *cancel, Error *error)
{
    SharedTile *tile = g_new(SharedTile, 1);
    *tile = (SharedTile){block,
                         interval,
                         tile_arrays_create(launch),
                         g_array_new(FALSE, TRUE, sizeof(TileInterval)),
                         g_array_new(FALSE, FALSE, sizeof(TileRequest)),
                         false};
    g_array_set_size(tile->intervals, 1);
    g_autofree TileWatch *watch = g_malloc0(sizeof *watch + launch_placed_bytes(launch, SPACE_SHARED));
    watch->launch = launch;
    watch->tile = tile;
    watch->origins = tile_origins_start(launch);
    for (guint i = 0; i < tile->arrays->len; i++)
        if (trace_has_shared_finding(trace, KIND_UNINITIALISED, tile_array(tile, i)->variable->name))
            watch->unset_arrays |= 1ULL << i % 64;

    OrderSurvey survey = order_survey_make(launch->kernel, false);
    if (trace_has_shared_finding(trace, KIND_RACE, NULL) || trace_has_shared_finding(trace, KIND_CONTESTED, NULL)) {
        watch->shadow =
            order_shadow_create(launch, &survey, SPACE_SHARED, (ClashListener){any_clash, note_clash, tile});
        watch->of_shadow = order_shadow_filter(&survey, (EventFilter){.spaces = 1U << SPACE_SHARED});
    }
    Replay replay = {.hear = hear,
                     .events = {watch->of_shadow.buffers | ((1U << LIMIT_BUFFERS) - 1), 1U << SPACE_SHARED, false,
                                watch->of_shadow.kinds | 1U << EVENT_STEP | 1U << EVENT_BARRIER_ARRIVE},
                     .state = watch,
                     .stepped = watch->origins.stepped,
                     .blocks = &block,
                     .block_count = 1};
    bool done = replay_once(launch, trace, cancel, &replay, error);
    if (watch->shadow) order_shadow_destroy(watch->shadow);
    order_survey_release(&survey);
    tile_origins_release(&watch->origins);
    if (!done) g_clear_pointer(&tile, shared_tile_free);
    return tile;
}

static uint32_t telling_interval(const SharedTile *tile)
{
    uint32_t best = 0, best_rank = 0;
    for (guint i = 0; i < tile->intervals->len; i++) {
        const TileInterval *interval = &g_array_index(tile->intervals, TileInterval, i);
        uint32_t rank = interval->faulty ? UINT32_MAX : interval->conflict > 1 ? interval->conflict : interval->loads;
        if (rank <= best_rank) continue;
        best = i;
        best_rank = rank;
    }
    return best;
}

SharedTile *shared_tile_find(const Launch *launch, const Trace *trace, uint32_t block, uint32_t interval,
                             const atomic_bool *cancel, Error *error)
{
    SharedTile *tile = watch_block(launch, trace, block, interval, cancel, error);
    if (tile && interval >= tile->intervals->len) {
        interval = interval == TELLING_INTERVAL ? telling_interval(tile) : tile->intervals->len - 1;
        shared_tile_free(tile);
        tile = watch_block(launch, trace, block, interval, cancel, error);
    }
    for (guint i = 0; tile && i < tile->arrays->len; i++)
        tile_array_fold(launch, &g_array_index(tile->arrays, TileArray, i));
    return tile;
}

void shared_tile_free(SharedTile *tile)
{
    if (!tile) return;
    g_array_unref(tile->arrays);
    g_array_unref(tile->intervals);
    g_array_unref(tile->requests);
    g_free(tile);
}

void tile_request_cells(const SharedTile *tile, const TileRequest *request, uint32_t lane, int64_t *first,
                        int64_t *last)
{
    int64_t cell_bytes = tile_array(tile, request->array)->layout.value_bytes;
    *first = divide_down(request->offsets[lane], cell_bytes);
    *last = divide_down((int64_t)request->offsets[lane] + request->size - 1, cell_bytes);
}
