# The example, lfb-bench, lfb-sim and the crash test each compile these with their own flags.
btree_sources = files('log.c', 'node.c', 'store.c', 'tree.c')
btree_shell_source = files('main.c')
# Others say "btree/btree.h".
btree_include = include_directories('..')
