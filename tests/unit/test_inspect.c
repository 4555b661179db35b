// What cuda/inspect finds by running blocks again: the shared tile, links, readers and second writers.
#include "cuda/inspect/bearing.h"
#include "cuda/inspect/links.h"
#include "cuda/inspect/tile.h"
#include "cuda/inspect/visitors.h"
#include "cuda/trace/bitmap.h"
#include "tests/support/snippet.h"

enum { THREADS = 64, BLOCKS = 3, WORDS = THREADS * BLOCKS };

// Thread t stores 3 * in[id] to cell t unless t >= `loaders`, and then writes cell (t * step + shift) % `wrap`.
typedef struct {
    uint32_t step, shift, loaders, wrap;
    bool without_barrier;
} TileKernel;

static const Outcome *run_tile_kernel(TileKernel kernel)
{
    g_auto(Error) error = {0};
    Blob *in = blob_create(WORDS * sizeof(uint32_t), &error);
    for (uint32_t i = 0; i < WORDS; i++) ((uint32_t *)in->data)[i] = 1000 + i;
    g_autofree char *body = g_strdup_printf(
        "mad.wide.u32 %%d0, %%id, 4, %%in; ld.global.u32 %%r0, [%%d0]; mul.lo.u32 %%r0, %%r0, 3; mov.u32 %%r1, tile;"
        "mad.lo.u32 %%r2, %%t, 4, %%r1; setp.lt.u32 %%p0, %%t, %u; @%%p0 st.shared.u32 [%%r2], %%r0; %s"
        "mad.lo.u32 %%r3, %%t, %u, %u; rem.u32 %%r3, %%r3, %u; mad.lo.u32 %%r3, %%r3, 4, %%r1;"
        "ld.shared.u32 %%r4, [%%r3]; st.global.u32 [%%mine], %%r4;",
        kernel.loaders, kernel.without_barrier ? "" : "bar.sync 0;", kernel.step, kernel.shift, kernel.wrap);
    const Outcome *outcome = RUN(".shared .align 4 .b8 tile[256];", body, BLOCKS, THREADS, .in = in);
    blob_release(in);
    return outcome;
}

static SharedTile *find_tile(const Outcome *outcome, uint32_t block, uint32_t interval)
{
    g_auto(Error) error = {0};
    SharedTile *tile = shared_tile_find(&outcome->launch, &outcome->trace, block, interval, NULL, &error);
    assert_succeeds(tile, &error);
    return tile;
}

static Linked follow(const Outcome *outcome, LinkSource link)
{
    g_auto(Error) error = {0};
    Linked linked = {.read.buffer = SNIPPET_IN, .written.buffer = SNIPPET_OUT};
    assert_succeeds(link_follow(&outcome->launch, &outcome->trace, &link, NULL, &linked, &error), &error);
    return linked;
}

static bool holds(const ElementSet *set, uint32_t element)
{
    bool has = bitmap_has((const uint32_t *)set->bits->data, element);
    assert_true(!has || (element >= set->first && element < set->end));
    return has;
}

static uint64_t address_in(const Outcome *outcome, uint32_t element)
{
    return window_address(outcome->launch.buffers[SNIPPET_IN].window) + element * sizeof(uint32_t);
}

static void cells_know_who_stored_them_and_from_where(void **unused)
{
    (void)unused;
    uint64_t seed = 7;
    for (int round = 0; round < 12; round++) {
        TileKernel kernel = {random_between(&seed, 1, 40), random_between(&seed, 0, 63),
                             round % 2 ? THREADS : random_between(&seed, 1, 63), THREADS, false};
        uint32_t block = random_between(&seed, 0, BLOCKS - 1);
        bool read[THREADS] = {false};
        for (uint32_t t = 0; t < THREADS; t++) read[(t * kernel.step + kernel.shift) % THREADS] = true;
        const Outcome *outcome = run_tile_kernel(kernel);
        for (uint32_t interval = 0; interval < 2; interval++) {
            SharedTile *tile = find_tile(outcome, block, interval);
            const TileArray *array = tile_array(tile, 0);
            assert_int_equal(tile->intervals->len, 2);
            assert_int_equal(array->count, THREADS);
            for (uint32_t i = 0; i < THREADS; i++) {
                bool set = i < kernel.loaders;
                int use = interval ? read[i] * (set ? CELL_READ : CELL_READ | CELL_READ_UNSET) : set * CELL_STORED;
                assert_int_equal(array->cells[i].flags, set * CELL_SET | use);
                if (!set) continue;
                assert_int_equal(array->cells[i].writer, i);
                assert_int_equal(array->cells[i].origin, address_in(outcome, block * THREADS + i));
                assert_int_equal(((const uint32_t *)array->bytes)[i], 3 * (1000 + block * THREADS + i));
            }
            shared_tile_free(tile);
        }
    }
}

static void without_a_barrier_the_cells_of_others_are_raced(void **unused)
{
    (void)unused;
    const Outcome *outcome = run_tile_kernel((TileKernel){3, 0, THREADS, THREADS, true});
    SharedTile *tile = find_tile(outcome, 1, TELLING_INTERVAL);
    assert_int_equal(tile->intervals->len, 1);
    assert_true(g_array_index(tile->intervals, TileInterval, 0).faulty);
    for (uint32_t t = 0; t < THREADS; t++)
        assert_int_equal((tile_array(tile, 0)->cells[t * 3 % THREADS].flags & CELL_RACED) != 0, t * 3 % THREADS != t);
    shared_tile_free(tile);
}

static void requests_have_their_cost_and_their_strays(void **unused)
{
    (void)unused;
    SharedTile *tile = find_tile(run_tile_kernel((TileKernel){2, 0, THREADS, 1000, false}), 0, TELLING_INTERVAL);
    assert_int_equal(tile->interval, 1);
    assert_int_equal(tile->requests->len, 2);
    for (size_t i = 0; i < 2; i++) {
        const TileRequest *request = tile_request(tile, i);
        int64_t first = 0, last = 0;
        tile_request_cells(tile, request, 5, &first, &last);
        assert_int_equal(first, 2 * (request->first_thread + 5));
        assert_int_equal(last, first);
        assert_int_equal(request->faulty, request->first_thread ? UINT32_MAX : 0);
        assert_int_equal(request->cost.wavefronts, request->first_thread ? 0 : 2);
    }
    shared_tile_free(tile);
}

static void dynamic_memory_counts_atomics_interval_by_interval(void **unused)
{
    (void)unused;
    const Outcome *outcome = RUN(".extern .shared .align 4 .b8 bins[];",
                                 "mov.u32 %r1, bins; and.b32 %r2, %t, 3; mad.lo.u32 %r2, %r2, 4, %r1;"
                                 "setp.lt.u32 %p0, %t, 4; @%p0 st.shared.u32 [%r2], 0; bar.sync 0;"
                                 "red.shared.add.u32 [%r2], 2; bar.sync 0; red.shared.max.u32 [%r2], %t; bar.sync 0;"
                                 "ld.shared.u32 %r4, [%r2]; st.global.u32 [%mine], %r4;",
                                 .threads = THREADS, .shared_bytes = 20);
    for (uint32_t interval = 0; interval < 5; interval++) {
        SharedTile *tile = find_tile(outcome, 0, interval);
        const TileArray *bins = tile_array(tile, 0);
        assert_int_equal(tile->interval, MIN(interval, 3));
        assert_int_equal(bins->count, 5);
        assert_int_equal(bins->cells[4].flags, 0);
        assert_int_equal(bins->cells[1].replaced_in, interval < 2 ? interval + 1 : UINT32_MAX);
        assert_int_equal((bins->cells[1].flags & CELL_VALUE_UNKNOWN) != 0, interval >= 2);
        if (interval < 2) assert_int_equal(((const uint32_t *)bins->bytes)[1], interval * 2 * THREADS / 4);
        shared_tile_free(tile);
    }
}

static void a_launch_that_opts_in_to_more_shared_memory_has_all_of_it(void **unused)
{
    (void)unused;
    enum { BYTES = 96 << 10 };
    const Outcome *outcome = RUN(".extern .shared .align 4 .b8 cells[];",
                                 "mov.u32 %r1, cells; add.u32 %r3, %r1, 98304; mad.lo.u32 %r2, %t, 4, %r1;"
                                 "fill: st.shared.u32 [%r2], %t; add.u32 %r2, %r2, 128;"
                                 "setp.lt.u32 %p0, %r2, %r3; @%p0 bra fill;",
                                 .shared_bytes = BYTES, .shared_limit = BYTES);
    SharedTile *tile = find_tile(outcome, 0, 0);
    const TileArray *array = tile_array(tile, 0);
    assert_int_equal(array->count, BYTES / 4);
    for (uint32_t i = 0; i < array->count; i++) assert_int_equal(((const uint32_t *)array->bytes)[i], i % WARP_SIZE);
    shared_tile_free(tile);
}

static void links_follow_a_value_through_the_tile(void **unused)
{
    (void)unused;
    uint64_t seed = 9;
    for (int round = 0; round < 8; round++) {
        TileKernel kernel = {random_between(&seed, 1, 8), random_between(&seed, 0, 63), THREADS, THREADS, false};
        const Outcome *outcome = run_tile_kernel(kernel);
        uint32_t element = random_between(&seed, 0, BLOCKS - 1) * THREADS + (kernel.step + kernel.shift) % THREADS;
        SharedTile *tile = find_tile(outcome, element / THREADS, 0);
        LinkSource cell = link_to_block(&outcome->launch, element);
        cell.kind = LINK_CELL;
        cell.size = sizeof(uint32_t);
        cell.address = tile_array(tile, 0)->variable->address + element % THREADS * sizeof(uint32_t);
        cell.origin = tile_array(tile, 0)->cells[element % THREADS].origin;
        cell.last_interval = 1;
        shared_tile_free(tile);
        LinkSource links[] = {
            cell, {.kind = LINK_ELEMENT, .address = address_in(outcome, element), .size = sizeof(uint32_t)}};
        for (size_t k = 0; k < COUNT_OF(links); k++) {
            Linked linked = follow(outcome, links[k]);
            for (uint32_t i = 0; i < WORDS; i++) {
                assert_int_equal(holds(&linked.read, i), i == element);
                assert_int_equal(holds(&linked.written, i), outcome->out[i] == 3 * (1000 + element));
            }
            linked_release(&linked);
        }
    }
}

static void a_thread_a_warp_and_a_block_link_to_their_own_elements(void **unused)
{
    (void)unused;
    const Outcome *outcome = run_tile_kernel((TileKernel){1, 1, THREADS, THREADS, false});
    const struct {
        LinkSource link;
        uint32_t first, count;
    } cases[] = {{link_to_thread(100), 100, 1},
                 {link_to_warp(&outcome->launch, 100), 96, WARP_SIZE},
                 {link_to_block(&outcome->launch, 100), THREADS, THREADS},
                 {link_to_thread(WORDS), 0, 0}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        Linked linked = follow(outcome, cases[k].link);
        for (uint32_t i = 0; i < WORDS; i++) {
            assert_int_equal(holds(&linked.read, i), i - cases[k].first < cases[k].count);
            assert_int_equal(holds(&linked.written, i), i - cases[k].first < cases[k].count);
        }
        linked_release(&linked);
    }
}

static void readers_are_the_lowest_and_the_highest(void **unused)
{
    (void)unused;
    g_auto(Error) error = {0};
    const Outcome *outcome = RUN(NULL,
                                 "rem.u32 %r0, %id, 150; mad.wide.u32 %d0, %r0, 4, %in; ld.global.u32 %r0, [%d0];"
                                 "st.global.u32 [%mine], %r0;",
                                 .blocks = BLOCKS, .threads = THREADS);
    ReaderMap map;
    assert_succeeds(readers_find(&outcome->launch, &outcome->trace, SNIPPET_IN, NULL, &map, &error), &error);
    for (uint32_t i = 0; i < WORDS; i++) {
        bool twice = i + 150 < WORDS;
        assert_int_equal(((const uint32_t *)map.lowest->data)[i],
                         i < 150 ? owner_word(i, ACCESS_LOAD) | twice * OWNER_SEVERAL : 0);
        if (i < 150) assert_int_equal(((const uint32_t *)map.highest->data)[i], twice ? i + 150 : 0);
    }
    readers_release(&map);
}

// Threads i, i + 50, ... write element i: a constant to the even ones, and their own number to the odd.
static void second_writers_say_whether_all_agree(void **unused)
{
    (void)unused;
    g_auto(Error) error = {0};
    const Outcome *outcome = RUN(NULL,
                                 "rem.u32 %r0, %id, 50; mad.wide.u32 %d0, %r0, 4, %out; and.b32 %r1, %id, 1;"
                                 "mul.lo.u32 %r1, %r1, %id; st.global.u32 [%d0], %r1;",
                                 .blocks = BLOCKS, .threads = THREADS);
    Blob *words = NULL;
    assert_succeeds(second_writers_find(&outcome->launch, &outcome->trace, SNIPPET_OUT, NULL, &words, &error), &error);
    for (uint32_t i = 0; i < WORDS; i++)
        assert_int_equal(((const uint32_t *)words->data)[i],
                         i < 50 ? owner_word(i + 50, ACCESS_ATOMIC) | i % 2 * WRITERS_DISAGREE : 0);
    blob_release(words);
}

static void a_reversed_copy_has_a_reversed_bearing(void **unused)
{
    (void)unused;
    for (int reversed = 0; reversed < 2; reversed++) {
        g_auto(Error) error = {0};
        g_autofree char *body = g_strdup_printf("mad.lo.s32 %%r0, %%id, %d, %d; mad.wide.u32 %%d0, %%r0, 4, %%in;"
                                                "ld.global.u32 %%r0, [%%d0]; st.global.u32 [%%mine], %%r0;",
                                                1 - 2 * reversed, reversed * (WORDS - 1));
        const Outcome *outcome = RUN(NULL, body, .blocks = BLOCKS, .threads = THREADS);
        Bearing bearing;
        assert_succeeds(
            bearing_find(&outcome->launch, &outcome->trace, SNIPPET_IN, SNIPPET_OUT, NULL, &bearing, &error), &error);
        assert_true(bearing.reversed_x == reversed && !bearing.reversed_y && !bearing.swapped);
    }
}

int main(void)
{
    test_backend();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_know_who_stored_them_and_from_where),
        cmocka_unit_test(without_a_barrier_the_cells_of_others_are_raced),
        cmocka_unit_test(requests_have_their_cost_and_their_strays),
        cmocka_unit_test(dynamic_memory_counts_atomics_interval_by_interval),
        cmocka_unit_test(a_launch_that_opts_in_to_more_shared_memory_has_all_of_it),
        cmocka_unit_test(links_follow_a_value_through_the_tile),
        cmocka_unit_test(a_thread_a_warp_and_a_block_link_to_their_own_elements),
        cmocka_unit_test(readers_are_the_lowest_and_the_highest),
        cmocka_unit_test(second_writers_say_whether_all_agree),
        cmocka_unit_test(a_reversed_copy_has_a_reversed_bearing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
