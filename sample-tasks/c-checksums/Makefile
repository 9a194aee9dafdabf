STEPWELL = stepwell

task.wasm: checksum.c
	$(STEPWELL) wit --c --overwrite sdk
	clang --target=wasm32-wasi -O2 -Wall -Wextra -mexec-model=reactor -Wl,--strip-debug -Isdk $< sdk/*.c sdk/*.o -o $@
