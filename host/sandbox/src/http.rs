//! `wasi:http`, sending through the step's `http` connections and nowhere else.

use std::sync::Arc;

use http::{Request, Response};
use http_body_util::BodyExt;
use stepwell_access::http::{HttpClient, Timeouts};
use stepwell_access::{AccessError, Connections};
use stepwell_model::{Failure, Limits, Message, TaskContext};
use wasmtime::component::{Linker, Resource};
use wasmtime::{Result, StoreContextMut};
use wasmtime_wasi_http::p2::bindings::http::outgoing_handler::Host as _;
use wasmtime_wasi_http::p2::bindings::http::types::{ErrorCode, HostOutgoingRequest, Method, OutgoingRequest};
use wasmtime_wasi_http::{
    Error, FieldMapError, RequestOptions, WasiBody, WasiHttpCtx, WasiHttpCtxView, WasiHttpHooks, WasiHttpView,
};

use crate::ending::over_limit;
use crate::host::Host;
use crate::output::WRITE_PERMIT;

const HANDLER: &str = "wasi:http/outgoing-handler@0.2.12";
const TYPES: &str = "wasi:http/types@0.2.12";
/// The stock host keeps a method or an authority of any length, for each request that a guest holds.
const LONGEST_NAME: usize = 1024;

pub struct Http {
    wasi: WasiHttpCtx,
    sender: Sender,
}

struct Sender {
    client: Arc<HttpClient>,
    context: Arc<dyn TaskContext>,
    /// Fired before `handle` returns, so that a guest cannot lose it by dropping the response.
    refused: Option<String>,
}

impl Http {
    pub fn new(connections: &Connections, limits: Arc<Limits>, context: Arc<dyn TaskContext>) -> Self {
        let mut wasi = WasiHttpCtx::new();
        // This cap is a trap and counts overhead too. The client's exact one comes first, as an error.
        wasi.set_field_size_limit(limits.http_headers.bytes().saturating_add(64 << 10));
        Self { wasi, sender: Sender { client: Arc::new(HttpClient::new(connections, limits)), context, refused: None } }
    }
}

impl WasiHttpView for Host {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView { ctx: &mut self.http.wasi, table: &mut self.table, hooks: &mut self.http.sender }
    }
}

pub fn link(linker: &mut Linker<Host>) -> Result<()> {
    type Store<'a> = StoreContextMut<'a, Host>;
    type Outgoing = Resource<OutgoingRequest>;

    wasmtime_wasi_http::p2::add_only_http_to_linker_async(linker)?;
    linker.instance(HANDLER)?.func_wrap_async("handle", |mut store, (request, options)| {
        Box::new(async move {
            let host = store.data_mut();
            let response: Result<_, ErrorCode> = match host.http().handle(request, options) {
                Ok(response) => Ok(response),
                Err(error) => Err(error.downcast()?),
            };
            if let Some(text) = host.http.sender.refused.take() {
                host.fire(Message::Denied(text)).await;
            }
            Ok((response,))
        })
    })?;
    let mut types = linker.instance(TYPES)?;
    types.func_wrap("[method]outgoing-request.set-method", |mut store: Store, (request, method): (Outgoing, _)| {
        Ok((match method {
            Method::Other(name) if name.len() > LONGEST_NAME => Err(()),
            method => store.data_mut().http().set_method(request, method)?,
        },))
    })?;
    types.func_wrap(
        "[method]outgoing-request.set-authority",
        |mut store: Store, (request, authority): (Outgoing, Option<String>)| {
            Ok((match authority {
                Some(name) if name.len() > LONGEST_NAME => Err(()),
                authority => store.data_mut().http().set_authority(request, authority)?,
            },))
        },
    )
}

/// Names the limit behind the trap for headers that are too large to hold.
pub fn exhausted(host: &Host, trap: &wasmtime::Error) -> Option<Failure> {
    trap.is::<FieldMapError>().then(|| {
        over_limit(format_args!("built HTTP headers of more than {}", host.limits.http_headers), "http_headers")
    })
}

type Pending<T> = Box<dyn Future<Output = Result<T, Error>> + Send>;

impl WasiHttpHooks for Sender {
    fn send_request(
        &mut self,
        request: Request<WasiBody>,
        options: Option<RequestOptions>,
        _: Pending<()>,
    ) -> Pending<(Response<WasiBody>, Pending<()>)> {
        let unfinished = |_| AccessError::Failed("the task did not finish the request's body".into());
        let admitted = match self.client.admit(request.map(|body| body.map_err(unfinished).boxed_unsync())) {
            Ok(admitted) => admitted,
            Err(error) => {
                self.refused = matches!(error, AccessError::Refused(_)).then(|| error.to_string());
                return Box::new(std::future::ready(Err(for_guest(error))));
            }
        };
        let RequestOptions { connect_timeout, first_byte_timeout, between_bytes_timeout } = options.unwrap_or_default();
        let timeouts =
            Timeouts { connect: connect_timeout, first_byte: first_byte_timeout, between_bytes: between_bytes_timeout };
        let (client, context) = (self.client.clone(), self.context.clone());
        Box::new(async move {
            let response = client.send(admitted, timeouts).await;
            if let Err(AccessError::Refused(refusal)) = &response {
                context.fire(Message::Denied(refusal.to_string())).await;
            }
            let response = response.map_err(for_guest)?.map(|body| body.map_err(for_guest).boxed_unsync());
            // The client drives its own connections.
            Ok((response, Box::new(std::future::ready(Ok(()))) as Pending<()>))
        })
    }

    fn set_host_header(&mut self) -> bool {
        false
    }

    fn p2_outgoing_body_chunk_size(&mut self) -> usize {
        WRITE_PERMIT
    }
}

/// No other error of `wasi:http` carries a message.
fn for_guest(error: AccessError) -> Error {
    Error::InternalError(Some(error.to_string()))
}
