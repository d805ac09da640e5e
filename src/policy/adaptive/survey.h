/* survey.h - Whether the working set is moving, as a sample of the frames shows it. */
#ifndef LFB_POLICY_ADAPTIVE_SURVEY_H
#define LFB_POLICY_ADAPTIVE_SURVEY_H

#include "lfbuf_policy.h"
#include "sys/base.h"

#define SURVEY_TICKS 4U
#define SURVEY_FRAMES 64U

/* What the last survey saw in one frame. */
struct lfb_sighting {
	_Atomic uint32_t used_at;
	_Atomic uint16_t life;
	_Atomic bool reused; /* The page has been used since a survey first saw it. */
};

/* Written by whoever ends every fourth tick, or makes the first eviction. */
struct lfb_survey {
	_Atomic bool following;
	_Atomic bool out_of_step; /* The hand has evicted many pages that were still in use. */
	_Atomic bool scanning;	  /* Hardly any miss is of a page that was here before. */

	_Atomic bool on_trial;		 /* A5. It follows only because the pool is new. */
	_Atomic uint8_t trial_surveys;	 /* Those since the first eviction. */
	_Atomic uint8_t most_lead_pools; /* The most that @lead may be, in pools of misses. */

	_Atomic uint32_t decided_at; /* The tick at which @following last changed. */
	_Atomic uint32_t reach;	     /* LRU would hold the pages used in so many ticks past. */
	_Atomic uint32_t waste;	     /* The share of new pages that leave with no second use. */
	_Atomic uint32_t mistakes;   /* Quick returns while following, beyond the usual share. */
	_Atomic int64_t lead;	     /* The misses that following saves, or would. */
	struct lfb_sighting sightings[SURVEY_FRAMES];
};

void lfb_survey_open(struct lfb_survey *survey);
/* For a new pool, or a new size, which has another sample. The verdict stands. */
void lfb_survey_begin(struct lfb_survey *survey, uint32_t now, uint32_t frame_count);

/* Looks at the sample, and brings @reach and the verdicts up to date. */
void lfb_survey_take(struct lfb_ranking *ranking, uint32_t now);

#endif
