//! What surrounds the content of every page.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{assets, state};
use crate::operations::Caller;

/// Seconds between the updates of a page about something that is going on.
pub const BRISK: u32 = 1;
/// Seconds between the updates of an overview.
pub const CALM: u32 = 5;

const SECTIONS: [(&str, &str); 5] =
    [("Dashboard", "/"), ("Runs", "/runs"), ("Jobs", "/jobs"), ("Projects", "/projects"), ("Workers", "/workers")];

#[derive(Default)]
pub struct Page<'a> {
    pub title: &'a str,
    /// The entry of the navigation that it belongs to.
    pub section: &'a str,
    /// The script fetches the page again after so many seconds.
    pub live: Option<u32>,
}

impl Page<'_> {
    pub fn served(&self, caller: &Caller, content: Markup) -> Markup {
        let top = html! {
            a.brand href="/" { (brand()) }
            nav aria-label="Sections" {
                @for (name, address) in SECTIONS {
                    a href=(address) aria-current=[(name == self.section).then_some("true")] { (name) }
                }
            }
            form.who method="post" action="/sign-out" {
                small { (caller.name) " · " (caller.role.name()) }
                button { "Sign out" }
            }
        };
        self.document(assets::linked(), top, content)
    }

    /// Needs nothing else: for a file, and for someone who has not signed in.
    pub fn alone(&self, content: Markup) -> Markup {
        self.document(assets::inlined(), html! { span.brand { (brand()) } }, content)
    }

    fn document(&self, assets: Markup, top: Markup, content: Markup) -> Markup {
        let title = format!("{} · Stepwell", self.title);
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (title) }
                    (assets)
                }
                body {
                    a.skip href="#main" { "Skip to the content" }
                    header.top { div { (top) } }
                    main #main tabindex="-1" data-live=[self.live] data-title=(title) { (content) }
                    p #connection role="status" {}
                    (state::glyphs())
                }
            }
        }
    }
}

fn brand() -> Markup {
    html! { span aria-hidden="true" { (PreEscaped(assets::ICON)) } "Stepwell" }
}
