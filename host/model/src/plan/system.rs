//! The `System::` variables.

use stepwell_expr::ValueType;

macro_rules! system_variables {
    (always { $($name:ident: $type:ident,)* } in_handlers { $($event_name:ident: $event_type:ident,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum SystemVariable { $($name,)* $($event_name,)* }

        impl SystemVariable {
            pub const NAMES: &[&str] =
                &[$(concat!("System::", stringify!($name)),)* $(concat!("System::", stringify!($event_name)),)*];

            /// `name` is without its namespace.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($name) => Some(Self::$name),)*
                    $(stringify!($event_name) => Some(Self::$event_name),)*
                    _ => None,
                }
            }

            /// Its type in an expression.
            pub fn value_type(self) -> ValueType {
                match self {
                    $(Self::$name => ValueType::$type,)*
                    $(Self::$event_name => ValueType::$event_type,)*
                }
            }

            /// Whether only the steps of a handler or of `finally` have it.
            pub fn needs_event(self) -> bool {
                matches!(self, $(Self::$event_name)|*)
            }
        }
    };
}

system_variables! {
    always {
        PackageName: String,
        PackageID: String,
        VersionMajor: Int32,
        VersionMinor: Int32,
        VersionBuild: Int32,
        VersionGUID: String,
        VersionComments: String,
        CreatorName: String,
        CreatorComputerName: String,
        CreationDate: DateTime,
        ExecutionInstanceGUID: String,
        ServerExecutionID: Int64,
        StartTime: DateTime,
        MachineName: String,
        UserName: String,
        ProductVersion: String,
        LocaleID: Int32,
        InteractiveMode: Bool,
        OfflineMode: Bool,
        IgnoreConfigurationsOnLoad: Bool,
        FailedConfigurations: String,
        TaskName: String,
        TaskPath: String,
        TaskID: String,
        CreationName: String,
        TaskTransactionOption: Int32,
        ParentContainerGUID: String,
        ContainerStartTime: DateTime,
        Attempt: Int32,
        ElapsedSeconds: Double,
        PercentComplete: Int32,
        ProgressCount: Int64,
        ProgressCountLow: Int32,
        ProgressCountHigh: Int32,
        RowsRead: Int64,
        RowsWritten: Int64,
        RowsRejected: Int64,
        RowsPerSecond: Double,
    }
    in_handlers {
        SourceName: String,
        SourcePath: String,
        SourceID: String,
        SourceDescription: String,
        SourceParentGUID: String,
        EventHandlerStartTime: DateTime,
        SubComponent: String,
        ErrorCode: Int32,
        ErrorDescription: String,
        ProgressDescription: String,
        EventName: String,
        EventText: String,
        EventArguments: Json,
        Result: String,
        ExecutionValue: String,
        VariableName: String,
        VariableID: String,
        VariableDescription: String,
        VariableValue: String,
    }
}

impl SystemVariable {
    /// Whether a script must list it in `read`, since it tells of the machine.
    pub fn is_private(self) -> bool {
        matches!(self, Self::MachineName | Self::UserName)
    }
}
