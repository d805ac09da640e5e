bench_sources += files('call.c', 'calls.c', 'cost.c', 'fixture.c', 'subject.c')
