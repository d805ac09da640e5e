/* trial.c - One measurement, from an empty cache to the audit of its file. */
#include "run/trial.h"

#include <sys/param.h>

#include "engines/disk.h"
#include "kit/progress.h"
#include "kit/stop.h"
#include "run/clients.h"
#include "run/perf.h"
#include "workloads/fingerprints.h"
#include "workloads/workload.h"

/* Enough for a barrier to wake one more thread. */
enum { WAKING_NS = 100000 };

enum { WARM_UP_DIVISOR = 4, SETTLING_NS = 1000000, SETTLING_CORES = 128 };

struct trial {
	const struct host *host;
	const struct config *config;
	struct data_file *data;
	const char *title;
	void *cache;
	struct clients *clients;
	struct keys preload_keys, keys;
	struct phase_result result; /* Of the latest phase. */
};

static void work(struct trial *trial, const char *activity, struct phase *phase)
{
	if (!stop_requested())
		progress_show("%s: %s", trial->title, activity);
	phase->lead_ns = trial->host->simulated ? 0 : (uint64_t)WAKING_NS * trial->config->threads;
	clients_work(trial->clients, phase, &trial->result);
	trial->data->updates += trial->result.tally.updates;
}

/* Simulated runs are so short that few cores would not fill their caches, and seem slow. */
static uint64_t settling_ns(const struct trial *trial)
{
	uint64_t usual = howmany(trial->config->duration_ns, WARM_UP_DIVISOR);
	uint64_t core_ns = MIN(usual, SETTLING_NS) * SETTLING_CORES;

	return trial->host->simulated ? MAX(usual, core_ns / trial->config->threads) : usual;
}

/* Fills the cache and lets it settle. Returns the position reached in the keys. */
static uint64_t warm_up(struct trial *trial)
{
	struct phase fill = { &trial->preload_keys, .requests = trial->preload_keys.count };
	/* A scan goes on from where the fill left off. */
	struct phase settle = { &trial->keys, .position = fill.requests,
				.duration_ns = settling_ns(trial),
				.requests = howmany(trial->config->requests, WARM_UP_DIVISOR),
				.rate = trial->config->rate };

	work(trial, "filling the pool", &fill);
	work(trial, "warming up", &settle);
	return settle.position;
}

static void summarize_latency(const struct phase_result *result, uint64_t *latency_ns)
{
	latency_ns[P50] = latencies_quantile(&result->latencies, 0.5);
	latency_ns[P99] = latencies_quantile(&result->latencies, 0.99);
	latency_ns[P999] = latencies_quantile(&result->latencies, 0.999);
	latency_ns[LONGEST] = result->latencies.max_ns;
	latency_ns[SERVICE_P50] = latencies_quantile(&result->service_times, 0.5);
	latency_ns[SERVICE_P99] = latencies_quantile(&result->service_times, 0.99);
}

static void summarize(const struct phase_result *result, unsigned threads, struct measurement *out)
{
	double requests = (double)result->tally.requests;

	out->tally = result->tally;
	out->elapsed_ns = result->elapsed_ns;
	out->ops_per_sec = requests * 1e9 / (double)MAX(result->elapsed_ns, 1);
	out->cpu_ns = result->client_cpu_ns + result->background_cpu_ns;
	out->background_cpu_ns = result->background_cpu_ns;
	out->backlog = result->backlog;
	/* Jain's index. */
	out->fairness = requests * requests / (threads * result->squared_requests);
	out->least_share = (double)result->least_requests / requests;
	out->most_share = (double)result->most_requests / requests;
	summarize_latency(result, out->latency_ns);
}

static void measure(struct trial *trial, uint64_t position, struct measurement *out)
{
	const struct config *config = trial->config;
	struct phase phase = {
		&trial->keys,	  position,	config->duration_ns,
		config->requests, config->rate, .series = config->series_ns ? &out->series : NULL
	};

	/* The disk is slow only now, so that the warm-up reaches a steady state. */
	disk_set_latency(config->disk_latency_ns);
	perf_record(true);
	if (config->engine->begin)
		config->engine->begin(trial->cache);
	if (trial->host->begin_measuring)
		trial->host->begin_measuring();
	work(trial, "measuring", &phase);
	if (trial->host->end_measuring)
		out->host_result = trial->host->end_measuring(config, trial->cache);
	perf_record(false);
	summarize(&trial->result, config->threads, out);
	if (config->engine->end)
		config->engine->end(trial->cache, &out->tally, &out->pool);
	if (phase.series)
		series_end(phase.series,
			   &(struct sample){ out->elapsed_ns, out->tally, out->pool.stats });
	disk_set_latency(0);
}

static void make_keys(struct trial *trial)
{
	trial->preload_keys = workload_preload_keys(trial->config);
	trial->keys = workload_keys(trial->config);
	if (!trial->data->scratch) {
		trial->preload_keys.fingerprints = fingerprints_new(trial->preload_keys.count);
		trial->keys.fingerprints = fingerprints_new(trial->keys.count);
	}
}

/* The engine's library may be the simulator's, which works only inside a trial. */
static void tend_own_files(const struct trial *trial, void (*task)(const struct config *config))
{
	if (trial->host->begin_trial)
		trial->host->begin_trial(trial->config);
	task(trial->config);
	if (trial->host->end_trial)
		trial->host->end_trial();
}

static void check_file(struct trial *trial, uint64_t updates_before)
{
	struct data_file *data = trial->data;

	if (stop_requested())
		return;
	progress_show("%s: checking the file", trial->title);
	if (trial->config->workload->appends)
		data->bytes = data->updates * data->page_size;
	if (!data->scratch) {
		fingerprints_confirm(&trial->preload_keys, data, trial->config->threads);
		fingerprints_confirm(&trial->keys, data, trial->config->threads);
	} else if (data->updates != updates_before) {
		if (trial->config->engine->audit_files)
			tend_own_files(trial, trial->config->engine->audit_files);
		else
			data_audit(data);
	}
}

static void run_on_cache(struct trial *trial, struct measurement *out)
{
	const struct config *config = trial->config;

	trial->cache = config->engine->open(config, trial->data);
	if (!trial->cache)
		return;
	make_keys(trial);
	trial->clients = clients_start(config, trial->cache);
	measure(trial, config->cold || config->workload->appends ? 0 : warm_up(trial), out);
	clients_stop(trial->clients);
	config->engine->close(trial->cache);
}

static void run_on_file(struct trial *trial, struct measurement *out)
{
	uint64_t updates_before = trial->data->updates;

	if (trial->host->begin_trial)
		trial->host->begin_trial(trial->config);
	run_on_cache(trial, out);
	if (trial->host->end_trial)
		trial->host->end_trial();
	check_file(trial, updates_before);
	keys_free(&trial->preload_keys);
	keys_free(&trial->keys);
}

/* A scratch file starts each trial wholly in the kernel's cache, or wholly out of it. */
static bool prepare_file(const struct config *config, struct data_file *data)
{
	if (!data->path) {
		uint64_t pages = config->workload->appends ? 0 : config->data_pages;

		if (!data_create(data, config->page_size, pages, config->data_pages))
			return false;
	}
	if (config->cold || (config->direct && data->scratch))
		return data_make_cold(data);
	return !data->scratch || data_make_warm(data);
}

bool trial_run(const struct host *host, const struct config *config, struct data_file *shared,
	       const char *title, struct measurement *out)
{
	const struct engine *engine = config->engine;
	struct data_file own = { .scratch = true };
	bool shares = !config->workload->appends && !engine->prepare_files;
	struct trial trial = { host, config, shares ? shared : &own, .title = title };

	*out = (struct measurement){ 0 };
	if (engine->prepare_files)
		tend_own_files(&trial, engine->prepare_files);
	if (engine->prepare_files ? !stop_requested() : prepare_file(config, trial.data))
		run_on_file(&trial, out);
	data_close(&own);
	return !stop_requested();
}
