//! Validating a package without running it.

use stepwell_model::plan::Plan;
use stepwell_model::{Inputs, Needs};

use crate::prepare::check_grants;
use crate::{Rejection, Request, Runner};

/// A package that would start, given its required parameters and its grants. Its warnings are in the plan.
pub struct Report {
    pub plan: Plan,
    pub inputs: Inputs,
    /// Connections whose address an expression gives are not among them.
    pub needs: Needs,
    /// Whether the request had grants, which were found to be enough.
    pub granted: bool,
}

impl Runner {
    /// Compiles all code. Checks the grants only if the request has some.
    pub async fn check(&self, request: Request) -> Result<Report, Rejection> {
        let loaded = self.load(&request)?;
        let (needs, granted) = (loaded.plan.needs(&loaded.inputs), !request.grants.is_empty());
        check_grants(&needs, granted.then_some(&loaded.access))?;
        self.library(&loaded).await?;
        Ok(Report { plan: loaded.plan, inputs: loaded.inputs, needs, granted })
    }
}
