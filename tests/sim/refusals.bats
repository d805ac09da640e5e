#!/usr/bin/env bats
# Bad flags and bad profiles.

load sim

# Asserts that the default profile is refused once a sed script has changed it.
refuses_profile() { # MESSAGE SCRIPT
	sed "$2" "$BATS_TEST_DIRNAME/../../sim/machines/xeon.ini" >bad.ini
	refuses 2 "--machine: bad.ini: $1" --machine bad.ini
}

@test "what the simulator lacks is refused" {
	refuses 2 'at most 256 cores' --threads 8,257
	refuses 2 '--nodes' --nodes 9
	refuses 2 'only lfbuf' --engine pread
	refuses 2 'give --disk-latency' --direct
	refuses 2 'give --disk-latency' --cold
	refuses 2 'a duration of 1000s' --duration 1h
	refuses 2 'a disk latency of 1s' --disk-latency 2s
}

@test "so is what lfb-bench refuses" {
	refuses 2 '--workload' --workload nonesuch
	refuses 2 '--threads' --threads 0
	refuses 2 '--nonesuch' --nonesuch
	run -2 "$LFB_SIM" nonesuch
	[[ $output == *nonesuch* ]]
}

@test "a profile that cannot be read is named" {
	refuses 2 'nonesuch is no built-in profile' --machine xeon,nonesuch
	refuses 2 'Is a directory' --machine .
	echo 'not a profile' >bad.ini
	refuses 2 '--machine: bad.ini: ' --machine bad.ini
	: >bad.ini
	refuses 2 '--machine: bad.ini: ' --machine bad.ini
}

@test "a profile's bad key is named" {
	refuses_profile 'memory_ns' '/^memory_ns=/d'
	refuses_profile 'memory_ns' 's/^memory_ns=.*/memory_ns=slow/'
	refuses_profile 'memory_ns is -1' 's/^memory_ns=.*/memory_ns=-1/'
	refuses_profile 'memory_ns is nan' 's/^memory_ns=.*/memory_ns=nan/'
	refuses_profile 'nodes is 9' 's/^nodes=.*/nodes=9/'
	refuses_profile 'nodes is 1.5' 's/^nodes=.*/nodes=1.5/'
	refuses_profile 'there is no such key as warp_ns' 's/^nodes=.*/&\nwarp_ns=1/'
}
