//! The stylesheet, the script and the icon: as files of the server, or inside a page that must stand alone.

use std::sync::LazyLock;

use axum::Router;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::routing::get;
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use super::address::Address;

const STYLE: &str = concat!(
    include_str!("../../assets/base.css"),
    include_str!("../../assets/parts.css"),
    include_str!("../../assets/run.css"),
);
const SCRIPT: &str = include_str!("../../assets/pages.js");
pub const ICON: &str = include_str!("../../assets/icon.svg");

const STYLE_PATH: &str = "/assets/pages.css";
const SCRIPT_PATH: &str = "/assets/pages.js";
const ICON_PATH: &str = "/assets/icon.svg";

/// Part of each asset's address, so that a browser may keep it for good.
static VERSION: LazyLock<String> = LazyLock::new(|| digest(&[STYLE, SCRIPT, ICON].concat())[..12].to_owned());

/// The Content-Security-Policy of a page with [`inlined`] assets.
pub static INLINED_POLICY: LazyLock<String> = LazyLock::new(|| {
    let (style, script) = (digest(STYLE), digest(SCRIPT));
    format!(
        "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; img-src data:; \
         form-action 'self'; base-uri 'none'"
    )
});

fn digest(text: &str) -> String {
    BASE64_STANDARD.encode(Sha256::digest(text))
}

pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let file = |kind: &'static str, content: &'static str| {
        get(move || async move { ([(CONTENT_TYPE, kind), (CACHE_CONTROL, "private, max-age=31536000")], content) })
    };
    Router::new()
        .route(STYLE_PATH, file("text/css; charset=utf-8", STYLE))
        .route(SCRIPT_PATH, file("text/javascript; charset=utf-8", SCRIPT))
        .route(ICON_PATH, file("image/svg+xml", ICON))
}

pub fn linked() -> Markup {
    let versioned = |path| Address::new(path).with("v", &*VERSION);
    html! {
        link rel="icon" href=(versioned(ICON_PATH));
        link rel="stylesheet" href=(versioned(STYLE_PATH));
        script type="module" src=(versioned(SCRIPT_PATH)) {}
    }
}

pub fn inlined() -> Markup {
    html! {
        meta http-equiv="Content-Security-Policy" content=(*INLINED_POLICY);
        link rel="icon" href={ "data:image/svg+xml;base64," (BASE64_STANDARD.encode(ICON)) };
        style { (PreEscaped(STYLE)) }
        script type="module" { (PreEscaped(SCRIPT)) }
    }
}
