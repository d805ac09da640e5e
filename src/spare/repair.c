/* repair.c - One pass to judge the spare, and one to use it. */
#include "spare/repair.h"

#include <string.h>

#include "sys/memory.h"

/* What the data file shows of having been written from these copies. Zeros show nothing. */
enum likeness { UNLIKE, SHARES_A_SECTOR, SHARES_A_PAGE };

struct pass {
	struct lfb_repair *repair;
	struct lfb_spare_survey survey;
	size_t page_size, next;
	char *home, *copy;

	/* The page at hand. */
	uint64_t page_no;
	bool usable; /* @copy is its newest whole copy, and @home is not known to be newer. */
	bool same, past_the_end;
	int unread; /* The error of reading @home. */
};

/* Reads the next page that has copies. Those past the file's end went with a lost extension. */
static int step(struct pass *pass)
{
	const struct lfb_listed_copy *copies = pass->survey.copies;
	bool settled = false;

	pass->page_no = copies[pass->next].page_no;
	pass->usable = pass->same = false;
	pass->past_the_end = pass->page_no >= lfb_stored_pages(&pass->repair->data);
	if (pass->past_the_end) {
		pass->unread = 0;
		pass->next = pass->survey.count;
		return 0;
	}
	pass->unread = lfb_stored_read(&pass->repair->data, pass->page_no, pass->home);
	uint64_t home_checksum = lfb_spare_checksum(pass->home, pass->page_size);
	int error = 0;

	for (; pass->next < pass->survey.count && copies[pass->next].page_no == pass->page_no;
	     pass->next++) {
		const struct lfb_listed_copy *copy = &copies[pass->next];

		if (settled)
			continue;
		error = lfb_stored_read(&pass->repair->spare, sequence_place(copy->sequence),
					pass->copy);
		pass->usable =
			!error && lfb_spare_checksum(pass->copy, pass->page_size) == copy->checksum;
		settled =
			error || pass->usable || (!pass->unread && home_checksum == copy->checksum);
	}
	pass->same = pass->usable && !pass->unread &&
		     memcmp(pass->home, pass->copy, pass->page_size) == 0;
	/* A sector that lost power in its write may be unreadable until it is written again. */
	return error || pass->unread == -EIO ? error : pass->unread;
}

static enum likeness likeness_of(const struct pass *pass)
{
	for (size_t at = 0; at < pass->page_size; at += SECTOR_BYTES)
		if (memcmp(pass->home + at, pass->copy + at, SECTOR_BYTES) == 0 &&
		    !lfb_all_zeros(pass->home + at, SECTOR_BYTES))
			return pass->same ? SHARES_A_PAGE : SHARES_A_SECTOR;
	return UNLIKE;
}

/* A crash may tear one write of a page and lose the next. Uses up @copy. */
static int compare_all_copies(struct pass *pass, size_t first, enum likeness *likeness)
{
	for (size_t i = first; i < pass->next && *likeness == UNLIKE; i++) {
		const struct lfb_listed_copy *copy = &pass->survey.copies[i];
		int error = lfb_stored_read(&pass->repair->spare, sequence_place(copy->sequence),
					    pass->copy);

		if (error)
			return error;
		if (lfb_spare_checksum(pass->copy, pass->page_size) == copy->checksum)
			*likeness = likeness_of(pass);
	}
	return 0;
}

static bool needs_mending(const struct pass *pass)
{
	const lfb_pool_options *options = pass->repair->data.options;

	return pass->usable && !pass->same &&
	       (pass->unread || !options->verify_page ||
		options->verify_page(options->hook_arg, pass->repair->file, pass->page_no,
				     pass->home));
}

/* X5. Returns 1 to use the spare, 0 to ignore it, or an error. */
static int judge(struct pass *pass)
{
	struct lfb_repair *repair = pass->repair;
	struct lfb_spare_mark own = lfb_spare_mark_of(repair->spare_path, repair->data.id.inode, 0);
	/* A copy of both files has a new number, and a rename of both a new name. */
	int matches = (pass->survey.mark.inode == own.inode) +
		      (pass->survey.mark.name_hash == own.name_hash);
	bool verifies = repair->data.options->verify_page, any_to_mend = false;
	enum likeness likeness = UNLIKE;

	if (matches == 2 && !pass->survey.cut)
		return 1;
	for (pass->next = 0; pass->next < pass->survey.count;) {
		size_t first = pass->next;
		int error = step(pass);

		if (error || pass->unread)
			return error ? error : pass->unread;
		any_to_mend |= needs_mending(pass);
		if (pass->usable && likeness_of(pass) > likeness)
			likeness = likeness_of(pass);
		if (pass->usable && (error = compare_all_copies(pass, first, &likeness)))
			return error;
	}
	bool belongs = matches == 2 || likeness == SHARES_A_PAGE ||
		       (matches && (likeness == SHARES_A_SECTOR || (verifies && any_to_mend)));

	if (!belongs && (!any_to_mend || likeness == UNLIKE))
		return 0;
	/* A cut may have taken a page's newest copy, and left an older one. */
	if (belongs && (!pass->survey.cut || !any_to_mend || verifies))
		return 1;
	repair->problem =
		belongs ? "it has been cut short" : "it was written for a file of another name";
	return -EUCLEAN;
}

static int mend_all(struct pass *pass)
{
	struct lfb_repair *repair = pass->repair;
	int error = 0;

	for (pass->next = 0; pass->next < pass->survey.count && !error;) {
		error = step(pass);
		if (error || pass->past_the_end)
			break;
		if (needs_mending(pass))
			error = repair->mend(repair, pass->page_no, pass->copy, false);
		else if (!pass->unread)
			error = repair->mend(repair, pass->page_no, pass->home, true);
	}
	return error;
}

int lfb_repair_run(struct lfb_repair *repair)
{
	size_t page_size = repair->data.options->page_size;
	char *pages = lfb_undumped(lfb_map(2 * page_size), 2 * page_size);

	if (!pages)
		return -ENOMEM;
	struct pass pass = { repair, .page_size = page_size, .home = pages,
			     .copy = pages + page_size };
	/* A new or empty file has no use for the copies of the one before it. */
	int result = repair->data.size_bytes
			     ? lfb_spare_survey(&repair->spare, pages, &pass.survey)
			     : lfb_spare_glance(&repair->spare, pages, &pass.survey);

	repair->kind = pass.survey.kind;
	repair->problem = pass.survey.problem;
	if (!result && repair->kind == SPARE_UNREADABLE && repair->data.size_bytes)
		result = -EUCLEAN;
	if (!result && pass.survey.count)
		result = judge(&pass);
	if (result > 0)
		result = mend_all(&pass);
	lfb_free(pass.survey.copies);
	lfb_unmap(pages, 2 * page_size);
	return result;
}
