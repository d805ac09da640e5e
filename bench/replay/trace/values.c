/* values.c - What one field means. */
#include "replay/trace/values.h"

#include <errno.h>
#include <fnmatch.h>
#include <glib.h>
#include <string.h>

const char *value_number(const char *text, uint64_t *out)
{
	const char *digits = text + (*text == '+');
	char *end;

	if (*text == '-' && g_ascii_isdigit(text[1]))
		return "is negative";
	if (!g_ascii_isdigit(*digits))
		return *text ? "is not a whole number in plain digits" : "is empty";
	errno = 0;
	*out = g_ascii_strtoull(digits, &end, digits[1] == 'x' || digits[1] == 'X' ? 16 : 10);
	if (errno)
		return "does not fit in 64 bits";
	/* Data frames save 7 as 7.0, exactly up to 2^53. But 7.000 may be seven thousand. */
	if (!*end || (*out < UINT64_C(1) << 53 && (*end == '.' || *end == ',') &&
		      (strcmp(end + 1, "0") == 0 || strcmp(end + 1, "00") == 0)))
		return NULL;
	return "is not a whole number in plain digits";
}

bool value_is_padded(const char *text)
{
	return text[0] == '0' && g_ascii_isdigit(text[1]);
}

bool value_bytes(const char *text, uint64_t unit, uint64_t *out)
{
	static const char *const suffixes[] = { "b", "k,kb,kib", "m,mb,mib", "g,gb,gib" };
	char *end;
	double bytes = g_ascii_strtod(text, &end) * (double)unit;
	/* 7.000 may be seven thousand. */
	bool known = unit > 1 && !*end && !g_str_has_suffix(text, ".000");

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes) && unit == 1; i++) {
		if (value_is_among(end + (*end == ' '), suffixes[i])) {
			bytes *= 1 << 10 * i;
			known = true;
		}
	}
	if (!known || !g_ascii_isdigit(*text) || bytes >= 0x1p53)
		return false;
	*out = (uint64_t)bytes;
	return (double)*out == bytes;
}

bool value_is_among(const char *text, const char *list)
{
	size_t size = strlen(text);

	for (const char *end;; list = end + 1) {
		end = strchrnul(list, ',');
		if ((size_t)(end - list) == size && g_ascii_strncasecmp(text, list, size) == 0)
			return true;
		if (!*end)
			return false;
	}
}

enum op value_op(const char *text)
{
	/* The commonest ops need no search. */
	if (*text && !text[1])
		return strchr("rR", *text) ? OP_READ : strchr("wW", *text) ? OP_WRITE : OP_UNKNOWN;
	/* The numbers are SCSI's READ and WRITE of 10, 6, 12 and 16 bytes. Common ones go first. */
	if (value_is_among(text, "read,get,28"))
		return OP_READ;
	if (value_is_among(text, "write,set,2a,0x2a,0a,aa,8a,ws,wm,wsm,wr,diskwrite,pwrite,put,"
				 "pwrite64,"
				 "add,replace,cas,append,prepend,incr,decr,insert,update,delete,"
				 "del,set_lease"))
		return OP_WRITE;
	if (value_is_among(
		    text, "0x28,08,a8,88,rs,ra,rm,rd,diskread,pread,pread64,gets,get_lease,select"))
		return OP_READ;
	return value_is_among(text, "flush,diskflush,sync,fsync,trim,discard") ? OP_NONE
									       : OP_UNKNOWN;
}

enum op value_op_flag(const char *text)
{
	if (value_is_among(text, "0,false,no,f,n,0.0"))
		return OP_READ;
	return value_is_among(text, "1,true,yes,t,y,1.0") ? OP_WRITE : OP_UNKNOWN;
}

enum op value_op_letters(const char *text)
{
	if (!*text || text[strspn(text, "RWDNFASMEB")])
		return OP_UNKNOWN;
	if (strchr(text, 'W'))
		return OP_WRITE;
	return strchr(text, 'R') ? OP_READ : OP_NONE;
}

bool value_is_name(const char *text)
{
	char *end;

	/* strtod() takes "inf" and "nan", which are names to us. */
	if (g_ascii_isalpha(*text))
		return true;
	(void)g_ascii_strtod(text, &end);
	if (*end == ',' && end > text)
		(void)g_ascii_strtod(end + 1, &end);
	return *end != '\0';
}

bool value_is_lost(const char *text)
{
	if (*text == '#')
		return value_is_among(text, "#N/A,#REF!,#VALUE!,#NUM!,#NAME?,#DIV/0!,#NULL!");
	return strchr(text, '+') && fnmatch("[0-9][.,]*E+[0-9][0-9]", text, 0) == 0;
}
