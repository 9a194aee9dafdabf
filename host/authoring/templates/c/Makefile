# On Debian or Ubuntu: apt-get install make clang lld wasi-libc libclang-rt-dev-wasm32
# With the WASI SDK:   make CC=/opt/wasi-sdk/bin/clang
CC = clang
CFLAGS = -O2
LDFLAGS = -mexec-model=reactor -Wl,--strip-debug,--stack-first,-z,stack-size=1048576

# Editors read compile_flags.txt too.
task.wasm: $(wildcard *.c *.h sdk/*.c sdk/*.h sdk/*.o)
	$(CC) @compile_flags.txt $(CFLAGS) $(LDFLAGS) $(filter-out %.h,$^) -o $@
