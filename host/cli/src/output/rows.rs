//! Which steps to show when not all fit.

use std::cmp::Reverse;

use stepwell_history::fold::{Node, Tree};

/// What matters most, after the steps that are running and those that went wrong.
#[derive(Clone, Copy, PartialEq)]
pub enum Focus {
    Latest,
    Slowest,
}

#[derive(Debug, PartialEq)]
pub enum Row {
    Step(usize),
    /// Stands for the children of one step that are left out.
    Hidden {
        depth: usize,
        steps: usize,
    },
}

/// The tree from top to bottom in at most `most` rows. A step that is shown has its ancestors with it.
pub fn choose(tree: &Tree, focus: Focus, most: usize) -> Vec<Row> {
    let mut ranked: Vec<usize> = (1..tree.nodes.len()).collect();
    let key = |&index: &usize| (Reverse(rank(&tree.nodes[index], focus)), index);
    if ranked.len() > most {
        ranked.select_nth_unstable_by_key(most, key);
        ranked.truncate(most);
    }
    ranked.sort_unstable_by_key(key);
    loop {
        let mut shown = vec![false; tree.nodes.len()];
        for &(mut index) in &ranked {
            while !std::mem::replace(&mut shown[index], true) {
                index = tree.nodes[index].parent;
            }
        }
        let mut rows = Vec::new();
        list(tree, 0, &shown, focus, &mut rows);
        if rows.len() <= most || ranked.pop().is_none() {
            rows.truncate(most);
            return rows;
        }
    }
}

fn rank(node: &Node, focus: Focus) -> (bool, bool, i64) {
    let running = !node.running.is_empty();
    let wrong = node.errors > 0 || node.went_wrong();
    match focus {
        Focus::Latest if running => (true, node.running[0].meter.is_some(), 0),
        Focus::Latest => (false, false, node.touched.as_microsecond()),
        Focus::Slowest => (running, wrong, (node.seconds * 1e6) as i64),
    }
}

fn list(tree: &Tree, index: usize, shown: &[bool], focus: Focus, rows: &mut Vec<Row>) {
    let node = &tree.nodes[index];
    rows.push(Row::Step(index));
    let top = rows.len();
    let mut hidden = 0;
    for &child in &node.children {
        if shown[child] { list(tree, child, shown, focus, rows) } else { hidden += 1 }
    }
    if hidden > 0 && (rows.len() > top || index == 0) {
        let at = if focus == Focus::Latest && !shown[node.children[0]] { top } else { rows.len() };
        rows.insert(at, Row::Hidden { depth: node.depth + 1, steps: hidden });
    }
}
