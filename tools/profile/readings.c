// SPDX-License-Identifier: GPL-2.0
#include "profile/readings.h"

int readings_open(struct readings *readings, struct profile *profile)
{
	const struct findings *findings = &readings->recorded.findings;
	struct naming *naming = &profile->naming;
	int ret = recorded_open(&readings->recorded, &profile->file, &naming->images, true);

	readings->count = 0;
	if (ret || !findings->plan)
		return ret;

	for (size_t i = 0; i < naming->task_count; i++) {
		struct thread *thread = threads_find(&findings->threads, naming->tasks[i]->tid);

		naming->tasks[i]->is_idle |= thread && thread->is_idle;
	}
	for (size_t i = FIRST_WATCH; i < findings->plan->value_count; i++) {
		enum view view = findings->watches[i - FIRST_WATCH].view;

		if (view != VIEWS)
			readings->watched[readings->count++] =
				(struct watched) { &findings->plan->values[i], view };
	}
	return 0;
}

void readings_close(struct readings *readings)
{
	recorded_close(&readings->recorded);
}

bool readings_values(long double values[MAX_WATCHES], const struct readings *readings,
		     const struct profile_sample *sample)
{
	const struct plan *plan = &readings->recorded.plan;
	struct observation observation;
	struct reading reading;

	if (!readings->count ||
	    !reading_decode(&reading, sample->source->raw, sample->source->raw_size) ||
	    !plan_observe(&observation, plan, &reading))
		return false;

	for (size_t i = 0; i < readings->count; i++) {
		const struct watched *watched = &readings->watched[i];
		__u64 word = observation.words[watched->value - plan->values][watched->view];

		values[i] = variable_value(&watched->value->variable, word);
	}
	return true;
}
