//! Converts any number of inputs side by side, and reports them in order.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex};

use indicatif::{ProgressBar, ProgressStyle};

use super::args::{ConvertArgs, WriteArgs};
use super::console::{self, BAD, HEADING, counted, shown};
use super::convert::{Converter, Outcome, Status};
use super::plan::{self, Job};

/// How many bytes of input are worked on at once. A larger file is worked on alone.
const BYTES_AT_ONCE: u64 = 256 << 20;

/// What a gzipped file is taken to grow by, before it is opened.
const GZIP_RATIO: u64 = 10;

pub fn run(args: &ConvertArgs) -> bool {
    let plan = plan::plan(args);
    let cores = || std::thread::available_parallelism().ok();
    let threads = args.jobs.or_else(|| (plan.jobs.len() > 1).then(cores)?).map_or(1, NonZeroUsize::get);
    if args.jobs.is_some() {
        _ = rayon::ThreadPoolBuilder::new().num_threads(threads.min(256)).build_global();
    }
    let converter = Converter {
        read: &args.read,
        write: &args.write,
        format: plan.format,
        update: args.update,
        inputs: plan.inputs,
    };
    let reporter = Mutex::new(Reporter::new(&args.write, plan.jobs.len()));
    let (next, budget) = (AtomicUsize::new(0), Budget::default());
    let work = || {
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && let Some(job) = plan.jobs.get(index)
        {
            let outcome = budget.spend(weight(job), || converter.convert(job));
            reporter.lock().expect("reporting does not panic").finished(index, outcome);
        }
    };
    std::thread::scope(|scope| {
        // If no more threads can be had, this one does it all.
        (1..threads.min(plan.jobs.len())).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, work));
        work();
    });
    let is_batch = args.inputs.len() > 1 || args.inputs[0].is_dir();
    reporter.into_inner().expect("reporting does not panic").close(is_batch)
}

fn weight(job: &Job) -> u64 {
    let is_zipped = job
        .input
        .extension()
        .is_some_and(|extension| ["gz", "wrz"].iter().any(|zipped| extension.eq_ignore_ascii_case(zipped)));
    job.input.metadata().map_or(0, |metadata| metadata.len()) * if is_zipped { GZIP_RATIO } else { 1 }
}

#[derive(Default)]
struct Budget {
    spent: Mutex<u64>,
    returned: Condvar,
}

impl Budget {
    fn spend<T>(&self, bytes: u64, work: impl FnOnce() -> T) -> T {
        let spent = || self.spent.lock().expect("counting does not panic");
        let is_short = |spent: &mut u64| *spent > 0 && *spent + bytes > BYTES_AT_ONCE;
        *self.returned.wait_while(spent(), is_short).expect("counting does not panic") += bytes;
        let result = work();
        *spent() -= bytes;
        self.returned.notify_all();
        result
    }
}

struct Reporter<'r> {
    args: &'r WriteArgs,
    progress: ProgressBar,
    /// Outcomes that wait for an earlier one.
    early: BTreeMap<usize, Outcome>,
    statuses: Vec<Status>,
    failures: String,
}

impl<'r> Reporter<'r> {
    fn new(args: &'r WriteArgs, total: usize) -> Self {
        // The bar also hides itself unless standard error is a terminal.
        let progress = if total > 1 && !args.quiet { ProgressBar::new(total as u64) } else { ProgressBar::hidden() };
        progress.set_style(
            ProgressStyle::with_template("{bar:40} {pos}/{len} files, {eta} left").expect("the template is sound"),
        );
        Self { args, progress, early: BTreeMap::new(), statuses: Vec::new(), failures: String::new() }
    }

    fn finished(&mut self, index: usize, outcome: Outcome) {
        self.progress.inc(1);
        self.early.insert(index, outcome);
        while let Some(outcome) = self.early.remove(&self.statuses.len()) {
            self.progress.suspend(|| {
                console::say(&outcome.message(self.args.quiet));
                if self.args.json {
                    console::print_json(&outcome);
                }
            });
            if let Some(error) = &outcome.error {
                self.failures += &format!("  {BAD}{}{BAD:#}: {}\n", shown(Path::new(&outcome.input)), error.message());
            }
            self.statuses.push(outcome.status);
        }
    }

    /// Sums up, and tells whether nothing failed.
    fn close(self, is_batch: bool) -> bool {
        self.progress.finish_and_clear();
        let count = |wanted| self.statuses.iter().filter(|&&status| status == wanted).count();
        let [converted, skipped, failed] = [Status::Converted, Status::Skipped, Status::Failed].map(count);
        if self.statuses.is_empty() {
            console::say("No .wrl, .wrz, .vrml or .wrl.gz files were found, other than any that wrlconv wrote.\n");
        } else if is_batch && !self.args.quiet {
            let files = counted(self.statuses.len(), "file");
            console::say(&format!(
                "\n{HEADING}{files}: {converted} converted, {skipped} skipped, {failed} failed{HEADING:#}\n{}",
                self.failures
            ));
        }
        failed == 0
    }
}
