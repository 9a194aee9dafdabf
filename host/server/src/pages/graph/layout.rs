//! Places boxes in columns from left to right, so that each arrow points on, and wraps the columns as text is wrapped.

const COLUMN_GAP: i32 = 44;
/// The last straight of an arrow has room for its head and a badge.
const APPROACH: i32 = 28;
const ROW_GAP: i32 = 14;
/// Between arrows that run side by side from one line of columns to the next.
const TRACK: i32 = 6;
const MOST_TRACKS: usize = 6;
/// Unconnected boxes are stacked at least this high before a second stack begins.
const STACK_HEIGHT: i32 = 260;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub width: i32,
    pub height: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Debug, Default)]
pub struct Layout {
    pub size: Size,
    /// The top left corner of each box.
    pub corners: Vec<Point>,
    /// The corners of each arrow.
    pub routes: Vec<Vec<Point>>,
}

/// A box, or the place where an arrow passes through a column.
#[derive(Default)]
struct Slot {
    size: Size,
    corner: Point,
    column: usize,
    /// The slots in the column before that lead here.
    sources: Vec<usize>,
}

impl Slot {
    fn middle(&self) -> i32 {
        self.corner.y + self.size.height / 2
    }
}

#[derive(Clone, Copy, Default)]
struct Column {
    left: i32,
    right: i32,
    /// Where its line of columns ends, if the next column is on a new line.
    wraps_at: Option<i32>,
}

/// Arrows are pairs of indexes into `boxes`, and form no cycle. The result is wider than `room` only if a box is.
pub fn arrange(boxes: &[Size], arrows: &[(usize, usize)], room: i32) -> Layout {
    let groups: Vec<_> = connected_groups(boxes.len(), arrows)
        .into_iter()
        .map(|members| {
            let local = |index| members.binary_search(&index).ok();
            let (indexes, own): (Vec<usize>, Vec<_>) = (arrows.iter().enumerate())
                .filter_map(|(index, &(from, to))| Some((index, (local(from)?, local(to)?))))
                .unzip();
            let sizes: Vec<Size> = members.iter().map(|&index| boxes[index]).collect();
            (arrange_connected(&sizes, &own, room), members, indexes)
        })
        .collect();
    let widest = groups.iter().map(|(group, ..)| group.size.width).max().unwrap_or(0);
    let total: i32 = groups.iter().map(|(group, ..)| group.size.height + ROW_GAP).sum();
    let stacks = ((room + ROW_GAP) / (widest + ROW_GAP)).max(1);
    let stack_height = (total / stacks + 1).max(STACK_HEIGHT);

    let mut whole = Layout {
        corners: vec![Point::default(); boxes.len()],
        routes: vec![vec![]; arrows.len()],
        ..Layout::default()
    };
    let mut at = Point::default();
    for (group, members, indexes) in groups {
        if at.y >= stack_height {
            at = Point { x: whole.size.width + ROW_GAP, y: 0 };
        }
        let moved = |point: &Point| Point { x: point.x + at.x, y: point.y + at.y };
        members.iter().zip(&group.corners).for_each(|(&index, corner)| whole.corners[index] = moved(corner));
        for (index, route) in indexes.into_iter().zip(&group.routes) {
            whole.routes[index] = route.iter().map(moved).collect();
        }
        whole.size.width = whole.size.width.max(at.x + group.size.width);
        whole.size.height = whole.size.height.max(at.y + group.size.height);
        at.y += group.size.height + ROW_GAP;
    }
    whole
}

/// Each group in ascending order, and the groups in the order of their first members.
fn connected_groups(count: usize, arrows: &[(usize, usize)]) -> Vec<Vec<usize>> {
    let mut first: Vec<usize> = (0..count).collect();
    for &(from, to) in arrows {
        let (kept, merged) = (first[from].min(first[to]), first[from].max(first[to]));
        if kept != merged {
            first.iter_mut().filter(|group| **group == merged).for_each(|group| *group = kept);
        }
    }
    let mut groups = vec![Vec::new(); count];
    first.into_iter().enumerate().for_each(|(index, group)| groups[group].push(index));
    groups.retain(|members| !members.is_empty());
    groups
}

fn arrange_connected(boxes: &[Size], arrows: &[(usize, usize)], room: i32) -> Layout {
    let mut slots: Vec<Slot> = boxes.iter().map(|&size| Slot { size, ..Slot::default() }).collect();
    for _ in boxes {
        let mut settled = true;
        for &(from, to) in arrows {
            if slots[to].column <= slots[from].column {
                (slots[to].column, settled) = (slots[from].column + 1, false);
            }
        }
        if settled {
            break;
        }
    }
    let paths = thread(&mut slots, arrows);
    let mut members = vec![Vec::new(); slots.iter().map(|slot| slot.column + 1).max().unwrap_or(0)];
    slots.iter().enumerate().for_each(|(index, slot)| members[slot.column].push(index));
    let (columns, size) = place(&mut slots, &mut members, room);
    let routes = paths.iter().map(|path| route(path, &slots, &members, &columns)).collect();
    Layout { size, corners: slots[..boxes.len()].iter().map(|slot| slot.corner).collect(), routes }
}

/// Gives each arrow a slot in every column that it crosses. Arrows to one box share theirs, which keeps many
/// arrows to a last step from taking a row each.
fn thread(slots: &mut Vec<Slot>, arrows: &[(usize, usize)]) -> Vec<Vec<usize>> {
    let mut shared = std::collections::HashMap::new();
    let path = |&(from, to): &(usize, usize)| {
        let mut path = vec![from];
        for column in slots[from].column + 1..slots[to].column {
            path.push(*shared.entry((to, column)).or_insert_with(|| {
                slots.push(Slot { column, ..Slot::default() });
                slots.len() - 1
            }));
        }
        path.push(to);
        for pair in path.windows(2) {
            if !slots[pair[1]].sources.contains(&pair[0]) {
                slots[pair[1]].sources.push(pair[0]);
            }
        }
        path
    };
    arrows.iter().map(path).collect()
}

fn place(slots: &mut [Slot], members: &mut [Vec<usize>], room: i32) -> (Vec<Column>, Size) {
    let width = |column: &Vec<usize>| column.iter().map(|&slot| slots[slot].size.width).max().unwrap_or(0);
    let widths: Vec<i32> = members.iter().map(width).collect();
    let fits = widths.iter().sum::<i32>() + COLUMN_GAP * (widths.len() as i32 - 1) <= room || widths.len() == 1;
    // Arrows that wrap run down both sides.
    let margin = if fits { 0 } else { COLUMN_GAP - TRACK };
    let mut columns = vec![Column::default(); members.len()];
    let (mut size, mut first) = (Size::default(), 0);
    while first < members.len() {
        let (mut end, mut left) = (first, margin);
        while end < members.len() && (end == first || left + widths[end] + margin <= room) {
            columns[end] = Column { left, right: left + widths[end], wraps_at: None };
            stack(slots, &mut members[end], left, end == first);
            (left, end) = (left + widths[end] + COLUMN_GAP, end + 1);
        }
        let line = || members[first..end].iter().flatten().copied();
        let shift = size.height - line().map(|slot| slots[slot].corner.y).min().unwrap_or(0);
        line().for_each(|slot| slots[slot].corner.y += shift);
        size.height = line().map(|slot| slots[slot].corner.y + slots[slot].size.height).max().unwrap_or(0);
        size.width = size.width.max(columns[end - 1].right + margin);
        if end < members.len() {
            columns[end - 1].wraps_at = Some(size.height);
            size.height += 2 * ROW_GAP + TRACK * (members[end - 1].len().min(MOST_TRACKS) as i32 - 1);
        }
        first = end;
    }
    (columns, size)
}

/// Puts each slot as near to level with its sources as the others allow.
fn stack(slots: &mut [Slot], column: &mut [usize], left: i32, starts_line: bool) {
    let level = |slot: &Slot| {
        slot.sources.iter().map(|&source| slots[source].middle()).sum::<i32>() / slot.sources.len().max(1) as i32
    };
    column.sort_by_key(|&slot| level(&slots[slot]));
    let wanted: Vec<i32> = column.iter().map(|&slot| if starts_line { 0 } else { level(&slots[slot]) }).collect();
    let (mut free, mut excess) = (i32::MIN, 0);
    for (&slot, wanted) in column.iter().zip(wanted) {
        let slot = &mut slots[slot];
        slot.corner = Point { x: left, y: free.max(wanted - slot.size.height / 2) };
        free = slot.corner.y + slot.size.height + ROW_GAP;
        excess += slot.middle() - wanted;
    }
    column.iter().for_each(|&slot| slots[slot].corner.y -= excess / column.len() as i32);
}

/// Straight lines only, which turn in the gaps between columns.
fn route(path: &[usize], slots: &[Slot], members: &[Vec<usize>], columns: &[Column]) -> Vec<Point> {
    let start = &slots[path[0]];
    let mut points = vec![Point { x: start.corner.x + start.size.width, y: start.middle() }];
    let mut add = |x, y| points.push(Point { x, y });
    for pair in path.windows(2) {
        let (from, to) = (&slots[pair[0]], &slots[pair[1]]);
        let (here, next) = (columns[from.column], columns[to.column]);
        let row = members[from.column].iter().position(|&slot| slot == pair[0]).unwrap_or(0);
        let track = TRACK * (row % MOST_TRACKS) as i32;
        if let Some(bottom) = here.wraps_at {
            let (right, left) = (here.right + ROW_GAP + track / 2, next.left - APPROACH - track / 3);
            add(right, from.middle());
            add(right, bottom + ROW_GAP + track);
            add(left, bottom + ROW_GAP + track);
            add(left, to.middle());
        } else if from.middle() != to.middle() {
            add(next.left - APPROACH, from.middle());
            add(next.left - APPROACH, to.middle());
        }
    }
    let end = &slots[path[path.len() - 1]];
    add(end.corner.x, end.middle());
    points
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, proptest};
    use proptest::test_runner::{Config, RngSeed};
    use proptest::{collection::vec, sample::Index};

    use super::{Point, Size, arrange};

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

        #[test]
        fn nothing_overlaps_and_arrows_join_their_boxes(
            sizes in vec((40..400, 30..200), 1..30),
            pairs in vec(any::<(Index, Index)>(), 0..40),
        ) {
            let boxes: Vec<Size> = sizes.into_iter().map(|(width, height)| Size { width, height }).collect();
            let pairs = pairs.iter().map(|(from, to)| (from.index(boxes.len()), to.index(boxes.len())));
            let arrows: Vec<_> = pairs.filter(|(from, to)| from > to).collect();
            let layout = arrange(&boxes, &arrows, 1000);
            let far = |index: usize| Point {
                x: layout.corners[index].x + boxes[index].width,
                y: layout.corners[index].y + boxes[index].height,
            };
            let crosses = |near: Point, end: Point, index: usize| {
                let corner = layout.corners[index];
                near.x < far(index).x && corner.x < end.x && near.y < far(index).y && corner.y < end.y
            };
            assert!(layout.size.width <= 1000);
            for (index, &corner) in layout.corners.iter().enumerate() {
                assert!(corner.x >= 0 && corner.y >= 0);
                assert!(far(index).x <= layout.size.width && far(index).y <= layout.size.height);
                assert!((0..index).all(|other| !crosses(corner, far(index), other)));
            }
            for (route, &(from, to)) in layout.routes.iter().zip(&arrows) {
                assert_eq!((route[0].x, route[route.len() - 1].x), (far(from).x, layout.corners[to].x));
                for line in route.windows(2) {
                    let near = Point { x: line[0].x.min(line[1].x), y: line[0].y.min(line[1].y) };
                    let end = Point { x: line[0].x.max(line[1].x), y: line[0].y.max(line[1].y) };
                    assert!((0..boxes.len()).all(|index| !crosses(near, end, index)));
                }
            }
        }
    }
}
