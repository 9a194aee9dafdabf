//! `stepwell:dts/events`.

use stepwell_expr::Value;
use stepwell_model::{Failure, Fault, Message, Progress, Remark};
use wasmtime::Result;

use crate::bindings::{events, types};
use crate::host::Host;

impl events::Host for Host {
    async fn fire_information(&mut self, code: i32, sub_component: String, text: String) -> Result<()> {
        self.fire(Message::Information(Remark { code, sub_component, text })).await;
        Ok(())
    }

    async fn fire_warning(&mut self, code: i32, sub_component: String, text: String) -> Result<()> {
        self.fire(Message::Warning(Remark { code, sub_component, text })).await;
        Ok(())
    }

    async fn fire_error(&mut self, code: i32, sub_component: String, text: String) -> Result<()> {
        self.fire(Message::Error(Remark { code, sub_component, text })).await;
        Ok(())
    }

    async fn fire_progress(
        &mut self,
        text: String,
        percent: i32,
        count: Option<i64>,
        sub_component: String,
    ) -> Result<()> {
        self.fire(Message::Progress(Progress { text, percent: percent.clamp(0, 100), count, sub_component })).await;
        Ok(())
    }

    async fn fire_custom_event(
        &mut self,
        name: String,
        text: String,
        arguments: Vec<types::Value>,
        sub_component: String,
    ) -> Result<()> {
        let arguments = arguments.into_iter().map(Value::try_from).collect::<Result<_, _>>().map_err(|fault| {
            Failure::from(Fault::new(format!("an argument of the event `{name}` is not valid: {fault}")))
        })?;
        self.fire(Message::Custom { name, text, sub_component, arguments }).await;
        Ok(())
    }

    async fn fire_query_cancel(&mut self) -> Result<bool> {
        Ok(self.context.query_cancel())
    }

    async fn log(&mut self, text: String) -> Result<()> {
        self.fire(Message::Log(text)).await;
        Ok(())
    }
}
