//! The pages, in headless Chromium. Each test ends by checking that the browser complained of nothing.

mod chromium;
mod export;
mod forms;
mod keyboard;
mod large;
mod legible;
mod live;
mod markup;
mod roles;
mod search;

use chromium::Browser;

use crate::server::Server;
use crate::support::{Test, unindent};

/// Deploys the package as `f/p/p.yaml`. The proxy `etl` may read the folder `src/gate`.
fn deployed(yaml: &str) -> Test {
    let test = Test::new().folder("src/gate").file("src/p.yaml", unindent(yaml));
    test.write("etl.yaml", "{name: etl, read: [src/gate]}");
    test.stepwell(&["deploy", "src", "f/p"]).exits(0);
    test.stepwell(&["proxy", "apply", "etl.yaml"]).exits(0);
    test
}

/// A browser at that page, signed in as an operator who holds those proxies.
fn operator_at(server: &Server, page: &str, proxies: &[&str]) -> Browser {
    let browser = Browser::open();
    browser.go(&format!("{}{page}?token={}", server.url, server.new_token("ann", "operator", proxies)));
    browser
}
