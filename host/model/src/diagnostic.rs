//! A mistake in a file, shown with its line, a caret and a hint.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Details {
    warning: bool,
    message: String,
    hint: Option<String>,
    excerpt: Option<Excerpt>,
    /// Other mistakes in the same file.
    further: Vec<Diagnostic>,
}

/// The one line that a diagnostic points at.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Excerpt {
    file: String,
    number: usize,
    line: String,
    marked: Range<usize>,
}

/// Bytes kept on each side of the place, since a generated file may be one huge line.
const WIDEST: usize = 2_000;

impl Diagnostic {
    /// A mistake with no place in a file.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            warning: false,
            message: message.into(),
            hint: None,
            excerpt: None,
            further: Vec::new(),
        }))
    }

    /// A mistake at these bytes of a file's text.
    pub fn at(file: &str, text: &str, span: Range<usize>, message: impl Into<String>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let line_start = line_start.max(text.floor_char_boundary(start.saturating_sub(WIDEST)));
        let line = text[line_start..text.floor_char_boundary(start + WIDEST)].lines().next().unwrap_or_default();
        let within = |at: usize| line.floor_char_boundary(at.saturating_sub(line_start));
        let mut diagnostic = Self::new(message);
        diagnostic.0.excerpt = Some(Excerpt {
            file: file.to_owned(),
            number: text[..line_start].matches('\n').count() + 1,
            line: line.to_owned(),
            marked: within(start)..within(span.end.max(start)),
        });
        diagnostic
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        self.maybe_hint(Some(hint.into()))
    }

    pub fn maybe_hint(mut self, hint: Option<String>) -> Self {
        self.0.hint = hint.or(self.0.hint);
        self
    }

    /// Names the place without showing the line, for a file that may hold secrets.
    pub fn without_excerpt(mut self) -> Self {
        if let Some(Excerpt { file, number, .. }) = self.0.excerpt.take() {
            self.0.message = format!("{file}:{number}: {}", self.0.message);
        }
        self.0.further = self.0.further.into_iter().map(Self::without_excerpt).collect();
        self
    }

    pub(crate) fn followed_by(mut self, further: Vec<Diagnostic>) -> Self {
        self.0.further = further;
        self
    }

    /// Another message at the same place.
    pub fn saying(mut self, message: impl Into<String>) -> Self {
        self.0.message = message.into();
        self
    }

    pub fn into_warning(mut self) -> Self {
        self.0.warning = true;
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file and the line's number.
    pub fn position(&self) -> Option<(&str, usize)> {
        self.0.excerpt.as_ref().map(|excerpt| (excerpt.file.as_str(), excerpt.number))
    }

    /// For a terminal. Control characters from the file are shown, never sent.
    pub fn render(&self, colour: bool) -> String {
        let Details { warning, message, hint, excerpt, further } = &*self.0;
        let level = if *warning { Level::WARNING } else { Level::ERROR };
        let mut group = Group::with_title(level.primary_title(printable(message)));
        if let Some(Excerpt { file, number, line, marked }) = excerpt {
            let width = |end: usize| printable(&line[..end]).len();
            let caret = AnnotationKind::Primary.span(width(marked.start)..width(marked.end));
            let snippet = Snippet::source(printable(line)).line_start(*number).path(printable(file));
            group = group.element(snippet.annotation(caret));
        }
        if let Some(hint) = hint {
            group = group.element(Level::HELP.with_name("hint").message(printable(hint)));
        }
        let own = if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group]);
        further.iter().fold(own, |all, next| all + "\n" + &next.render(colour))
    }
}

fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}

/// "did you mean ...?", if one of the names is close.
pub fn suggest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let shortened = |name: &str| name.chars().take(100).collect::<String>().to_lowercase();
    let wrong = shortened(wrong);
    let scored = names.into_iter().map(|name| (strsim::jaro_winkler(&wrong, &shortened(name)), name));
    let (score, nearest) = scored.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    (score > 0.75).then(|| format!("did you mean `{nearest}`?"))
}
