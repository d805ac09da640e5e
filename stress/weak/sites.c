/* sites.c - Making one list, with names that outlast edits, of what every_site.h left. */
#include "weak/sites.h"

#include <err.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kit/memory.h"
#include "weak/threads.h"

extern struct site copies[] __asm__("__start_atomic_sites"), copies_end[] __asm__(
								     "__stop_atomic_sites");

struct site **sites;
uint32_t sites_scenario;

struct site *site_enter(struct site *site)
{
	struct site *outer = running->site;

	running->site = site->first_copy;
	return outer;
}

void site_leave(struct site *const *outer)
{
	running->site = *outer;
}

unsigned order_parts(int order)
{
	switch (order) {
	case __ATOMIC_RELAXED:
	case __ATOMIC_CONSUME:
		return RELAXED;
	case __ATOMIC_ACQUIRE:
		return ACQUIRE;
	case __ATOMIC_RELEASE:
		return RELEASE;
	case __ATOMIC_ACQ_REL:
		return ACQUIRE | RELEASE;
	default:
		return SEQ_CST;
	}
}

unsigned site_parts(const struct site *site)
{
	unsigned unused = strcmp(site->kind, "load") == 0    ? RELEASE
			  : strcmp(site->kind, "store") == 0 ? ACQUIRE
							     : 0;

	return order_parts(site->order) & ~unused;
}

bool site_matches(const struct site *site, const char *patterns)
{
	for (const char *at = patterns; *at; at += strspn(at, ", ")) {
		size_t length = strcspn(at, ",");
		char pattern[256];

		snprintf(pattern, sizeof(pattern), "%.*s", (int)length, at);
		if (fnmatch(pattern, site->name, 0) == 0 || fnmatch(pattern, site->file, 0) == 0)
			return true;
		at += length;
	}
	return false;
}

void sites_must_fit(const char *patterns)
{
	for (const char *at = patterns; *at; at += strspn(at, ", ")) {
		char *pattern = must_format("%.*s", (int)strcspn(at, ","), at);
		struct site **site = sites;

		while (*site && !(site_parts(*site) && site_matches(*site, pattern)))
			site++;
		if (!*site)
			errx(EXIT_FAILURE, "no ordering in the source fits '%s'", pattern);
		at += strlen(pattern);
		free(pattern);
	}
}

static const char *from_the_top(const char *path)
{
	static const char *const folders[] = { "src/", "include/", "stress/" };

	for (const char *at = path + strlen(path); at > path; at--)
		for (size_t i = 0; i < COUNT_OF(folders); i++)
			if (at[-1] == '/' && strncmp(at, folders[i], strlen(folders[i])) == 0)
				return at;
	return path;
}

/* The last member that the object names, without any index. */
static char *name_of(const struct site *site)
{
	const char *word = site->object + strspn(site->object, "&(");
	int depth = 0;

	for (const char *at = word; *at; at++) {
		depth += (*at == '[') - (*at == ']');
		if (!depth && (*at == '>' || *at == '.'))
			word = at + 1;
	}
	return must_format("%s %s%s%.*s", site->function, site->kind, *word ? " " : "",
			   (int)strcspn(word, "[]() "), word);
}

static int compare(const void *first, const void *second)
{
	const struct site *a = *(struct site *const *)first, *b = *(struct site *const *)second;
	int order = strcmp(a->file, b->file);

	order = order ? order : a->line - b->line;
	order = order ? order : strcmp(a->name, b->name);
	return order ? order : a->order - b->order;
}

/* Relaxed ones are not counted, so that they can come and go without renaming the others. */
static void number_namesakes(struct site **site)
{
	unsigned count = 1;

	for (struct site **later = site + 1; *later && site_parts(*site); later++)
		if (site_parts(*later) && strcmp((*later)->name, (*site)->name) == 0)
			(*later)->name = must_format("%s %u", (*site)->name, ++count);
}

void sites_list(void)
{
	size_t count = (size_t)(copies_end - copies), kept = 0;

	sites = must_calloc(count + 1, sizeof(*sites));
	for (size_t i = 0; i < count; i++) {
		sites[i] = &copies[i];
		copies[i].file = from_the_top(copies[i].file);
		copies[i].name = name_of(&copies[i]);
	}
	qsort(sites, count, sizeof(*sites), compare);

	struct site *first = NULL;
	for (size_t i = 0; i < count; i++) {
		struct site *copy = sites[i];

		if (!first || compare(&first, &copy) != 0)
			first = copy;
		copy->first_copy = first;
		if (copy == first && !site_matches(copy, "stress/*"))
			sites[kept++] = copy;
	}
	sites[kept] = NULL;
	for (size_t i = 0; i < kept; i++)
		number_namesakes(&sites[i]);
}
