/* sample.c - What a column's first values suggest. */
#include "replay/trace/sample.h"

#include <math.h>
#include <string.h>

#include "replay/trace/values.h"

static const char *value_at(const GArray *sample, size_t index, size_t column)
{
	const struct row *row = &g_array_index(sample, struct row, index);

	return column < row->count ? row->at[column] : "";
}

struct facts sample_facts(const GArray *sample, size_t column)
{
	struct facts facts = { .least = UINT64_MAX };
	uint64_t number = 0;
	long double last = NAN;

	for (size_t i = 0; i < sample->len; i++) {
		const char *text = value_at(sample, i, column);
		long double value;

		facts.filled += *text != '\0';
		facts.names += value_is_name(text);
		facts.ops += value_is_name(text) && value_op(text) != OP_UNKNOWN;
		facts.padded += value_is_padded(text);
		facts.with_units += value_bytes(text, 1, &number);
		if (!value_number(text, &number)) {
			facts.numbers++;
			facts.odd += number % 2;
			facts.aligned += number % TRACE_SECTOR_BYTES == 0;
			facts.least = MIN(facts.least, number);
			facts.most = MAX(facts.most, number);
			value = number;
		} else if (!value_is_name(text) && strpbrk(text, ".,")) {
			g_autofree char *with_point = g_strdelimit(g_strdup(text), ",", '.');

			facts.fractions++;
			value = g_ascii_strtod(with_point, NULL);
		} else {
			continue;
		}
		facts.rises += value > last;
		facts.falls += value < last;
		last = value;
	}
	return facts;
}

size_t sample_sequels(const GArray *sample, size_t offset_column, size_t size_column, uint64_t unit)
{
	uint64_t offset, size, next;
	size_t count = 0;

	for (size_t i = 1; i < sample->len; i++)
		count += !value_number(value_at(sample, i - 1, offset_column), &offset) &&
			 !value_number(value_at(sample, i - 1, size_column), &size) &&
			 !value_number(value_at(sample, i, offset_column), &next) && size >= unit &&
			 next == offset + size / unit;
	return count;
}

char sample_event(const GArray *sample, size_t column)
{
	bool seen[256] = { false };

	for (size_t i = 0; i < sample->len; i++) {
		const char *text = value_at(sample, i, column);

		if (!value_is_among(text, "Q,G,I,D,C,M,F,P,U,UT,T,X,A,S,B"))
			return 0;
		seen[(unsigned char)*text] = true;
	}
	for (const char *step = "QDC"; *step; step++)
		if (seen[(unsigned char)*step])
			return *step;
	return 0;
}
