use super::{check, error_of, run, task};

#[test]
fn jobs_and_timers_run_in_order_to_the_last() {
    run("
        setTimeout(console.log, 60, 'last');
        setTimeout(() => { console.log('timer'); Promise.resolve().then(() => console.log('its job')) });
        setTimeout(() => console.log('next timer'), 0);
        clearTimeout(setTimeout(() => console.log('never'), 60000));
        queueMicrotask(() => console.log('job'));
        console.log('first');
    ")
    .exits(0)
    .said(&["first", "job", "timer", "its job", "next timer", "last"]);
}

#[test]
fn timers_wait_and_repeat() {
    let source = "
        const start = performance.now();
        let ticks = 0;
        await new Promise((done) => { const id = setInterval(() => ++ticks == 3 && done(clearInterval(id)), 10) });
        dts.sleep(20);
        same([ticks, start >= 0, performance.now() - start >= 50], [3, true, true]);
    ";
    check(task("", "", source));
}

#[test]
fn a_rejection_that_nobody_handles_fails_the_task() {
    for source in [
        "Promise.reject(new Error('lost'))",
        "async function f() { throw new Error('lost') } f()",
        "[1].forEach(async () => { await new Promise((done) => setTimeout(done, 5)); throw new Error('lost') })",
        "new (class { static async #m() { throw new Error('lost') } x = this.constructor.#m() })",
        "({ async ['m']() { throw new Error('lost') } }).m()",
        "new Promise((_, reject) => reject(new Error('lost')))",
        "Promise.resolve().then(() => { throw new Error('lost') }).finally(() => {})",
        "Promise.all([Promise.resolve(Promise.reject(new Error('lost')))])",
        "Promise.withResolvers().reject(new Error('lost'))",
        "(async function* () { throw new Error('lost') })().next()",
        "queueMicrotask(() => { throw new Error('lost') })",
        "setTimeout(() => { throw new Error('lost') }); setTimeout(() => {}, 60000)",
    ] {
        assert!(error_of(&run(source)).starts_with("a.js:1: Error: lost"), "{source}");
    }
}

#[test]
fn a_handled_rejection_does_not() {
    let source = "
        const bad = async () => { throw new Error('handled') };
        try { await bad() } catch {}
        bad().catch(() => {});
        const early = bad(); await null; await null; await rejects(early, 'handled');
        await rejects((async () => bad())(), 'handled');
        await rejects(Promise.all([bad(), bad()]), 'handled');
        await Promise.race([1, bad()]);
        same((await Promise.allSettled(Array.from({ length: 3000 }, bad))).length, 3000);
        try { for await (const _ of (async function* () { yield bad() })()); } catch {}
        class Own extends Promise {}
        await rejects(Own.reject(new Error('handled')), 'handled');
        await new Promise((done) => setTimeout(done));
    ";
    check(task("", "", source));
}

#[test]
fn async_functions_keep_their_meaning() {
    let source = "
        class Base { name() { return 'base' } }
        class Child extends Base {
            field = 1
            async ['name'](suffix = '!', ...rest) { return [super.name() + suffix, this.field, arguments.length, rest] }
        }
        same(await new Child().name(undefined, 2), ['base!', 1, 2, [2]]);
        const arrow = async ({ id }) => {}
        (() => same([arrow.name, hoisted.name], ['arrow', 'hoisted']))();
        await rejects(arrow(), 'TypeError');
        same([await hoisted(3), hoisted(0).constructor === Promise], [6, true]);
        async function hoisted(n) { var n; return n && n + await hoisted(n - 1) }
    ";
    check(task("", "", source));
}

#[test]
fn a_promise_that_cannot_settle_is_named() {
    assert!(error_of(&run("await new Promise(() => {})")).contains("never settle"));
    run("new Promise(() => {})").exits(0);
}
