//! Which steps to show, of a package that has too many. What holds a step is always shown with it.

use stepwell_history::{StepState, StepView};

pub struct Selection {
    /// One for each step.
    pub shown: Vec<bool>,
    /// How many matching steps to pass over for the next page.
    pub next: Option<usize>,
}

impl Selection {
    /// Those in trouble and those that are running, with their neighbours, and then the outermost.
    pub fn notable(steps: &[StepView], most: usize) -> Selection {
        let with = |wanted: fn(&StepView) -> bool| (0..steps.len()).filter(move |&index| wanted(&steps[index]));
        let pressing = with(has_gone_wrong).take(most / 2).chain(with(|step| step.state == StepState::Running));
        let around = pressing.clone().flat_map(|index| index.saturating_sub(2)..steps.len().min(index + 3));
        let mut outermost: Vec<usize> = (0..steps.len()).collect();
        outermost.sort_by_key(|&index| steps[index].depth);
        let (mut selection, mut count) = (Selection::of_package(steps), 0);
        for index in pressing.chain(with(|step| step.errors > 0)).chain(around).chain(outermost) {
            if count >= most {
                break;
            }
            count += selection.add(steps, index);
        }
        selection
    }

    /// A page of those whose path holds `text`, in any case.
    pub fn matching(steps: &[StepView], text: &str, skip: usize, most: usize) -> Selection {
        let (mut selection, text) = (Selection::of_package(steps), text.to_lowercase());
        let mut found = (1..steps.len()).filter(|&index| steps[index].path.to_lowercase().contains(&text)).skip(skip);
        for index in found.by_ref().take(most) {
            selection.add(steps, index);
        }
        Selection { next: found.next().map(|_| skip + most), ..selection }
    }

    pub fn indexes(&self) -> impl Iterator<Item = usize> {
        (0..self.shown.len()).filter(|&index| self.shown[index])
    }

    /// With the package.
    pub fn count(&self) -> usize {
        self.indexes().count()
    }

    fn of_package(steps: &[StepView]) -> Selection {
        Selection { shown: (0..steps.len()).map(|index| index == 0).collect(), next: None }
    }

    /// Gives the number of steps that were not shown before.
    fn add(&mut self, steps: &[StepView], index: usize) -> usize {
        let upward = std::iter::successors(Some(index), |&index| steps[index].parent);
        upward.take_while(|&index| !std::mem::replace(&mut self.shown[index], true)).count()
    }
}

pub fn has_gone_wrong(step: &StepView) -> bool {
    matches!(step.state, StepState::Failure | StepState::Stopped | StepState::Interrupted | StepState::Mixed)
}
