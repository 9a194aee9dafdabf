//! The values of the `System::` variables.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use stepwell_expr::{DateTime, Value};
use stepwell_model::guid;
use stepwell_model::plan::SystemVariable as System;

use crate::Attempt;
use crate::evaluate::Scope;
use crate::handlers::Occasion;

/// English (United States), whose conventions expressions follow.
const LOCALE: i32 = 1033;

pub(crate) fn read(Scope { attempt, env, .. }: Scope<'_>, variable: System) -> Value {
    let (run, execution, package) = (attempt.run(), &attempt.execution, &env.package);
    let occasion = env.occasion.as_deref();
    if let Some(value) = occasion.and_then(|occasion| of_event(occasion, variable)) {
        return value;
    }
    let (percent, count) = occasion.and_then(|occasion| occasion.progress).unwrap_or(*execution.progress.lock());
    let elapsed = execution.started.elapsed().as_secs_f64();
    let rows = |counter: &AtomicU64| Value::Int64(counter.load(Relaxed).cast_signed());
    match variable {
        System::PackageName => (*package.step.name).into(),
        System::PackageID => package.guid().into(),
        System::VersionMajor => Value::Int32(package.version[0]),
        System::VersionMinor => Value::Int32(package.version[1]),
        System::VersionBuild => Value::Int32(package.version[2]),
        System::VersionGUID => package.version_guid().into(),
        System::VersionComments | System::CreatorName | System::CreatorComputerName | System::FailedConfigurations => {
            "".into()
        }
        System::ExecutionInstanceGUID => run.guid().into(),
        System::ServerExecutionID => Value::Int64(run.setup.identity.run.cast_signed()),
        System::StartTime => local(run.started),
        System::MachineName => run.setup.identity.machine.as_str().into(),
        System::UserName => run.setup.identity.user.as_str().into(),
        System::ProductVersion => env!("CARGO_PKG_VERSION").into(),
        System::LocaleID => Value::Int32(LOCALE),
        System::InteractiveMode | System::OfflineMode | System::IgnoreConfigurationsOnLoad => Value::Bool(false),
        System::TaskName => (*execution.step.name).into(),
        System::TaskPath => (*execution.path).into(),
        System::TaskID => step_guid(Some(attempt)),
        System::CreationName => execution.step.kind().into(),
        // SSIS's "Supported": a task joins the transaction around it.
        System::TaskTransactionOption => Value::Int32(1),
        System::ParentContainerGUID => step_guid(attempt.parent().map(|parent| &**parent)),
        System::ContainerStartTime => local(execution.started_at),
        System::Attempt => {
            let retried = |from: &Attempt| from.lineage().find(|one| one.step().retry.is_some()).map(|one| one.number);
            let number = retried(attempt).or_else(|| retried(&occasion?.source));
            Value::Int32(number.unwrap_or(1).cast_signed())
        }
        System::ElapsedSeconds => Value::Double(elapsed),
        System::PercentComplete => Value::Int32(percent),
        System::ProgressCount => Value::Int64(count),
        System::ProgressCountLow => Value::Int32(count as i32),
        System::ProgressCountHigh => Value::Int32((count >> 32) as i32),
        System::RowsRead => rows(&attempt.usage.rows_read),
        System::RowsWritten => rows(&attempt.usage.rows_written),
        System::RowsRejected => rows(&attempt.usage.rows_rejected),
        System::RowsPerSecond => {
            let seconds = attempt.started.elapsed().as_secs_f64().max(0.001);
            Value::Double(attempt.usage.rows_read.load(Relaxed) as f64 / seconds)
        }
        _ => Value::Null,
    }
}

fn of_event(occasion: &Occasion, variable: System) -> Option<Value> {
    let source = &occasion.source;
    let changed = occasion.changed.as_ref();
    Some(match variable {
        System::SourceName => (*source.step().name).into(),
        System::SourcePath => source.path().into(),
        System::SourceID => step_guid(Some(source)),
        System::SourceDescription => source.step().description.as_deref().unwrap_or_default().into(),
        System::SourceParentGUID => step_guid(source.parent().map(|parent| &**parent)),
        System::EventHandlerStartTime => local(occasion.time),
        System::SubComponent => occasion.remark.sub_component.as_str().into(),
        System::ErrorCode => Value::Int32(occasion.remark.code),
        System::ErrorDescription | System::ProgressDescription | System::EventText => {
            occasion.remark.text.as_str().into()
        }
        System::EventName => occasion.trigger.to_string().trim_start_matches("custom:").into(),
        System::EventArguments => Value::Json(stepwell_expr::Json::of(&occasion.arguments)?),
        System::Result => occasion.result?.name().into(),
        System::ExecutionValue => occasion.execution_value.clone()?,
        System::VariableName => (*changed?.0.name).into(),
        System::VariableID => guid(&[source.path(), &changed?.0.name]).into(),
        System::VariableDescription => changed?.0.description.as_deref().unwrap_or_default().into(),
        System::VariableValue => changed?.1.clone(),
        _ => return None,
    })
}

/// The local clock, as `GETDATE()` reads it, with the offset that makes it an instant for scripts.
fn local(time: Timestamp) -> Value {
    let offset = TimeZone::system().to_offset(time);
    Value::DateTime(DateTime { wall: offset.to_datetime(time), offset: Some(offset) })
}

fn step_guid(attempt: Option<&Attempt>) -> Value {
    match attempt {
        None => Value::Null,
        Some(own) => own.env().package.source_guid((!own.execution.is_package()).then(|| own.path())).into(),
    }
}
