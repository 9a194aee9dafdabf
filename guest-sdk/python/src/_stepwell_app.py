"""The interpreter's exports. All that runs on import runs once, before the snapshot."""

from wit_world.imports import script
from wit_world.imports.stepwell_dts_types import Outcome

from _stepwell import compiler, event_loop, lifetime, modules, task, urlopen


class WitWorld:
    def run(self) -> Outcome:
        name, text = script.entry()
        if name == compiler.REQUEST:
            return compiler.answer(text)
        return lifetime.supervise(lambda: modules.run_main(text), task.outcome)


event_loop.install()
urlopen.install()
lifetime.prepare_snapshot()
