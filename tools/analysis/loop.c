// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/loop.h"
#include "util/alloc.h"

/* With no symbol, only addresses this close together are taken for one function's. */
#define MAX_UNNAMED_BYTES	64
/* How much of a function that a loop calls is searched for further calls. */
#define MAX_CALLEE_BYTES	1024

/* The addresses of two instructions, and of all those between them. */
struct extent {
	__u64 first, last;
};

/* The places that are in one function. */
struct piece {
	const struct place *places;
	size_t count;
	__u64 samples;
	struct extent sampled, function;
};

struct pieces {
	struct atlas *atlas;
	struct piece at[MAX_LOOP_FUNCTIONS];
	size_t count;
};

static bool holds(struct extent extent, __u64 address)
{
	return address - extent.first <= extent.last - extent.first;
}

static bool has_kind(struct atlas *atlas, const struct place *near, struct extent extent,
		     enum a64_kind kind)
{
	for (__u64 address = extent.first; holds(extent, address); address += A64_SIZE)
		if (atlas_instruction(atlas, near, address).kind == kind)
			return true;
	return false;
}

/* Finds the nearest jump back that takes in all of @inner. Return: whether there is one. */
static bool find_back_jump(struct extent *loop, struct atlas *atlas, const struct place *near,
			   struct extent inner)
{
	for (__u64 at = inner.last; at - inner.first < MAX_LOOP_BYTES; at += A64_SIZE) {
		struct a64_instruction jump = atlas_instruction(atlas, near, at);

		if (near->function && at >= near->end)
			break;
		if ((jump.kind == A64_JUMP || jump.kind == A64_CONDITIONAL_JUMP) &&
		    jump.target <= inner.first && jump.target >= near->start &&
		    at - jump.target < MAX_LOOP_BYTES) {
			*loop = (struct extent) { jump.target, at };
			return true;
		}
	}
	return false;
}

static bool is_same_function(struct atlas *atlas, const struct place *a, const struct place *b)
{
	struct extent between = { a->address, b->address - 1 }, loop;

	if (a->function || b->function || a->address == b->address)
		return a->function == b->function && a->start == b->start;
	if (a->in_kernel)
		return b->address - a->address < MAX_LOOP_BYTES;
	if (b->address - a->address < MAX_UNNAMED_BYTES && !has_kind(atlas, a, between, A64_RETURN))
		return true;
	return find_back_jump(&loop, atlas, a, (struct extent) { a->address, b->address });
}

/* With no symbol, a function is taken to reach from one return to the next. */
static struct extent bound_function(struct atlas *atlas, const struct piece *piece)
{
	const struct place *place = piece->places;
	struct extent bounds = piece->sampled;

	if (place->function)
		return (struct extent) {
			place->start, MIN(place->end - 1, place->start + MAX_CALLEE_BYTES)
		};
	while (bounds.first >= A64_SIZE && place->address - bounds.first < MAX_LOOP_BYTES &&
	       atlas_instruction(atlas, place, bounds.first - A64_SIZE).kind != A64_RETURN)
		bounds.first -= A64_SIZE;
	while (bounds.last - piece->sampled.last < MAX_LOOP_BYTES &&
	       atlas_instruction(atlas, place, bounds.last).kind != A64_RETURN)
		bounds.last += A64_SIZE;
	return bounds;
}

static int by_address(const void *a, const void *b)
{
	return COMPARE(((const struct place *)a)->address, ((const struct place *)b)->address);
}

/* Return: false if there are too many functions, or too much of one. */
static bool split(struct pieces *pieces, struct place *places, size_t count)
{
	struct piece *piece = NULL;

	qsort(places, count, sizeof(*places), by_address);
	for (const struct place *place = places; place < places + count; place++) {
		if (!piece || !is_same_function(pieces->atlas, piece->places, place)) {
			if (pieces->count == MAX_LOOP_FUNCTIONS)
				return false;
			piece = &pieces->at[pieces->count++];
			*piece = (struct piece) { place, .sampled.first = place->address };
		}
		piece->count++;
		piece->samples += place->samples;
		piece->sampled.last = place->address;
		if (piece->sampled.last - piece->sampled.first >= MAX_LOOP_BYTES)
			return false;
	}
	/* Only now is a program's code worth reading. */
	for (size_t i = 0; i < count; i++)
		atlas_find_image(pieces->atlas, &places[i]);
	for (size_t i = 0; i < pieces->count; i++)
		pieces->at[i].function = bound_function(pieces->atlas, &pieces->at[i]);
	return true;
}

static struct extent only(__u64 address)
{
	return (struct extent) { address, address };
}

static bool loops_by_itself(struct atlas *atlas, const struct piece *piece)
{
	struct extent loop;

	for (size_t i = 0; i < piece->count; i++)
		if (find_back_jump(&loop, atlas, piece->places, only(piece->places[i].address)) &&
		    holds(piece->function, loop.first))
			return true;
	return false;
}

/* Adds to the mask of the pieces that are @reached those that the @code of a piece leads to. */
static void follow_calls(unsigned int *reached, const struct pieces *pieces,
			 const struct piece *from, struct extent code)
{
	for (__u64 at = code.first; holds(code, at); at += A64_SIZE) {
		struct a64_instruction call = atlas_instruction(pieces->atlas, from->places, at);
		bool is_direct = call.kind == A64_CALL || call.kind == A64_JUMP;

		for (size_t i = 0; i < pieces->count; i++) {
			const struct piece *to = &pieces->at[i];
			struct extent entries = { to->function.first, to->sampled.first };

			if (*reached >> i & 1 || !(call.kind == A64_INDIRECT_CALL ||
						   (is_direct && holds(entries, call.target))))
				continue;
			*reached |= 1U << i;
			follow_calls(reached, pieces, to, to->function);
		}
	}
}

/* Return: whether a piece has just one loop, and that calls all the other pieces. */
static bool is_home(const struct pieces *pieces, size_t index)
{
	const struct piece *home = &pieces->at[index];
	unsigned int reached = 1U << index, inner_loops = 0;
	struct extent loop, other;

	if (!find_back_jump(&loop, pieces->atlas, home->places, home->sampled)) {
		/* An exception that comes again as soon as its handler returns has no such jump. */
		loop = home->sampled;
		if (loops_by_itself(pieces->atlas, home) ||
		    atlas_instruction(pieces->atlas, home->places, loop.last).kind != A64_JUMP)
			return false;
	}
	for (size_t i = 0; i < home->count; i++)
		if (find_back_jump(&other, pieces->atlas, home->places,
				   only(home->places[i].address)) && other.first > loop.first)
			return false;

	follow_calls(&reached, pieces, home, loop);
	for (size_t i = 0; i < pieces->count; i++)
		inner_loops += i != index && loops_by_itself(pieces->atlas, &pieces->at[i]);
	return reached + 1 == 1U << pieces->count && inner_loops <= 1;
}

static bool has_exit(struct atlas *atlas, const struct place *near, struct extent loop)
{
	for (__u64 at = loop.first; holds(loop, at); at += A64_SIZE) {
		struct a64_instruction jump = atlas_instruction(atlas, near, at);

		if ((jump.kind == A64_JUMP || jump.kind == A64_CONDITIONAL_JUMP) &&
		    !holds(loop, jump.target))
			return true;
	}
	return has_kind(atlas, near, loop, A64_RETURN) ||
	       atlas_instruction(atlas, near, loop.last).kind != A64_JUMP;
}

static void describe(struct loop *loop, const struct pieces *pieces, const struct piece *home)
{
	struct atlas *atlas = pieces->atlas;
	struct extent whole = home->sampled;

	find_back_jump(&whole, atlas, home->places, home->sampled);
	*loop = (struct loop) {
		.home = *home->places, .first = whole.first, .last = whole.last,
		.is_decoded = atlas_instruction(atlas, home->places, whole.first).kind,
		.has_wfi = has_kind(atlas, home->places, whole, A64_WFI),
		.has_wfe = has_kind(atlas, home->places, whole, A64_WFE),
		.has_exit = has_exit(atlas, home->places, whole),
	};
	for (const struct piece *piece = pieces->at; piece < pieces->at + pieces->count; piece++) {
		/* A sleeping core may show either neighbour of its WFI. */
		struct extent code = {
			piece->sampled.first - A64_SIZE, piece->sampled.last + A64_SIZE
		};

		loop->has_wfi |= has_kind(atlas, piece->places, code, A64_WFI);
		loop->has_wfe |= has_kind(atlas, piece->places, code, A64_WFE);
	}
}

/* A healthy kernel never keeps to so few functions, so it needs no proof of their calls. */
static const struct piece *home_in_kernel(const struct pieces *pieces)
{
	const struct piece *busiest = pieces->at;

	for (const struct piece *piece = pieces->at; piece < pieces->at + pieces->count; piece++) {
		if (!piece->places->in_kernel)
			return NULL;
		if (piece->samples > busiest->samples)
			busiest = piece;
	}
	return busiest;
}

enum loop_fit loop_find(struct loop *loop, struct atlas *atlas, struct place *places, size_t count)
{
	struct pieces pieces = { .atlas = atlas };
	const struct piece *home;

	if (count > MAX_LOOP_ADDRESSES || !split(&pieces, places, count))
		return TOO_LARGE;
	home = pieces.count == 1 ? pieces.at : home_in_kernel(&pieces);
	for (size_t i = 0; !home && i < pieces.count; i++)
		if (is_home(&pieces, i))
			home = &pieces.at[i];
	if (!home)
		return NOT_ONE_LOOP;
	describe(loop, &pieces, home);
	return ONE_LOOP;
}
