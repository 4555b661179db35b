// What is known of the pinned or hovered pixel at once, from the sheet.
#include <stdlib.h>

#include "app/view/frame.h"

enum { FARTHEST_NEIGHBOUR = 8192 };

static uint32_t first_owner(const Sample *samples, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (owner_exists(samples[i].owner)) return owner_thread(samples[i].owner);
    return NO_THREAD;
}

// The two nearest written pixels along x, or along y.
static bool find_neighbours(const Frame *frame, Position at, bool along_y, Neighbour pair[2], Error *error)
{
    const Shape *shape = &frame->buffer->shape;
    uint32_t own = along_y ? at.y : at.x, first = own - MIN(own, FARTHEST_NEIGHBOUR);
    uint32_t count = MIN(along_y ? shape->height : shape->width, own + FARTHEST_NEIGHBOUR) - first;
    Lattice line =
        along_y ? lattice_of_pixels(shape, at.x, first, 1, count) : lattice_of_pixels(shape, first, at.y, count, 1);
    Sample *samples = sheets_gather(frame->sheets, frame->shaders, &frame->results->picture, line, error);
    if (!samples) return false;
    for (uint32_t i = 0; i < count && !pair[1].found; i++) {
        uint32_t thread = first_owner(samples + (size_t)i * shape->channels, shape->channels);
        *(along_y ? &at.y : &at.x) = first + i;
        if (thread != NO_THREAD) pair[first + i > own] = (Neighbour){true, at, thread};
    }
    free(samples);
    return true;
}

static uint32_t thread_over(const Frame *frame, Position at)
{
    if (!cell_within((Cell){at.x, at.y}, grid_reach(frame->launch, frame->placement))) return NO_THREAD;
    uint32_t x = frame->placement.swapped ? at.y : at.x, y = frame->placement.swapped ? at.x : at.y;
    Dim3 block = frame->launch->block;
    return launch_thread_number(frame->launch, (Dim3){x / block.x, y / block.y, 0},
                                (Dim3){x % block.x, y % block.y, 0});
}

bool subject_home(const Frame *frame, uint32_t thread, Position *pixel)
{
    ThreadPlace place = launch_place(frame->launch, thread);
    uint32_t x = place.block.x * frame->launch->block.x + place.thread.x;
    uint32_t y = place.block.y * frame->launch->block.y + place.thread.y;
    *pixel = frame->placement.swapped ? (Position){y, x, 0, 0} : (Position){x, y, 0, 0};
    return frame->placement.known && !frame->plane.of_memory;
}

bool subject_find(const Frame *frame, Position at, Subject *subject, Error *error)
{
    const Shape *shape = &frame->buffer->shape;
    at.channel = frame->channel >= 0 && !frame->plane.of_memory ? (uint32_t)frame->channel
                                                                : MIN(at.channel, shape->channels - 1);
    *subject = (Subject){.at = at, .thread = NO_THREAD};
    bool inside = at.x < shape->width && at.y < shape->height;
    bool in_a_line = shape->layout == LAYOUT_COLS ? at.x < shape->width : at.y < shape->height;
    if (!inside &&
        !(frame->plane.of_memory && in_a_line && cell_within(plane_cell(&frame->plane, at), frame->plane.size))) {
        if (!frame->plane.of_memory) subject->thread = thread_over(frame, at);
        if (subject->thread != NO_THREAD) subject->kind = SUBJECT_OVERHANG;
        return true;
    }

    subject->kind = inside ? SUBJECT_PIXEL : SUBJECT_PADDING;
    Lattice lattice =
        inside ? lattice_of_pixels(shape, at.x, at.y, 1, 1) : (Lattice){shape_offset(shape, at), {1, 1, 1}, {0}};
    Sample *samples = sheets_gather(frame->sheets, frame->shaders, &frame->results->picture, lattice, error);
    if (!samples) return false;
    memcpy(subject->samples, samples, lattice.counts[0] * sizeof *samples);
    free(samples);

    subject->thread = first_owner(&subject->samples[at.channel], 1);
    if (subject->thread == NO_THREAD) subject->thread = first_owner(subject->samples, lattice.counts[0]);
    subject->written = subject->thread != NO_THREAD;
    if (subject->written || !inside || frame_shows_input(frame)) return true;
    subject->thread = thread_over(frame, at);
    return find_neighbours(frame, at, false, subject->nearest, error) &&
           find_neighbours(frame, at, true, subject->nearest + 2, error);
}

// Where no channel has a second writer, only the owners' blocks need to run again.
static void list_owners_blocks(const Frame *frame, Question *question)
{
    const Sample *samples = frame->subject.samples;
    for (uint32_t k = 0; k < frame->buffer->shape.channels; k++)
        if (samples[k].owner & OWNER_SEVERAL) return;
    for (uint32_t from = 0;; from = question->blocks[question->block_count++] + 1) {
        uint32_t lowest = UINT32_MAX;
        for (uint32_t k = 0; k < frame->buffer->shape.channels; k++) {
            uint32_t block = launch_place(frame->launch, owner_thread(samples[k].owner)).block_number;
            if (owner_exists(samples[k].owner) && block >= from) lowest = MIN(lowest, block);
        }
        if (lowest == UINT32_MAX) return;
        question->blocks[question->block_count] = lowest;
    }
}

// With no subject, the memory strip still has the launch's first warp to show.
Question subject_question(const Frame *frame)
{
    const Subject *subject = &frame->subject;
    Question question = {.picture = frame->results->picture.serial};
    if (subject->kind == SUBJECT_NONE) return question;
    question.thread = subject->thread;
    if (subject->kind != SUBJECT_PIXEL || !(subject->written || frame_shows_input(frame))) return question;
    question.visitors = subject->written ? VISITORS_WRITERS : VISITORS_READERS;
    question.buffer = frame->shown;
    question.pixel = subject->at;
    list_owners_blocks(frame, &question);
    return question;
}

const Inspection *subject_inspection(const Frame *frame)
{
    const Inspection *inspection = &frame->results->inspection;
    return frame->subject.kind != SUBJECT_NONE && questions_match(&inspection->question, &frame->question) ? inspection
                                                                                                           : NULL;
}
