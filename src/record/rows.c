/* rows.c - Formatting and writing. */
#include "record/rows.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/descriptor.h"
#include "sys/digits.h"

#define LONGEST_ROW 128

const char *const lfb_op_names[LFB_OP_COUNT] = {
#define X(name, text) text,
	LFB_OPS(X)
#undef X
};

int lfb_rows_open(struct lfb_rows *rows, const char *path, const char *settings)
{
	struct stat status;

	rows->descriptor = lfb_open_file(path, O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY, 0644);
	if (rows->descriptor < 0)
		return rows->descriptor;
	int error = fstat(rows->descriptor, &status) ? -errno : status.st_size ? -EEXIST : 0;

	if (error)
		lfb_close_file(rows->descriptor);
	rows->length = (size_t)snprintf(rows->text, sizeof(rows->text),
					LFB_TRACE_MAGIC "%d %.1000s\n" LFB_TRACE_COLUMNS "\n",
					LFB_TRACE_VERSION, settings);
	return error;
}

/* Relaxed: whoever asks has first waited for the writer, or wants only a count. */
static void write_text(struct lfb_rows *rows)
{
	for (size_t done = 0; done < rows->length && !load_relaxed(&rows->error);) {
		ssize_t moved = write(rows->descriptor, rows->text + done, rows->length - done);

		if (moved > 0)
			done += (size_t)moved;
		else if (!moved || errno != EINTR)
			store_relaxed(&rows->error, moved ? -errno : -EIO);
	}
	if (load_relaxed(&rows->error))
		add_relaxed(&rows->lost, rows->records);
	rows->length = rows->records = 0;
}

/* With printf() the writer would fall behind one busy worker. */
static void format(struct lfb_rows *rows, const struct lfb_record *record)
{
	const uint64_t numbers[] = { record->worker, record->file, record->page, record->value };
	char digits[LFB_DIGITS_ROOM];

	if (rows->length > sizeof(rows->text) - LONGEST_ROW)
		write_text(rows);
	char *end = stpcpy(rows->text + rows->length, lfb_op_names[record->op]);

	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
		*end++ = ',';
		for (const char *digit = lfb_digits(digits, numbers[i]); *digit; digit++)
			*end++ = *digit;
	}
	*end++ = '\n';
	rows->length = (size_t)(end - rows->text);
	rows->records += record->op == LFB_OP_READ ? 2 : record->op != LFB_OP_DROPPED;
}

void lfb_rows_add(struct lfb_rows *rows, const struct lfb_record *record)
{
	struct lfb_record *pin = &rows->last_pin;
	bool ends_it = rows->has_last_pin && record->op == LFB_OP_UNPIN &&
		       record->worker == pin->worker && record->file == pin->file &&
		       record->page == pin->page;

	if (ends_it)
		pin->op = LFB_OP_READ;
	if (rows->has_last_pin)
		format(rows, pin);
	rows->has_last_pin = record->op == LFB_OP_PIN;
	if (rows->has_last_pin)
		*pin = *record;
	else if (!ends_it)
		format(rows, record);
}

void lfb_rows_flush(struct lfb_rows *rows, bool last_pin_too)
{
	if (rows->has_last_pin && last_pin_too) {
		format(rows, &rows->last_pin);
		rows->has_last_pin = false;
	}
	write_text(rows);
}
