//! Job files, and the schedules in them.

use jiff::Timestamp;
use stepwell_agent::Job;
use stepwell_catalog::Definition;
use stepwell_model::Source;

use crate::dtexec::may_name_a_command_file;
use crate::workshop::{WORKSHOP, show};

/// Before New York's clocks go forward, before they go back, and near the end of the calendar.
const STARTS: [&str; 3] = ["2027-03-14T06:59:58Z", "2027-11-07T05:59:58Z", "9999-12-27T00:00:00Z"];

pub fn cron(input: &[u8]) {
    let entry = serde_json::json!({"cron": String::from_utf8_lossy(input), "zone": "America/New_York"});
    schedule(entry.to_string().as_bytes());
}

pub fn schedule(input: &[u8]) {
    job(&[b"name: j\nsteps: [{name: A, package: p.yaml}]\nschedules: ", input].concat());
}

pub fn job(input: &[u8]) {
    let Ok(source) = Source::from_bytes("job.yaml", input) else { return };
    if may_name_a_command_file(source.text()) {
        return;
    }
    let job = match Job::parse(Definition { source, base: WORKSHOP.folder.clone() }) {
        Ok(job) => job,
        Err(error) => return show([error]),
    };
    let Ok(schedules) = job.schedules(&WORKSHOP.runner) else { return };
    for start in STARTS {
        let mut after: Timestamp = start.parse().unwrap();
        for _ in 0..3 {
            let Some(next) = schedules.next(after).map(|next| next.timestamp()) else { break };
            assert!(next > after, "the firing after {after} is {next}");
            let just_before = Timestamp::from_second(next.as_second() - 1).unwrap();
            assert_eq!(schedules.next(just_before).map(|again| again.timestamp()), Some(next), "from {after}");
            after = next;
        }
    }
}
