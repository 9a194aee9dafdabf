//! `stepwell token`

use clap::builder::{PossibleValuesParser, TypedValueParser};
use stepwell_catalog::Role;
use stepwell_model::Diagnostic;
use stepwell_server::operations::Failure;
use stepwell_server::views::{self, NewToken};

use super::listing::Listing;
use super::{history, say};
use crate::exit::{Exit, Outcome, Problem};
use crate::output::text::one_line;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Token {
    /// Make a token, and print it this once
    Create {
        /// Whose it is; the server's output names callers so
        name: String,
        /// Readers read; operators also start, stop and resume; administrators also manage tokens and enable jobs
        #[arg(long, value_parser = role())]
        role: Role,
        /// Let its holder run packages with this stored proxy
        #[arg(long, value_name = "NAME")]
        proxy: Vec<String>,
        /// After so long, such as 90d, or at this instant [default: never]
        #[arg(long, value_name = "DURATION|INSTANT")]
        expires: Option<String>,
    },
    /// List the tokens
    List(Listing),
    /// End a token at once, on every server
    Revoke { name: String },
}

fn role() -> impl TypedValueParser<Value = Role> {
    PossibleValuesParser::new(Role::ALL.map(Role::name)).map(|name| Role::from_name(&name).unwrap_or(Role::Reader))
}

impl Token {
    pub fn execute(self) -> Outcome {
        let catalog = history::catalog()?;
        match self {
            Self::Create { name, role, proxy, expires } => {
                match views::create_token(&catalog, NewToken { name, role, proxies: proxy, expires }) {
                    Ok(created) => say(&created.token),
                    Err(Failure::Invalid(cause)) => Err(Problem::new(Exit::Usage, Diagnostic::new(cause))),
                    Err(failure) => Err(failure.into()),
                }
            }
            Self::List(listing) => {
                let rows = views::tokens(&catalog)?.into_iter().map(|token| serde_json::json!(token));
                listing.print(&["name", "role", "proxies", "created", "expires"], rows)
            }
            Self::Revoke { name } => {
                catalog.revoke_token(&name)?;
                say(&format!("Revoked {}.", one_line(&name)))
            }
        }
    }
}
