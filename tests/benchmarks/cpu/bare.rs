//! The Rust guest under wasmtime's defaults with fuel on, and nothing of Stepwell around it.

use std::time::Instant;

use wasmtime::component::{Component, Linker, ResourceTable};
use wasmtime::{Config, Engine, Store};
use wasmtime_wasi::p2::bindings::sync::Command;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::{CHECKSUM, sandboxed};
use crate::bench::Bench;

const ROUNDS: u32 = 100;
const TURNS: usize = 7;

struct Host(WasiCtx, ResourceTable);

impl WasiView for Host {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.0, table: &mut self.1 }
    }
}

pub fn compare(bench: &Bench) {
    let engine = Engine::new(Config::new().consume_fuel(true)).unwrap();
    let component = Component::new(&engine, bench.read("rust.wasm")).unwrap();
    let mut linker = Linker::new(&engine);
    wasmtime_wasi::p2::add_to_linker_sync(&mut linker).unwrap();
    let bare = || {
        let wasi = WasiCtx::builder().args(&["sort", &ROUNDS.to_string(), CHECKSUM]).build();
        let mut store = Store::new(&engine, Host(wasi, ResourceTable::new()));
        store.set_fuel(u64::MAX).unwrap();
        let command = Command::instantiate(&mut store, &component, &linker).unwrap();
        let start = Instant::now();
        command.wasi_cli_run().call_run(&mut store).unwrap().unwrap();
        start.elapsed().as_secs_f64()
    };
    let [idle, busy] = [0, ROUNDS].map(|rounds| sandboxed(bench, "rust.wasm", rounds));
    let mut ratios: Vec<f64> = (0..TURNS).map(|_| (bench.seconds(&busy) - bench.seconds(&idle)) / bare()).collect();
    ratios.sort_by(f64::total_cmp);
    let (least, median, most) = (ratios[0], ratios[TURNS / 2], ratios[TURNS - 1]);
    println!("Rust takes {median:.2} times as long as under bare wasmtime with fuel ({least:.2} to {most:.2})");
}
