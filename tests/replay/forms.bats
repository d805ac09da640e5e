#!/usr/bin/env bats
# One made-up trace in many tools' forms. Each must give the counts of its page numbers.
# shellcheck disable=SC2016 # the dollars are awk's

bats_require_minimum_version 1.5.0

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	# A request a line: disk, first sector, sectors, whether it writes. More rows than are sampled.
	awk 'BEGIN {
		srand(1)
		for (i = 0; i < 1500; i++)
			print int(rand() * 4), int(rand() ^ 3 * 900), 1 + int(rand() * 24), (rand() < 0.3)
	}' >requests
	# The same a page of 4096 bytes at a time: disk, page, whether it writes.
	awk '{ for (p = int($2 / 8); p * 8 < $2 + $3; p++) print $1, p, $4 }' requests >pages
	write_form pages page,op '$1 * 1000 + $2, $3 ? "w" : "r"' >plain.csv
	counts plain.csv >expected
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

counts() {
	local json
	json=$("$LFB_BENCH" replay "$@" --policy clock,lru --pool-pages 20,100 --output json) || return
	jq -c 'map([.requests, .distinct_pages, .misses, .writes])' <<<"$json"
}

write_form() { # SOURCE HEADER AWK-FIELDS
	[ -z "$2" ] || echo "$2"
	awk -v OFS=, "{ print ($3) }" "$1"
}

# Standard input is saved under NAME, and must count as the page numbers do.
same() { # NAME OPTION...
	cat >"$1"
	counts "$@" | diff expected -
}

refused() { # FILE
	run -1 --separate-stderr "$LFB_BENCH" replay "$1" --pool-pages 16
	[ -z "$output" ]
}

@test "MSR Cambridge, with and without its header" {
	local row='"12816637200" 3061629 + NR, "hm", $1, $4 ? "Write" : "Read", $2 * 512, $3 * 512, NR % 97'
	write_form requests "" "$row" | same msr.csv
	same by-hand.csv --page-column 5 --op-column 4 <msr.csv
	write_form requests Timestamp,Hostname,DiskNumber,Type,Offset,Size,ResponseTime "$row" | same msr.csv
}

@test "Alibaba and Tencent, with and without headers" {
	local row='$1, $4 ? "W" : "R", $2 * 512, $3 * 512, "1577808000" 100000 + NR'
	write_form requests "" "$row" | same alibaba.csv
	write_form requests device_id,opcode,offset,length,timestamp "$row" | same alibaba.csv
	row='1538323199 + int(NR / 100), $2, $3, $4, 1576 + $1'
	write_form requests "" "$row" | same tencent
	write_form requests Timestamp,Offset,Size,IOType,VolumeID "$row" | same tencent.csv
}

@test "SPC, FIU, SYSTOR and CloudPhysics" {
	write_form requests "" '$1, $2, $3 * 512, $4 ? "w" : "r", NR ".026214"' | same financial.spc
	write_form requests "" 'NR, 77, "nfsd", $2, $3, $4 ? "W" : "R", 6, $1, sprintf("%032x", NR)' |
		tr , ' ' | same fiu.blkparse
	write_form requests Timestamp,Response,IOType,LUN,Offset,Size \
		'NR ".5", "", $4 ? "W" : "R", $1, $2 * 512, $3 * 512' | same systor.csv
	write_form requests version,time,op,size,lbn '1, NR, $4 ? "2a" : 28, $3 * 512, $1 * 8000 + $2' |
		same cloud.csv
}

@test "blkparse, as it prints and as a table" {
	{
		awk '{ for (i = 1; i <= 3; i++) printf "  8,%-3d  0 %8d  %d.000001000  697  %s  %s %d + %d [a b]\n",
			$1, NR, NR, substr("QDC", i, 1), $4 ? "WS" : "RA", $2, $3 }' requests
		printf '%s\n' '  8,0  0 9 9.1 697  Q FWS [jbd2]' 'CPU0 (sda):' ' Reads Queued: 0, 0KiB'
	} | same sda.txt
	write_form requests time,dev,action,rwbs,sector,nr_sector \
		'NR, $1, "Q", $4 ? "WS" : "R", $2, $3 "\n" NR, $1, "C", $4 ? "WS" : "R", $2, $3' | same events.csv
}

@test "ETW" {
	write_form requests TimeStamp,IOType,ByteOffset,IOSize,DiskNum \
		'NR, $4 ? "Write" : "Read", $2 * 512, $3 * 512, $1' | same etw.csv
	write_form requests 'DiskRead, TimeStamp, Process Name ( PID), ByteOffset, IOSize, DiskNum, FileName' \
		'$4 ? "DiskWrite" : "DiskRead", NR, "a.exe (" NR % 3 ")", sprintf("0x%x, 0x%x", $2 * 512, $3 * 512), $1, "C:/" $1' |
		same xperf.csv
}

@test "units that flags give" {
	write_form requests vol,pos,len,w '$1, $2, $3, $4' |
		same units.csv --offset-unit sectors --size-unit 512 --op-column w
	write_form requests disk,offset,size,op '$1, $2 * 1024, $3 * 1024, $4' | same big.csv --page-size 8k
	write_form pages disk,lbn,size,op '$1, $2, 65536, $3' | same sized.csv --ignore-sizes
}

@test "Twitter, CacheLib, libCacheSim, and keys that are names" {
	write_form pages "" 'int(NR / 99), "q:" $1 ":" $2, 9, NR % 7, NR % 5, $3 ? "set" : "get", 0' | same cluster001
	uniq -c pages | write_form - key,op,size,op_count,key_size \
		'$2 * 1000 + $3, $4 ? "SET" : "GET", NR % 3, $1, 40' | same kvcache.csv
	write_form pages '# time, object, size, next_access_vtime, op' 'NR, $1 * 1000 + $2, 100 + $2, -1, $3' |
		same sim.csv
	write_form pages time,key,op 'NR, sprintf("/img/%x.png", $1 * 1000 + $2), $3' | same names.csv
}

@test "PostgreSQL, InnoDB and SQLite" {
	write_form pages bufferid,relfilenode,reltablespace,reldatabase,relforknumber,relblocknumber,isdirty,usagecount \
		'NR, 1259, 1663, 5 + $1 % 2, int($1 / 2), $2, $3 ? "t" : "f", NR % 5' | same buffers.csv
	sed -e 's/,/ | /g; s/^/ /' -e '1a -----+-----' -e '$a (5 rows)' buffers.csv | same psql.out
	write_form pages SPACE,PAGE_NUMBER,op '$1, $2, $3' | tr , '\t' | same innodb.tsv
	write_form pages file,page,op '($1 % 2 ? "#innodb_temp/" : "//nas/") $1, $2, $3' | same marks.csv
	write_form pages id,time,pgno,op 'NR, NR, $1 * 1000 + $2, $3' | tr , '|' | same sqlite.txt
}

@test "biosnoop, iosnoop and DiskMon" {
	write_form requests 'TIME(s),COMM,PID,DISK,T,SECTOR,BYTES,LAT(ms)' \
		'NR ".5", "pg", NR % 3, "sd" $1, $4 ? "W" : "R", $2, $3 * 512, "0." NR % 9' | tr , ' ' | same biosnoop.txt
	write_form requests 'COMM PID TYPE DEV SECTOR BYTES LATms' \
		'"pg 12 " ($4 ? "W" : "R") " 202," $1 " " $2 " " $3 * 512 " 0.3"' | same iosnoop.txt
	write_form requests '#,Time,Duration (s),Disk,Request,Sector,Length' \
		'NR, NR ".1", 0.001, $1, $4 ? "Write" : "Read", $2, $3' | tr , '\t' | same diskmon.tsv
}

@test "files whose names partly look like numbers" {
	write_form requests file,lba,sectors,op \
		'$1 == 3 ? 1 : "16384" ($1 == 2 ? "_fsm" : $1 ? ".1" : ""), $2, $3, $4' | same forks.csv
	same forks-as-text.csv --text-keys <forks.csv
}

@test "sizes with fractions and suffixes" {
	write_form requests disk,lba,size_mb,op '$1, $2, sprintf("%.11f", $3 / 2048), $4' | same mb.csv
	write_form requests disk,offset,bs,op '$1, $2 * 512, $3 / 2 "k", $4' | same bs.csv --size-column bs
	refused bs.csv
}

@test "a column that rises is a clock only if it can be nothing else" {
	write_form pages when,disk,page,op 'NR ".25", $1, $2, $3' | same fractions.csv
	write_form pages when,disk,page,op '1700000000 + NR, $1, $2, $3' | same epoch.csv
	write_form pages sst,block '100 + NR, $2' >sst.csv
	refused sst.csv
	write_form pages time,partition,page 'NR, 1700000000 + NR, $2' >partition.csv
	refused partition.csv
}

@test "as spreadsheets and Windows save it" {
	{
		printf '\xef\xbb\xbf'
		sed 's/.*/"&"\r/; s/,/";"/' plain.csv | head -c -2
	} | same excel.csv
	for order in LE BE; do
		# Long enough to be converted in several pieces.
		sed '1s/^/\xef\xbb\xbf/; 1s/$/,note/; 1!s/$/,é𝄞€ and more/; s/,/\t/g; s/$/\r/' plain.csv |
			iconv -f UTF-8 -t "UTF-16$order" | same unicode.txt
	done
	gzip <unicode.txt | same unicode.txt.gz
}

@test "compressed, in one stream or several" {
	for packer in gzip zstd 'zstd --long=28' 'zstd --long=31' xz bzip2 lz4; do
		$packer <plain.csv | same packed.csv
		{
			head -n 99 plain.csv | $packer
			tail -n +100 plain.csv | $packer
		} | same packed.csv
	done
}

@test "a cut or damaged archive gives no result" {
	for packer in gzip zstd xz bzip2 lz4; do
		seq 50000 | $packer >whole
		size=$(wc -c <whole)
		for cut in 1 4 8 $((size / 2)); do
			head -c -"$cut" whole >broken
			refused broken
		done
		# In the data, in its checksum, and at the start of a second stream.
		for at in $((size / 2)) $((size - 6)) "$size"; do
			cat whole whole >broken
			printf '\x55\xaa\x55' | dd of=broken bs=1 seek="$at" conv=notrunc status=none
			refused broken
		done
	done
}
