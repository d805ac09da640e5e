/* test_trace.c - The readers, case by case: what they take, and what they refuse and why. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "reading.h"
#include "support/require.h"

#define BOM "\xef\xbb\xbf"

struct sample {
	enum trace_format format;
	const char *text;
	const char *expected; /* The listing, or a part of the message. */
	struct trace_choices choices;
};

#define TXT(text, ...)                                                                             \
	{                                                                                          \
		TRACE_TXT, text, .expected = __VA_ARGS__                                           \
	}
#define LIS(text, ...)                                                                             \
	{                                                                                          \
		TRACE_LIS, text, .expected = __VA_ARGS__                                           \
	}
#define CSV(text, ...)                                                                             \
	{                                                                                          \
		TRACE_CSV, text, .expected = __VA_ARGS__                                           \
	}

#define COLUMNS(...) .choices.columns = { __VA_ARGS__ }

static const struct sample sound[] = {
	TXT("1\n2\n1\n", "1 2 1"),
	TXT(BOM "1\r\n\r\n 2\t\r\n\"3\"", "1 2 3"),
	TXT("1\r2\r", "1 2"),
	TXT("*\n1\n*\n2\n", "1 2"),
	TXT("Trace of 3 May\n-----\n# note\nblock\n7\n// more\n8\n", "7 8"),
	TXT("18446744073709551615\n0xff\n+010\n4.0\n", "18446744073709551615 255 10 4"),
	TXT("5,\n6,\n", "5 6"),
	LIS("10 3 0 0\n4 1 0 1\n", "10 11 12 4"),
	LIS("  10\t 2  0 0\n3 0 0 1\n", "10 11"),
	LIS("10;2;0;0\n", "10 11"),
	LIS("count start ignored number\n2 10 0 0\n", "10 11"),
	LIS("18446744073709551614 2 0 0\n", "18446744073709551614 18446744073709551615"),
	CSV("file,block,op\n1,7,r\n2,7,w\n", "1:7 2:7w"),
	CSV("version,time,op,size,lbn\n1,5,2a,512,9\n1,5,28,512,8\n", "1w 1"),
	CSV(BOM "\"OP\"; \"Block No\" ;File\r\n\" Write \";7;1\r\n;;\r\nREAD;8;1", "1:7w 1:8"),
	CSV("file\tnote\tblock\n1\t\t7\n", "1:7"),
	CSV("file,\tblock\n1,\t7\n", "1:7"),
	CSV("sep=;\nMy \"trace, 2024\n2024-05-01\n\n# block, by hand\nfile;block\n1;7\n", "1:7"),
	CSV("Block\nfile,block\n1,7\n", "1:7"),
	CSV("# time,obj_id,size\n1,7,512\n", "7"),
	CSV("file,block\n# block,file\n1,7\n", "1:7"),
	CSV("id,page,dirty\n1,7,TRUE\n2,8,0\n", "7w 8"),
	CSV("block,note\n7,\"two\n# lines, \"\"quoted\"\"\"\n8,\n", "7 8"),
	CSV(",block,,\n0,7,,\n1,8\n", "7 8"),
	CSV("a,b,kind\n1,7,w\n", "1:7w", COLUMNS("B", "a", "kind")),
	CSV("page,block,op\n1,7,trim\n", "7", COLUMNS("block", NULL, "none")),
	CSV("My trace\nhost,1,Write,7\nhost,1,Read,8\n", "1:7w 1:8", COLUMNS("4", "2", "3")),
	CSV("a,b,op\n1,7,w\n", "7w", COLUMNS("2")),
	TXT("file,block,op\n1,7,r\n", "1:7"),
	TXT("Block trace of May\nPage number\n7\n", "7"),
	TXT("# block, by hand\n7\n#note\n8\n", "7 8"),
	TXT("time page\n1  7\n", "7"),
	TXT("+------+\n| page |\n+------+\n|    7 |\n+------+\n1 row in set (0.00 sec)\n", "7"),
	TXT("/a\n/b\n/a\n", "1 2 1", .choices.text_keys = true),
	TXT("//a\n# note\n#b\n//a\n", "1 2 1", .choices.text_keys = true),
	CSV("op,page\nr,7\n#a note, with a comma\n", "7"),
	CSV("pid,file,page\n1,1,7\n2,1,7\n", "1:7 1:7"),
	CSV("7\n8\n", "7 8"),
	CSV("```csv\nfile,page\n1,7\n```\n", "1:7"),

	/* A request touches every page that it overlaps. */
	CSV("Timestamp,Type,Offset,Size\n1,Read,3584,1024\n2,Write,8192,4096\n", "0 1 2w"),
	CSV("Timestamp,Type,Offset,Size\n1,Read,4095,2\n2,Read,0,8192\n", "0 1 0 1"),
	CSV("lba,blocks\n7,2\n16,8\n24,0\n", "0 1 2"),
	CSV("sector,length\n8,16\n", "1 2"),
	CSV("Offset (bytes),Size (KB)\n4096,8\n", "1 2"),
	CSV("page,npages\n7,2\n", "7 8"),
	CSV("block,size\n7,8192\n9,8192\n", "7 9"),
	CSV("offset,size\n8192,16384\n", "1 2", .choices.page_bytes = 8192),
	CSV("offset,size\n8,16\n", "1 2", .choices.offset_unit = 512),
	CSV("block,size\n1,8192\n", "2 3", .choices.offset_unit = 8192),
	CSV("lbn,size\n9,65536\n", "9", .choices.ignore_sizes = true),
	CSV("lbn,size\n9,65536\n", "1", .choices = { .ignore_sizes = true, .page_bytes = 4096 }),
	LIS("10 2 0 0\n", "10 11", .choices.ignore_sizes = true),
	CSV("lba,size,op\n0,512,flush\n8,512,w\n", "1w"),

	/* What names a page. */
	CSV("relfilenode,reltablespace,reldatabase,relforknumber,relblocknumber\n"
	    "9,1,5,0,0\n9,1,5,1,0\n9,1,6,0,0\n9,1,6,1,0\n,,,,\n",
	    "2:0 3:0 5:0 6:0"),
	CSV("TimeStamp,IOType,ByteOffset,IOSize,DiskNum\n1,Read,4096,512,1\n2,Read,4096,512,2\n",
	    "1:1 2:1"),
	CSV("file,page\n#innodb_temp/t.ibt,7\n# a note\n//nas/x.db,7\n#note\n", "1:7 2:7"),
	CSV("file,page\n1,7\n#1,8\n", "1:7"),
	CSV("id,time,pgno\n1,5,7\n2,6,7\n", "7 7"),
	CSV("time,id\n1,7\n2,7\n", "7 7"),
	CSV(",page\n0,7\n1,7\n", "7 7"),
	CSV("time,key\n1,/a\n2,12\ntime,key\n3,/a\n", "1 2 1"),
	CSV("page,colour\n7,red\n8,blue\n7,red\n", "7 8 7"),
	CSV("page,pool\n7,1\n7,2\n", "1:7 2:7", COLUMNS(NULL, "pool")),
	CSV("page,pool\n7,1\n7,2\n", "7 7", COLUMNS(NULL, "none")),

	/* Repeats and ops. */
	CSV("key,op,size,op_count,key_size\n7,GET,0,3,9\n8,SET,50,1,9\n9,GET,5,4,9\n",
	    "7 7 7 8w 9 9 9 9"),
	CSV("page,op\n7,0\n8,1\n", "7 8w"),
	CSV("page,op\n7,0\n8,1\n", "7w 8", .choices.write_ops = "0"),
	CSV("page,is_read\n7,0\n8,1\n", "7w 8"),
	CSV("page,what\n7,read\n8,write\n", "7 8w"),
	CSV("comm,T,sector\nrm,R,7\npg,W,8\n", "7 8w"),
	CSV("Request,Sector\nRead,7\nWrite,8\n", "7 8w"),
	CSV("page,kind\n7,Read\n8,Write\n9,Other\n", "7 8w 9", .choices.write_ops = "write"),
	CSV("page,is_modified\n7,0\n7,1\n", "7 7w"),

	/* Sizes under other names, and in other units. */
	CSV("block,nblk\n0,2\n8,2\n", "0 1 8 9"),
	CSV("lba,size_mb\n0,0.0078125\n", "0 1"),
	CSV("offset,bs\n0,8k\n16384,512\n32768,4 KiB\n", "0 1 4 8", COLUMNS([ROLE_SIZE] = "bs")),
	CSV("offset,obj_size\n4096,8192\n", "1 2", COLUMNS([ROLE_SIZE] = "obj_size")),
	CSV("time,obj_id,obj_size\n1,7,65536\n", "7"),
	CSV("page,page_size\n7,8192\n", "7"),
	CSV("req,lba\n0,7\n1,7\n", "7 7"),
	CSV("block,size\n0,32768\n", "0 1 2 3 4 5 6 7", .choices.offset_unit = UNIT_PAGES),

	/* Names that look like something else. */
	CSV("url\n*\n-\n--\n/a\n*\n\n(5 rows)\n", "1 2 3 4 1"),
	CSV("key\na\nkey\n", "1 2", .choices.text_keys = true),
	CSV("key\n7\nkey\n8\n", "7 8"),
	CSV("key\n7\n07\n007\n7\n", "1 2 3 1"),
	CSV("file,lba\n5,7\n6,7\n", "1:7 2:7", .choices.text_keys = true),
	CSV("lba,sectors\n48d8,8\n48e0,8\n", "1 2",
	    .choices = { .text_keys = true, .ignore_sizes = true }),
	CSV("{\"by\": \"me\"}\nfile,page\n1,7\n", "1:7"),
};

static const struct sample unsound[] = {
	TXT("", "T: the trace has no requests"),
	TXT("# nothing\n", "no requests"),
	TXT("1\n2x\n", "T: line 2: the page \"2x\" is not a whole number"),
	TXT("1x\n2\n", "line 1: the page \"1x\""),
	TXT("x1\n2\n", "line 1: the page \"x1\""),
	TXT("1\nend\n", "line 2: the page \"end\""),
	TXT("1\r\n\r\n-2\r\n", "line 3: the page \"-2\" is negative"),
	TXT("18446744073709551616\n", "line 1: the page \"18446744073709551616\" does not fit"),
	TXT("1.5\n", "line 1"),
	TXT("1.000\n", "line 1"),
	TXT("1.2E+15\n", "line 1"),
	TXT("9007199254740992.0\n", "line 1"),
	TXT("1,234\n", "line 1: no header names a page column"),
	TXT("1\n#N/A\n", "line 2"),
	TXT("1\n#DIV/0!\n", "line 2"),
	TXT("1\n1,234\n", "line 2: too many fields"),
	TXT("1\n\x1b[2J\n", "line 2: byte 0x1b is not text"),
	LIS("1 1 0 0\n20 1", "line 2: too few fields"),
	LIS("1 1048577 0 0\n", "line 1: a run of 1048577 pages is past the limit of 1048576"),
	LIS("18446744073709551615 2 0 0\n", "line 1: the run's last page does not fit"),
	LIS("1 1 0 x\n", "line 1"),
	CSV("file,block,op\n", "no requests"),
	CSV("1,7,r\n1,8,r\n", "line 1: no header names a page column"),
	CSV("1,7,r\nfile,block,op\n1,8,r\n", "line 1"),
	CSV("page,block\n1,2\n", "line 1: the page is ambiguous: column 1 (\"page\") or 2"),
	CSV("file,block,file\n1,2,3\n", "line 1: the file is ambiguous"),
	CSV("file,block,op\n1,7,r\n1,8", "line 3: too few fields"),
	CSV("file,block,op\n1,7,r\n1,8,", "line 3: the op \"\""),
	CSV("file,block,op\n1,7,r1,8,r\n", "line 2: too many fields"),
	CSV("file,block,op\nx,y,r\n1,7,r\n", "line 2: the page \"y\""),
	CSV("file,block,op\ngarbage\n1,7,r\n", "line 2"),
	CSV("file,block,op\n1,,r\n", "line 2: the page \"\" is empty"),
	CSV("file,block,op\n1,7,r\n,7,r\n", "line 3: the file \"\" is empty"),
	CSV("file,block\n5.9E+01,7\n", "line 2: the file \"5.9E+01\""),
	CSV("file,block,op\n1,7,1\n1,7,2\n", "--write-ops"),
	CSV("block,note\n7,\"open\n8,x\n", "line 2: a quote is not closed"),
	CSV("block,note\n7,\"a\"b\n", "line 2: a quote is out of place"),
	CSV("file,block\n1,7\n", "there is no column \"kind\"", COLUMNS(NULL, NULL, "kind")),
	CSV("file,block\n1,7\n", "no header names the column \"lba\"", COLUMNS("lba")),
	CSV("1,7\n", "there is no column \"3\"", COLUMNS("3")),
	CSV("file,block\n1,7\n", "cannot be both", COLUMNS("file", "file")),

	/* What is ambiguous names the flag that decides. */
	CSV("offset,size\n8,16\n", "--offset-unit"),
	CSV("offset,size\n9,4096\n", "--offset-unit"),
	CSV("offset,size\n512,262144\n1024,262144\n", "--offset-unit"),
	CSV("time,offset\n1,7\n", "--offset-unit"),
	CSV("block,size\n7,512\n8,4096\n", "--offset-unit"),
	CSV("byte_offset,blocks\n4096,8\n", "--size-unit"),
	CSV("byte_offset,size\n4096,8\n", "--size-unit"),
	CSV("lba,extent\n8,16\n", "--size-column"),
	CSV("lba,n\n0,8\n", "--size-column"),
	CSV("offset,end_offset\n0,8192\n", "--ignore-sizes"),
	CSV("key,freq\na,3\n", "--count-column"),
	CSV("page,count\n7,2\n", "--count-column"),
	CSV("id,time\n1,5\n2,6\n", "--page-column"),
	CSV("id,time,folio\n1,5,7\n1,6,7\n", "--page-column"),
	CSV("key,offset\n1,4096\n", "--page-column"),
	CSV("a.png,write\nb.png,read\n", "--page-column", COLUMNS("1")),
	CSV("page,pool\n7,1\n7,2\n",
	    "line 3: one page comes with different values in unused column 2"),
	CSV("pid,page\n1,7\n2,7\n", "--file-column"),
	CSV("lba,blocks,pool\n0,16,1\n8,8,2\n", "--file-column"),
	CSV("id,page\n2,7\n1,7\n", "--file-column"),
	CSV("page\n1\nx\n2\n", "--text-keys"),
	CSV("key\na\nkey\n", "--text-keys"),
	CSV("offset,obj_size\n0,100\n", "--size-column"),
	CSV("lba,req\n0,8192\n8,4096\n", "--size-column"),
	CSV("lba,buffer\n0,8192\n8,4096\n", "--size-column"),
	CSV("offset,bs\n0,64k\n", "--size-column"),
	CSV("lba,amount\n0,0.5\n", "--size-column"),
	CSV("block,run_len\n0,8\n", "--size-column"),
	CSV("lba,size_mb\n0,0.004\n", "--ignore-sizes"),
	CSV("lba,sectors\n0,7.5\n", "the size \"7.5\""),
	CSV("block,size\n0,65536\n16,65536\n", "--offset-unit"),
	CSV("page,kind\n7,Read\n8,Write\n9,Other\n", "--write-ops"),
	CSV("comm,T,sector\nrm,W,7\n", "--op-column"),
	CSV("block,run\n7,1\n7,2\n", "--op-column and a size to --size-column"),
	CSV("time,shard,page\n1,16384.1,7\n2,16384.2,7\n", "--file-column"),
	CSV("ts,page\n2,7\n1,7\n", "--file-column"),
	CSV("lba,sectors\n000048d8,8\n", "hexadecimal is not read without 0x"),
	TXT("{\"file\": 1, \"page\": 7}\n", "JSON, which is not read"),
	CSV("{\"file\": 1, \"page\": 7}\n", "JSON, which is not read", COLUMNS("2")),
	TXT("fio version 2 iolog\n/dev/sda add\n/dev/sda read 0 512\n", "iolog, which is not read"),
	TXT("pg-1 [000] .... 1.5: block_rq_issue: 8,0 W 512 () 8 + 1 [pg]\n", "ftrace"),
	CSV("key\n/a\n/b\n/c\n1.2E+15\n", "a spreadsheet has lost"),
	CSV("key,op_count\n7,1048577\n", "past the limit"),
	CSV("offset,size\n0,1099511627776\n", "past the limit"),
	CSV("lba,blocks\n18446744073709551615,1\n", "does not fit"),
	TXT("8,0 3 1 0.000000000 697 D W 8 + 8 [a]\n", "no Q event"),
	TXT("8,0 3 1 0.000000000 697 Q W 8 + 1", "a Q event must end like"),
	TXT("\xff\xfe\x31", "UTF-16 text is cut off"),
};

static struct reading read_sample(const struct sample *sample)
{
	return read_bytes(sample->text, strlen(sample->text), sample->format, &sample->choices);
}

static void assert_refused(struct reading reading, const char *reason)
{
	if (reading.ok || !strstr(reading.trace.error, reason))
		fail_msg("expected '%s', got '%s'", reason,
			 reading.ok ? reading.listing : reading.trace.error);
}

static void sound_traces_give_their_requests(void **state)
{
	(void)state;
	for (size_t i = 0; i < COUNT_OF(sound); i++) {
		struct reading reading = read_sample(&sound[i]);

		assert_string_equal(reading.trace.error, "");
		assert_string_equal(reading.listing, sound[i].expected);
	}
}

static void unsound_traces_give_the_line_and_the_cause(void **state)
{
	(void)state;
	for (size_t i = 0; i < COUNT_OF(unsound); i++)
		assert_refused(read_sample(&unsound[i]), unsound[i].expected);
}

static void files_may_have_names(void **state)
{
	const struct sample aa = CSV("rel,page\na,1\na,1\n", ""),
			    ab = CSV("rel,page\na,1\nb,1\n", "");
	struct reading same = read_sample(&aa), different = read_sample(&ab);

	(void)state;
	assert_true(same.ok && different.ok);
	assert_true(same.digest != different.digest);
}

/* Reads @head, then @times of @filler, then @tail. */
static struct reading read_padded(enum trace_format format, const char *head, const char *filler,
				  size_t times, const char *tail)
{
	char *text = malloc(strlen(head) + times * strlen(filler) + strlen(tail) + 1), *end;
	struct reading reading;

	REQUIRE(text);
	for (end = stpcpy(text, head); times; times--)
		end = stpcpy(end, filler);
	end = stpcpy(end, tail);
	reading = read_bytes(text, (size_t)(end - text), format, NULL);
	free(text);
	return reading;
}

static void limits_are_exact(void **state)
{
	(void)state;
	assert_true(read_padded(TRACE_TXT, "1\n", " ", TRACE_MAX_LINE - 1, "2\r\n").ok);
	assert_refused(read_padded(TRACE_TXT, "1\n", " ", TRACE_MAX_LINE, "2\n"),
		       "line 2: longer than the limit of 65536 bytes");
	assert_true(read_padded(TRACE_CSV, "block\n7", ",", TRACE_MAX_COLUMNS - 1, "\n").ok);
	assert_refused(read_padded(TRACE_CSV, "block\n7", ",", TRACE_MAX_COLUMNS, "\n"),
		       "line 2: more than the limit of 1024 columns");
	assert_true(read_padded(TRACE_TXT, "", "title\n", TRACE_MAX_TITLES, "1\n").ok);
	assert_refused(read_padded(TRACE_TXT, "", "title\n", TRACE_MAX_TITLES + 1, "1\n"),
		       "line 1");
	assert_refused(read_padded(TRACE_CSV, "block,note\n7,\"", "x\n", TRACE_MAX_LINE, "\"\n"),
		       "line 2: a quote is not closed");
}

/* With lines of three bytes, one of three shifts parts a CR from its LF at any boundary. */
static void lines_are_counted_across_reads(void **state)
{
	const char *const shifts[] = { "1\r\n", " 1\r\n", "  1\r\n" };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(shifts); i++)
		assert_refused(read_padded(TRACE_TXT, shifts[i], "7\r\n", 100000, "x"),
			       "line 100002:");
}

static void oracle_general_is_read_whole_or_not_at_all(void **state)
{
	const uint64_t fields[] = { htole64(UINT64_MAX), htole64(7), htole64(1) };
	char records[48] = { 0 };

	(void)state;
	memcpy(records + 4, &fields[0], 8);
	memcpy(records + 16, &fields[0], 8);
	memcpy(records + 28, &fields[1], 8);
	memcpy(records + 40, &fields[2], 8);
	records[36] = 1;
	/* The first has size 0. */
	assert_string_equal(read_bytes(records, 48, TRACE_ORACLE_GENERAL, NULL).listing, "7");
	records[12] = 1;
	assert_string_equal(read_bytes(records, 48, TRACE_ORACLE_GENERAL, NULL).listing,
			    "18446744073709551615 7");
	assert_refused(read_bytes(records, 47, TRACE_ORACLE_GENERAL, NULL),
		       "record 2: cut off after 23 of its 24 bytes");
	assert_refused(read_padded(TRACE_ORACLE_GENERAL, "", "123\n", 12, ""), "record 1");
}

static void what_the_first_rows_hide_is_still_refused(void **state)
{
	(void)state;
	assert_refused(read_padded(TRACE_CSV, "page,pool\n", "7,1\n", 5000, "7,2\n"), "line 5002");
	assert_refused(read_padded(TRACE_CSV, "key\n", "7\n", 5000, "07\n"), "--text-keys");
	assert_refused(read_padded(TRACE_CSV, "page,size\n", "7,512\n", 5000, "7,65536\n"),
		       "--offset-unit");
}

static void blocks_that_are_never_odd_are_no_pages(void **state)
{
	(void)state;
	assert_refused(read_padded(TRACE_CSV, "block,bytes\n", "8,8192\n", 20, ""),
		       "--offset-unit");
	assert_true(read_padded(TRACE_CSV, "block,bytes\n", "8,8192\n", 20, "9,8192\n").ok);
}

static void the_name_gives_the_format(void **state)
{
	(void)state;
	assert_int_equal(trace_format_of_path("a.lis/P3.CSV.zst"), TRACE_CSV);
	assert_int_equal(trace_format_of_path("P3.lis"), TRACE_LIS);
	assert_int_equal(trace_format_of_path("x.oracleGeneral.bin.zst"), TRACE_ORACLE_GENERAL);
	assert_int_equal(trace_format_of_path("a.csv/loop.trace"), TRACE_TXT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sound_traces_give_their_requests),
		cmocka_unit_test(unsound_traces_give_the_line_and_the_cause),
		cmocka_unit_test(files_may_have_names),
		cmocka_unit_test(limits_are_exact),
		cmocka_unit_test(lines_are_counted_across_reads),
		cmocka_unit_test(oracle_general_is_read_whole_or_not_at_all),
		cmocka_unit_test(what_the_first_rows_hide_is_still_refused),
		cmocka_unit_test(blocks_that_are_never_odd_are_no_pages),
		cmocka_unit_test(the_name_gives_the_format),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
