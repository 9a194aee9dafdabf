//! Importing a .dtsx, and running one as it is: whether time and memory grow as the tasks do.

use crate::bench::{Bench, STEPWELL, words};

const TASKS: [usize; 3] = [1, 500, 5_000];
const ROUNDS: usize = 5;

/// A chain of Expression Tasks, each with a variable of its own.
fn package(tasks: usize) -> String {
    let part = |at: usize| {
        let constraint =
            (at > 0).then(|| format!(r#"<DTS:PrecedenceConstraint DTS:From="{}" DTS:To="{at}"/>"#, at - 1));
        format!(
            r#"<DTS:Variable DTS:Namespace="User" DTS:ObjectName="V{at}">
                 <DTS:VariableValue DTS:DataType="3">0</DTS:VariableValue>
               </DTS:Variable>
               <DTS:Executable DTS:refId="{at}" DTS:ObjectName="Task {at}" DTS:ExecutableType="Microsoft.ExpressionTask">
                 <DTS:ObjectData><ExpressionTask Expression="@[User::V{at}] = {at} + 1"/></DTS:ObjectData>
               </DTS:Executable>{}"#,
            constraint.unwrap_or_default()
        )
    };
    let parts: String = (0..tasks).map(part).collect();
    format!(
        r#"<DTS:Executable xmlns:DTS="www.microsoft.com/SqlServer/Dts" DTS:ObjectName="P">{parts}</DTS:Executable>"#
    )
}

pub fn run(bench: &Bench) {
    for tasks in TASKS {
        let (file, binary) = (format!("p{tasks}.dtsx"), STEPWELL);
        bench.write(&file, &package(tasks));
        let commands = [words(&[binary, "import", &file]), words(&[binary, "dtexec", "/File", &file])];
        for (command, seconds) in commands.iter().zip(bench.medians(&commands, ROUNDS)) {
            let (name, memory) = (&command[1], bench.peak_memory(command));
            println!("{name:<7}{tasks:>5} tasks{:>8.1} ms   peak memory {memory}", seconds * 1e3);
        }
    }
}
