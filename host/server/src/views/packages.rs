//! What a package asks for: parameters, connections and proxies.

use std::path::PathBuf;

use serde::Serialize;
use stepwell_access::{Access, Grants};
use stepwell_expr::Value;
use stepwell_model::plan::{Plan, Setting, Variable};
use stepwell_model::{ConnectionKind, ConnectionRequest, Inputs, Supplied};
use stepwell_runner::{Rejection, Request, Runner};
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct PackageView {
    /// As a start names it.
    pub package: String,
    pub name: String,
    /// The package's, then the project's.
    pub parameters: Vec<ParameterView>,
    pub connections: Vec<ConnectionView>,
    /// Those that `run_as` names.
    pub proxies: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ParameterView {
    pub name: String,
    /// Such as `$Project::Region`. It tells apart two that have the same `name`, and a start accepts either.
    pub full_name: String,
    #[serde(rename = "type")]
    pub value_type: String,
    pub required: bool,
    pub sensitive: bool,
    /// As text. Null if it is null, or the parameter is required or sensitive.
    pub default: Option<String>,
    pub description: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct ConnectionView {
    pub name: String,
    /// `folder`, `database`, `http` or `smtp`.
    pub kind: &'static str,
    /// `writable` or `read-only`. Null where a server's login decides.
    pub mode: Option<&'static str>,
    /// Or the expression that gives it.
    pub address: String,
    /// Whether `address` is an expression, whose grant is checked as each step starts.
    pub computed: bool,
    /// The proxy that must grant it, if not the run's.
    pub run_as: Option<String>,
    /// The flag that would grant it on the command line.
    #[serde(skip)]
    pub flag: Option<String>,
}

/// Whatever is written, the result names a package in the catalog, and never a file.
pub fn stored_package(written: &str) -> PathBuf {
    format!("catalog:{}", written.strip_prefix("catalog:").unwrap_or(written)).into()
}

pub fn package(runner: &Runner, reference: &str) -> Result<PackageView, Rejection> {
    let request = Request { package: stored_package(reference), ..Request::default() };
    // It may be one that only a job can run, by giving it a `target`.
    let for_a_job = |_| runner.plan(&Request { supplied: Some(Supplied::target(true)), ..request.clone() });
    Ok(PackageView::new(&runner.plan(&request).or_else(for_a_job)?, &Inputs::default()))
}

impl PackageView {
    pub fn new(plan: &Plan, inputs: &Inputs) -> PackageView {
        let needs = plan.needs(inputs);
        // With nothing granted, each refusal names the flag that is needed.
        let nothing = Access::new(Grants::default(), Vec::new()).ok();
        let flag = |request| nothing.as_ref()?.proxy(None).ok()?.permit(request).err()?.cure;
        let fixed = needs.connections.iter().map(|need| ConnectionView {
            run_as: need.run_as.as_deref().map(str::to_owned),
            flag: flag(&need.request),
            ..ConnectionView::new(&need.request)
        });
        let computed = plan.package.connections.iter().filter_map(|connection| match &connection.address {
            Setting::Computed(address) if inputs.request(plan, connection).is_none() => {
                let unknown = ConnectionView::new(&connection.request(String::new()));
                Some(ConnectionView { address: address.text.clone(), computed: true, ..unknown })
            }
            _ => None,
        });
        PackageView {
            package: plan.package.file.to_string_lossy().into_owned(),
            name: plan.package.step.name.to_string(),
            parameters: plan.parameters().map(|parameter| ParameterView::new(parameter)).collect(),
            connections: fixed.chain(computed).collect(),
            proxies: needs.proxies.iter().map(|(name, _)| name.to_string()).collect(),
        }
    }
}

impl ParameterView {
    fn new(parameter: &Variable) -> ParameterView {
        let Variable { required, sensitive, .. } = *parameter;
        ParameterView {
            name: parameter.short_name().to_owned(),
            full_name: parameter.name.to_string(),
            value_type: parameter.value_type.to_string(),
            required,
            sensitive,
            default: (!required && !sensitive && parameter.initial != Value::Null)
                .then(|| parameter.initial.to_string()),
            description: parameter.description.clone(),
        }
    }
}

impl ConnectionView {
    fn new(request: &ConnectionRequest) -> ConnectionView {
        let is_file = request.kind == ConnectionKind::Folder || request.address.starts_with("sqlite:");
        ConnectionView {
            name: request.name.clone(),
            kind: request.kind.name(),
            mode: if request.write { Some("writable") } else { is_file.then_some("read-only") },
            address: request.address.clone(),
            computed: false,
            run_as: None,
            flag: None,
        }
    }
}
