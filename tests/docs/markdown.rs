//! The pages of the manual, split into prose and fenced blocks.

use std::fmt::{self, Display};

use crate::support::{Outcome, repository, unindent};

pub const MARKS: &str = "\
How the manual's fenced blocks are tested. A mark is a comment on the line above the fence.
  README.md and docs/tutorial.md: all blocks in order, with the output that a `console` block shows.
      <!-- test: file NAME -->    saves the block as that file
  Other pages, by the block's language:
    sh, console   each `stepwell` command must parse; none is run
    json          must parse
    yaml          `stepwell check` must accept it as a package, or as steps or settings within tests/docs/around
      <!-- test: KIND -->         or else: job, proxy, env, operator, alert, schedule, targets or cases
    js, python, rust, c   must succeed as the task of tests/docs/around/task.yaml
      <!-- test: transform -->    or else as the script of the flow in transform.yaml
  Any other block, or one that cannot work here:
      <!-- test: none, REASON -->";

/// The pages whose blocks follow from one another.
const WALKTHROUGHS: &[&str] = &["README.md", "docs/tutorial.md"];

pub struct Page {
    /// From the top of the repository.
    pub path: String,
    pub prose: String,
    /// All but those that are marked as not tested.
    pub blocks: Vec<Block>,
}

pub struct Block {
    place: String,
    pub language: String,
    pub mark: String,
    pub text: String,
}

impl Page {
    pub fn all() -> Vec<Page> {
        let names = repository("docs").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
        let mut paths: Vec<_> = names.map(|name| format!("docs/{}", name.display())).collect();
        paths.retain(|path| path.ends_with(".md"));
        paths.extend(["README.md", "CHANGELOG.md", "sample-tasks/README.md"].map(String::from));
        paths.sort();
        paths.iter().map(|path| Page::read(path)).collect()
    }

    pub fn read(path: &str) -> Page {
        let text = std::fs::read_to_string(repository(path)).unwrap();
        let mut page = Page { path: path.to_owned(), prose: String::new(), blocks: Vec::new() };
        let (mut lines, mut above) = (text.lines().zip(1..), "");
        while let Some((line, number)) = lines.next() {
            if let Some(language) = line.trim().strip_prefix("```") {
                let inside = lines.by_ref().map(|(line, _)| line).take_while(|line| line.trim() != "```");
                let text = unindent(&inside.flat_map(|line| [line, "\n"]).collect::<String>());
                let mark = above.strip_prefix("<!-- test:").and_then(|mark| mark.strip_suffix("-->"));
                let mark = mark.unwrap_or_default().trim().to_owned();
                if !mark.starts_with("none, ") {
                    page.blocks.push(Block {
                        place: format!("{path}:{number}"),
                        language: language.into(),
                        mark,
                        text,
                    });
                }
            } else {
                page.prose.extend([line, "\n"]);
            }
            above = line.trim();
        }
        page
    }
}

impl Block {
    /// The blocks of the pages that are not walkthroughs.
    pub fn standing_alone() -> impl Iterator<Item = Block> {
        Page::all().into_iter().filter(|page| !WALKTHROUGHS.contains(&&*page.path)).flat_map(|page| page.blocks)
    }

    pub fn in_languages(languages: &[&str]) -> Vec<Block> {
        let blocks: Vec<_> = Block::standing_alone().filter(|block| languages.contains(&&*block.language)).collect();
        assert!(!blocks.is_empty(), "the manual has no block in {languages:?}");
        blocks
    }

    /// Each command of a `sh` or `console` block, with the output that is shown beneath it.
    pub fn commands(&self) -> Vec<(String, String)> {
        let prompt = if self.language == "console" { "$ " } else { "" };
        let mut commands: Vec<(String, String)> = Vec::new();
        for line in self.text.replace("\\\n", "").lines() {
            match (line.strip_prefix(prompt), commands.last_mut()) {
                (Some(command), _) => commands.push((command.to_owned(), String::new())),
                (None, Some((_, shown))) => shown.extend([line, "\n"]),
                (None, None) => panic!("{self}: a console block starts with `$ `"),
            }
        }
        commands
    }

    pub fn problem_if_failed(&self, outcome: Outcome) -> Option<String> {
        (outcome.code != 0).then(|| format!("{self}: the example fails\n{outcome}"))
    }

    pub fn unknown_mark(&self) -> Option<String> {
        Some(format!("{self}: `{}` is no mark for a `{}` block", self.mark, self.language))
    }
}

impl Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.place)
    }
}
