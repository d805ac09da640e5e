/* names.c - What a column's name suggests, and the layouts that are published without names. */
#include "replay/trace/names.h"

#include <string.h>

#define ID "(id|oid|no|nr|num|number|idx|index)?"
#define FROM "(io|req|request|start|starting|first|min|logical|disk|file)?"
#define OF "(io|req|request|transfer|xfer)?"
#define SECONDS "(in)?([mun]?s|sec|seconds)?"
#define MANY(what)                                                                                 \
	"(n|nr|num|numberof|(size|len|length)(in)?)?" what "s|n" what "|" what "(count|cnt)"

/* Matched against a whole name in small letters and digits. The first match decides. */
static const struct {
	enum kind kind;
	const char *pattern;
} names[] = {
	{ KIND_PAGE, "(rel|start|starting|first)?(page|pg|block|blk)" ID "|pfn|vpn" },
	{ KIND_KEY, "(cache)?key(id|hash)?|anonymizedkey|(obj|object|item)(id|key|name)?|ur[li]" },
	{ KIND_SECTOR, FROM "(lba|lbn|slba|sector)" ID "|sectoroffset|offset(in)?sectors?|"
			    "logicalblockaddress" },
	{ KIND_BYTE, FROM "(byte(offset|address)|(offset|address)(in)?(bytes?|b))" },
	{ KIND_OFFSET, FROM "(offset|off|address|addr|pos|position)" },
	{ KIND_ID, "id" },
	{ KIND_START, "start" },

	{ KIND_PATH, "file(name|path)|path(name)?" },
	{ KIND_FILE, "(rel)?(file|filenode|relation|rel|fork|database|db|tablespace|spc|space|"
		     "table|schema|segment|seg|inode|ino|namespace)(name|node|" ID ")|"
		     "index(name|id)" },
	{ KIND_DISK, "(disk|device|dev|volume|vol|drive|lun|asu|major|minor)(name|" ID ")|nsid" },
	{ KIND_HOST, "(host|server|machine|vm)(name|" ID ")" },

	{ KIND_PROCESS, "pid|process(name)?(id|pid)?" },

	{ KIND_OP, "(op|operation)(code|type|name)?|(io|req|request|access)(type|op)|rw(flag)?|"
		   "read(or)?write" },
	{ KIND_OP_LETTERS, "rwbs" },
	{ KIND_IS_WRITE, "(is)?(write|dirty|modified)" },
	{ KIND_IS_READ, "(is)?read" },
	{ KIND_TYPE, "type|access|action|event|mode|cmd|command|direction" },

	{ KIND_SIZE, OF "(size|sz|length|len)" },
	{ KIND_BYTES, OF "(" MANY("byte") "|(size|len|length)b)" },
	{ KIND_KILOBYTES, OF "(size|len|length)?(in)?(kb|kib|kbytes)" },
	{ KIND_MEGABYTES, OF "(size|len|length)?(in)?(mb|mib|mbytes)" },
	{ KIND_SECTORS, OF "(" MANY("sector") "|(n|nr)sect(or)?)" },
	{ KIND_BLOCKS, MANY("(block|blk)") },
	{ KIND_PAGES, MANY("page") },
	{ KIND_COUNT, "count|cnt" },
	{ KIND_REPEATS, "(op|repeat)count|repeats?|repetitions" },
	{ KIND_TALLY, "freq|frequency|weight|times|hits|accesses|requests" },
	{ KIND_END, "(max|end|last)(offset|lba|sector|block|page|addr|address)?" },

	{ KIND_SERIAL, "|n|no|index|row" ID "|line|unnamed0|req|request" },
	{ KIND_TIME, ".*(time|timestamp)" SECONDS "|t|ts|date|ticks?|clock|cycles?" },
	{ KIND_ASIDE, "(.*(latency|duration|elapsed)|lat)" SECONDS "|"
		      "response|ttl|lsn|notes?|comments?|remarks?|description|"
		      "(seq|sequence|request|req|thread|client|cpu|core|worker|txn|buffer)" ID "|"
		      "[tx]id|comm|irp.*|(cache)?hits?|miss|md5|"
		      "(key|value|val|obj|object)size|nextaccess.*|usagecount|pinningbackends|"
		      "iopri|priority|(qd|queuedepth)[ic]?" },
};

/* Where the name of an offset or a size gives no unit, units.c checks the values. */
static const struct layout layouts[] = {
	{ "MSR Cambridge", "timestamp,host,disk,op,byte offset,bytes,response time",
	  "\\d+,[a-z][^,]*,\\d+,(read|write),\\d+,\\d+,\\d+" },
	{ "Alibaba", "device,op,offset,length,timestamp", "\\d+,[rw],\\d+,\\d+,\\d{16}" },
	/* Only its dates, in autumn 2018, tell it from any five numbers. */
	{ "Tencent", "timestamp,offset,size,io type,volume id", "153\\d{7},\\d+,\\d+,[01],\\d+" },
	{ "SPC", "asu,lba,bytes,op,timestamp", "\\d+,\\d+,\\d+,[rw],\\d+\\.\\d+" },
	{ "FIU", "timestamp,pid,process,lba,sectors,op,major,minor,md5",
	  "\\d+,\\d+,[^,]+,\\d+,\\d+,[rw],\\d+,\\d+,[0-9a-f]{32,}" },
	{ "Twitter", "timestamp,key,key size,value size,client,op,ttl",
	  "\\d+,[^,]+,\\d+,\\d+,\\d+,(gets?|set|add|replace|cas|append|prepend|delete|incr|decr),"
	  "\\d+" },
};

/* Compiles @pattern once, into @regex. Traces are read by one thread. */
static bool matches(GRegex **regex, const char *pattern, const char *text)
{
	if (!*regex) {
		g_autofree char *whole = g_strdup_printf("^(%s)$", pattern);

		*regex = g_regex_new(whole, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
	}
	return g_regex_match(*regex, text, 0, NULL);
}

static char *squash(const char *name)
{
	char *squashed = g_ascii_strdown(name, -1), *to = squashed;

	for (const char *c = squashed; *c; c++)
		if (!g_ascii_ispunct(*c) && !g_ascii_isspace(*c))
			*to++ = *c;
	*to = '\0';
	return squashed;
}

enum kind name_kind(const char *name)
{
	static GRegex *regexes[G_N_ELEMENTS(names)];
	g_autofree char *squashed = squash(name);

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (matches(&regexes[i], names[i].pattern, squashed))
			return names[i].kind;
	return KIND_UNKNOWN;
}

bool name_hints_size(const char *name)
{
	static GRegex *regex;
	g_autofree char *squashed = squash(name);

	/* "filename" has a "len" in it. */
	return matches(&regex, ".*(size|length|bytes).*|len.*|.*(len|sz)", squashed);
}

bool name_same(const char *a, const char *b)
{
	g_autofree char *first = squash(a), *second = squash(b);

	return strcmp(first, second) == 0;
}

const struct layout *layout_of(const struct row *row)
{
	static GRegex *regexes[G_N_ELEMENTS(layouts)];
	g_autoptr(GString) text = g_string_new(NULL);

	for (size_t i = 0; i < row->filled; i++)
		g_string_append_printf(text, "%s%s", i ? "," : "", row->at[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
		if (matches(&regexes[i], layouts[i].pattern, text->str))
			return &layouts[i];
	return NULL;
}

const char *foreign_form(const char *text)
{
	static const struct {
		const char *name, *pattern;
	} forms[] = {
		{ "JSON", "[\\s[]*\\{\\s*(\".*)?" },
		{ "the text of ftrace or perf", ".*\\d: +(block:)?block_\\w+: .*" },
		{ "a fio iolog", "fio version \\d+ iolog\\s*" },
	};
	static GRegex *regexes[G_N_ELEMENTS(forms)];

	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
		if (matches(&regexes[i], forms[i].pattern, text))
			return forms[i].name;
	return NULL;
}
