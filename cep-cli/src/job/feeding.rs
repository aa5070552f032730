//! Starting to read a job's inputs, in the order that its patterns need.

use std::sync::atomic::AtomicBool;

use anyhow::{Result, bail, ensure};

use super::{Job, reading};
use crate::args::{InputArgs, JobArgs};
use crate::input::bytes::{Input, Marks};
use crate::input::order::{Order, Task};
use crate::input::{Feed, progress_bar};
use crate::outlet::Outlet;
use crate::stop::Stop;

/// What the input depends on, beside the arguments that `run` and `explain` share.
#[derive(Default)]
pub struct Feeding {
    /// The files have proved to be out of order.
    pub sorts: bool,
    pub marks: Option<Marks>,
    pub may_grow: bool,
    pub follows: bool,
    pub stop: Stop,
}

/// Files are as a rule in order, so the first attempt takes them as they are. If that gives `None`, the
/// second is told to sort them.
pub fn until_in_order<T>(mut attempt: impl FnMut(bool) -> Result<Option<T>>) -> Result<T> {
    match attempt(false)? {
        Some(outcome) => Ok(outcome),
        None => Ok(attempt(true)?.expect("sorted rows are not on trial")),
    }
}

impl Job {
    /// Starts to read the events.
    pub fn feed(&self, args: &JobArgs, feeding: Feeding) -> Result<(Feed, Outlet)> {
        let inputs = Input::all(&args.events)?;
        let progress = progress_bar(&inputs, feeding.follows)?;
        let order = self.order(&args.input, &inputs, &feeding)?;
        let outlet = Outlet::new(progress.clone(), matches!(order, Order::OnTrial(_)));
        let Feeding { marks, may_grow, follows, stop, .. } = feeding;
        let task = Task {
            reading: self.reading(&args.input, &inputs)?,
            inputs,
            order,
            jump: self.jump,
            marks,
            may_grow,
            follows,
            skips_bad: args.input.skip_bad,
            stop,
            progress,
            pauses: AtomicBool::new(false),
            bookmarks: Vec::new(),
        };
        Ok((Feed::start(task)?, outlet))
    }

    pub fn order(&self, args: &InputArgs, inputs: &[Input], feeding: &Feeding) -> Result<Order> {
        let (rules, files) = (&self.rules.running, inputs.iter().filter_map(Input::file).count());
        if self.is_in_processing_time() {
            let name = rules[0].name();
            ensure!(!args.sort, "--sort needs event time, but `{name}` has `processing_time`");
            return Ok(if feeding.follows { Order::Merged } else { Order::AsWritten });
        }
        let other = self.has_time_of_rows.iter().position(|&has| !has).map(|at| &rules[at]);
        Ok(match other {
            Some(other) if args.sort || inputs.len() > 1 => bail!(
                "`{}` and `{}` differ in their `time`, so no order of the events suits both; \
                 choose one with --pattern",
                reading::leaders(&self.rules)[other.event_name()].name(),
                other.name()
            ),
            Some(_) => Order::AsWritten,
            None if args.sort => Order::AllSorted,
            None if args.as_stream || feeding.follows => Order::Merged,
            // A pipe cannot be read a second time, so nothing is tried beside one.
            None if feeding.sorts || files < inputs.len() => Order::FilesSorted,
            None => Order::OnTrial(self.lags.iter().copied().min().unwrap_or_default()),
        })
    }
}
