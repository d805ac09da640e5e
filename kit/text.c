/* text.c - Bytes as text. GLib allocates with malloc(), so free() will do. */
#include "kit/text.h"

#include <glib.h>
#include <stdlib.h>

char *text_valid(const char *bytes)
{
	return g_utf8_make_valid(bytes, -1);
}

char *text_printable(const char *bytes)
{
	char *valid = text_valid(bytes);
	GString *printable = g_string_new(NULL);

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		g_string_append_unichar(printable, g_unichar_isprint(c) ? c : '?');
	}
	free(valid);
	return g_string_free(printable, FALSE);
}
