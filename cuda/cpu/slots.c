// Slots are shared as a compiler shares registers. The ops are cut into blocks, each word's life is stretched backwards
// from its reads to its writes, and a scan over the ops hands out slots as lives start and takes them back as they end.
#include "cuda/cpu/slots.h"

static bool is_needed(const Op *op, const uint32_t *reads)
{
    return op->code > OP_SCALAR || reads[op->slots[0]] || reads[op->slots[op->results - 1]];
}

void slots_drop_unused_ops(Program *program, const Word *words, size_t word_count)
{
    uint32_t *reads = g_new0(uint32_t, word_count);
    for (size_t word = 0; program->keeps_registers && word < word_count; word++) reads[word] = words[word].is_register;
    Op *first = program->ops.items, *end = first + program->ops.count, *kept = end;
    for (const Op *op = first; op < end; op++)
        for (uint32_t i = 0; i < op->sources; i++) reads[op->slots[op->results + i]]++;
    for (const Op *op = end; op-- > first;) {
        if (is_needed(op, reads))
            *--kept = *op;
        else
            for (uint32_t i = 0; i < op->sources; i++) reads[op->slots[op->results + i]]--;
    }
    program->ops.count = (size_t)(end - kept);
    memmove(first, kept, program->ops.count * sizeof *kept);
    g_free(reads);
}

// Linked lists of numbers in one array. A list is the place of its first link, and 0 is the empty one.
typedef struct {
    uint32_t number, next;
} Link;

// A run of ops that lanes go through together: they part, wait and meet only between blocks.
typedef struct {
    uint32_t start, end; // moments: op i reads at 2i and writes at 2i + 1
    uint32_t predecessors;
    uint32_t writes, reached; // the last word for which each was so
} Block;

typedef struct {
    uint32_t start, end;       // moments
    uint32_t writers, readers; // lists of blocks; a reader is one that reads it before writing it
    uint32_t slot;
    bool used, read_unwritten;
} Life;

typedef struct {
    Program *program;
    const Word *words;
    size_t word_count;
    GArray *links, *constants, *zeroed;
    Block *blocks;
    uint32_t block_count;
    uint32_t *block_of; // by op
    Life *lives;        // by word
    uint64_t effort;
} Allocator;

// Past this many steps, the remaining words are simply kept for the whole kernel.
#define EFFORT_LIMIT 50000000

static void push(Allocator *allocator, uint32_t *list, uint32_t number)
{
    Link link = {number, *list};
    *list = allocator->links->len;
    g_array_append_val(allocator->links, link);
}

static bool pop(const Allocator *allocator, uint32_t *list, uint32_t *number)
{
    if (!*list) return false;
    Link link = g_array_index(allocator->links, Link, *list);
    *number = link.number;
    *list = link.next;
    return true;
}

static bool list_begins(const Allocator *allocator, uint32_t list, uint32_t number)
{
    return list && g_array_index(allocator->links, Link, list).number == number;
}

static bool branches(const Op *op)
{
    return op->code == OP_BRANCH || op->code == OP_JUMP;
}

static void find_blocks(Allocator *allocator)
{
    const Op *ops = allocator->program->ops.items;
    uint32_t count = (uint32_t)allocator->program->ops.count, *block_of = allocator->block_of;
    block_of[0] = true; // at first, whether an op starts a block
    for (uint32_t i = 0; i < count; i++) {
        if (branches(&ops[i])) block_of[ops[i].branch.target] = true;
        if (ops[i].code == OP_BARRIER || ops[i].code == OP_COLLECTIVE) block_of[i] = true;
        if (ops[i].code >= OP_BRANCH && ops[i].code <= OP_COLLECTIVE) block_of[i + 1] = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (block_of[i]) allocator->blocks[allocator->block_count++].start = 2 * i;
        block_of[i] = allocator->block_count - 1;
        allocator->blocks[block_of[i]].end = 2 * i + 1;
    }
    for (uint32_t i = 0; i + 1 < count; i++) {
        Block *blocks = allocator->blocks;
        if (branches(&ops[i])) push(allocator, &blocks[block_of[ops[i].branch.target]].predecessors, block_of[i]);
        bool goes_on = ops[i].code < OP_JUMP || ops[i].code > OP_STOP;
        if (goes_on && block_of[i + 1] != block_of[i])
            push(allocator, &blocks[block_of[i + 1]].predecessors, block_of[i]);
    }
}

static void cover(Life *life, uint32_t moment)
{
    life->start = life->used ? MIN(life->start, moment) : moment;
    life->end = MAX(life->end, moment);
    life->used = true;
}

static void note_uses(Allocator *allocator, uint32_t index)
{
    const Op *op = &allocator->program->ops.items[index];
    uint32_t block = allocator->block_of[index];
    for (uint32_t i = op->results + op->sources; i-- > 0;) { // sources first
        Life *life = &allocator->lives[op->slots[i]];
        bool writes = i < op->results;
        cover(life, 2 * index + writes);
        uint32_t *list = writes ? &life->writers : &life->readers;
        if (!list_begins(allocator, life->writers, block) && !list_begins(allocator, *list, block))
            push(allocator, list, block);
    }
}

// Stretches a life over every path that leads from a write to a read.
static void trace_life(Allocator *allocator, uint32_t word, uint32_t *pending)
{
    Life *life = &allocator->lives[word];
    Block *blocks = allocator->blocks;
    uint32_t count = 0, block;
    for (uint32_t list = life->writers; pop(allocator, &list, &block);) blocks[block].writes = word;
    for (uint32_t list = life->readers; pop(allocator, &list, &block);) blocks[pending[count++] = block].reached = word;
    while (count > 0 && allocator->effort < EFFORT_LIMIT) {
        const Block *entered = &blocks[pending[--count]];
        cover(life, entered->start);
        life->read_unwritten |= entered == blocks;
        for (uint32_t list = entered->predecessors; pop(allocator, &list, &block); allocator->effort++) {
            cover(life, blocks[block].end);
            if (blocks[block].writes != word && blocks[block].reached != word)
                blocks[pending[count++] = block].reached = word;
        }
    }
    if (count == 0) return;
    life->start = 0;
    life->end = blocks[allocator->block_count - 1].end;
    life->read_unwritten = true;
}

static bool is_kept(const Allocator *allocator, uint32_t word)
{
    return allocator->program->keeps_registers && allocator->words[word].is_register;
}

static bool is_fixed(const Allocator *allocator, uint32_t word)
{
    return word < FIXED_SLOTS || allocator->words[word].constant;
}

static bool shares_a_slot(const Allocator *allocator, uint32_t word)
{
    return !is_fixed(allocator, word) && !is_kept(allocator, word);
}

// Words that never outlive a block have slots of their own, in which no waiting lane keeps anything. So they are
// written for all lanes at once, however the warp has diverged.
static void share_slots(Allocator *allocator, uint32_t *starting, uint32_t *ending)
{
    Program *program = allocator->program;
    for (uint32_t word = 0; word < allocator->word_count; word++) {
        Life *life = &allocator->lives[word];
        if (!life->used || !shares_a_slot(allocator, word)) continue;
        push(allocator, &starting[life->start], word);
        push(allocator, &ending[life->end], word);
    }
    uint32_t free_slots[2] = {0}, word;
    for (size_t moment = 0; moment < 2 * program->ops.count; moment++) {
        while (pop(allocator, &starting[moment], &word)) {
            Life *life = &allocator->lives[word];
            if (!pop(allocator, &free_slots[life->readers != 0], &life->slot)) life->slot = program->slot_count++;
            if (life->read_unwritten) g_array_append_val(allocator->zeroed, life->slot);
        }
        while (pop(allocator, &ending[moment], &word))
            push(allocator, &free_slots[allocator->lives[word].readers != 0], allocator->lives[word].slot);
    }
}

static void place_constants(Allocator *allocator)
{
    Program *program = allocator->program;
    for (uint32_t word = 0; word < allocator->word_count; word++) {
        Life *life = &allocator->lives[word];
        if (!is_fixed(allocator, word) || (word >= FIXED_SLOTS && !life->used)) continue;
        life->slot = program->slot_count++;
        if (word >= FIXED_SLOTS) g_array_append_val(allocator->constants, allocator->words[word].bits);
    }
}

static void place_kept_registers(Allocator *allocator)
{
    Program *program = allocator->program;
    program->first_register = program->slot_count;
    for (uint32_t word = FIXED_SLOTS; word < allocator->word_count && is_kept(allocator, word); word++) {
        Life *life = &allocator->lives[word];
        life->slot = program->slot_count++;
        if (life->used) g_array_append_val(allocator->zeroed, life->slot);
    }
}

static void rewrite_op(const Allocator *allocator, Op *op)
{
    for (uint32_t i = 0; i < op->results + op->sources; i++) {
        const Life *life = &allocator->lives[op->slots[i]];
        op->merges |= i < op->results && (life->readers || is_kept(allocator, op->slots[i]));
        op->slots[i] = life->slot * (uint32_t)sizeof(Slot);
    }
}

static void allocate(Allocator *allocator, uint32_t *scratch)
{
    size_t op_count = allocator->program->ops.count;
    g_array_set_size(allocator->links, 1);
    find_blocks(allocator);
    for (uint32_t i = 0; i < op_count; i++) note_uses(allocator, i);
    for (uint32_t word = 0; word < allocator->word_count; word++)
        if (shares_a_slot(allocator, word) && allocator->lives[word].readers) trace_life(allocator, word, scratch);
    place_constants(allocator);
    place_kept_registers(allocator);
    share_slots(allocator, scratch + op_count, scratch + 3 * op_count);
    for (size_t i = 0; i < op_count; i++) rewrite_op(allocator, &allocator->program->ops.items[i]);
}

static WordList take_list(GArray *array)
{
    size_t count = array->len;
    return (WordList){(uint32_t *)g_array_free(array, FALSE), count};
}

bool slots_assign(Program *program, const Word *words, size_t word_count)
{
    Allocator allocator = {.program = program,
                           .words = words,
                           .word_count = word_count,
                           .links = g_array_new(FALSE, FALSE, sizeof(Link)),
                           .constants = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                           .zeroed = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                           .blocks = g_new0(Block, program->ops.count),
                           .block_of = g_new0(uint32_t, program->ops.count + 1),
                           .lives = g_new0(Life, word_count)};
    uint32_t *scratch = g_new0(uint32_t, 5 * program->ops.count); // a number for each op, and two a moment
    allocate(&allocator, scratch);
    program->constants = take_list(allocator.constants);
    program->zeroed = take_list(allocator.zeroed);
    g_free(scratch);
    g_free(allocator.lives);
    g_free(allocator.block_of);
    g_free(allocator.blocks);
    g_array_unref(allocator.links);
    return program->slot_count <= UINT32_MAX / sizeof(Slot);
}
