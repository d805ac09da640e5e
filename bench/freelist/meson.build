bench_sources += files('ck.c', 'freelist.c', 'queues.c', 'race.c')
