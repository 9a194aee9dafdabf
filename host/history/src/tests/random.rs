//! Random events that an engine might have sent, and a catalog to record them in.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::{Strategy, any};
use proptest::sample::select;
use stepwell_catalog::{Catalog, Location, LogLevel, NewRun, RunWriter, Status};
use stepwell_model::{End, Event, EventKind, Gauges, Progress, Remark, Start, StepGauge};
use tempfile::TempDir;

use crate::Snapshotter;
use crate::fold::{RESULTS, path_above};

pub const PATHS: [&str; 7] = ["/", "/Load", "/Load/Rows", "/Loader", "/load", "/Load/@error/Mail", "/Ü \"q\""];
pub const WORDS: [&str; 12] =
    ["Row", "ROW 1", "n", "\n", "\"", "\\", "text", "Größe", "ΟΔΟΣ", "οδος", "\u{1}", "\"event\":\"error\","];

/// What the recorder does after an event.
#[derive(Clone, Copy, Debug)]
pub enum Then {
    Nothing,
    Commit,
    Gauge,
    EndStretch,
}

pub fn text() -> impl Strategy<Value = String> {
    proptest::collection::vec(select(&WORDS[..]), 0..3).prop_map(|words| words.concat())
}

pub fn story() -> impl Strategy<Value = Vec<(Event, Then)>> {
    let then = (0..20_usize)
        .prop_map(|n| *[Then::Commit, Then::Commit, Then::Gauge, Then::EndStretch].get(n).unwrap_or(&Then::Nothing));
    proptest::collection::vec((select(&PATHS[..]), 0..16_u8, any::<u8>(), text(), then), 0..400).prop_map(|moves| {
        let (mut open, mut time) = (Vec::<(u64, Arc<str>)>::new(), Timestamp::now());
        let event = |(number, (path, what, pick, text, then)): (u64, (&str, u8, u8, String, Then))| {
            time += SignedDuration::from_nanos(i64::from(pick) * 1_234_567);
            let parent = open.iter().rfind(|(_, own)| **own == *path_above(path)).map_or(0, |(id, _)| *id);
            if what < 4 || open.is_empty() {
                open.push((number, path.into()));
                let kind = EventKind::PreExecute(Start { parent, container: false, passes: vec![number; what.into()] });
                return (Event { time, path: path.into(), execution: number, kind }, then);
            }
            let at = usize::from(pick) % open.len();
            let (execution, path) = if what < 8 { open.remove(at) } else { open[at].clone() };
            (Event { time, path, execution, kind: kind(what, pick, text) }, then)
        };
        (1..).zip(moves).map(event).collect()
    })
}

fn kind(what: u8, pick: u8, text: String) -> EventKind {
    let remark = |text| Remark {
        code: pick.into(),
        sub_component: WORDS[usize::from(pick) % 3].repeat(usize::from(pick) % 2),
        text,
    };
    match what {
        ..8 => EventKind::PostExecute(End {
            errors: u64::from(pick % 3),
            duration_ms: f64::from(pick) / 7.0,
            fuel: Some(pick.into()),
            ..End::without_start(1, RESULTS[usize::from(pick) % RESULTS.len()])
        }),
        8 if pick < 60 => EventKind::Error(remark(text)),
        9 => EventKind::Warning(remark(text)),
        10 => EventKind::Progress(Progress {
            text,
            percent: i32::from(pick) / 3,
            count: Some(pick.into()),
            ..<_>::default()
        }),
        11 => EventKind::Retry { text, attempt: 1, wait_ms: pick.into() },
        12 => EventKind::Custom {
            name: "Größe".into(),
            text,
            sub_component: String::new(),
            arguments: vec!["row".into()],
        },
        _ => EventKind::Information(remark(text)),
    }
}

pub struct Recording {
    pub catalog: Catalog,
    pub writer: RunWriter,
    snapshotter: Snapshotter,
    _home: TempDir,
}

impl Recording {
    pub fn new(log_level: LogLevel) -> Recording {
        let home = TempDir::new().unwrap();
        let catalog = Catalog::open_at(Location::local(home.path())).unwrap();
        let writer = catalog.begin_run(NewRun { log_level, ..NewRun::default() }).unwrap();
        Recording { catalog, writer, snapshotter: Snapshotter::default(), _home: home }
    }

    pub fn record(&mut self, event: &Event, then: Then) {
        let Recording { writer, snapshotter, .. } = self;
        snapshotter.record(writer, event);
        match then {
            Then::Nothing => {}
            Then::Commit => writer.commit(b"{}").unwrap(),
            Then::EndStretch => snapshotter.keep_up(writer, 1 << 30),
            Then::Gauge => {
                let fuel = event.time.subsec_nanosecond().unsigned_abs().into();
                let step = StepGauge { execution: 0, attempt: 1, errors: 0, max_errors: 1, fuel, memory_bytes: 0 };
                snapshotter.gauge(writer, Gauges { steps: vec![step], ..Gauges::default() });
            }
        }
    }

    pub fn finish(&self) {
        self.writer.finish(Status::Success, &[]).unwrap();
    }
}
