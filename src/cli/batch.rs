//! Converts any number of inputs side by side, and reports them in order.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::args::{ConvertArgs, WriteArgs};
use super::console::{self, BAD, HEADING, counted, shown};
use super::convert::{Converter, Outcome, Status};
use super::plan;

/// How many bytes of input are worked on at once. A larger file is worked on alone.
const BYTES_AT_ONCE: u64 = 256 << 20;

/// What a gzipped file is taken to grow by, before it is opened.
const GZIP_RATIO: u64 = 10;

/// A lone file smaller than this is done before more than two threads have started.
const SMALL_BYTES: u64 = 512 << 10;

const MOST_THREADS: usize = 256;

pub fn run(args: &ConvertArgs) -> bool {
    // This thread is one of the pool, and so are those that take files: what is parallel within a file then runs where it
    // is, unless a thread has nothing else to do.
    let is_small = matches!(&args.inputs[..], [only] if only.is_file() && weight(only) < SMALL_BYTES);
    let threads = args.jobs.map_or(if is_small { 2 } else { 0 }, |jobs| jobs.get().min(MOST_THREADS));
    _ = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global();
    let plan = plan::plan(args);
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
            let outcome = budget.spend(weight(&job.input), || converter.convert(job));
            reporter.lock().expect("reporting does not panic").finished(index, outcome);
        }
    };
    if plan.jobs.len() > 1 {
        rayon::broadcast(|_| work());
    } else {
        work();
    }
    let is_batch = args.inputs.len() > 1 || args.inputs[0].is_dir();
    reporter.into_inner().expect("reporting does not panic").close(is_batch)
}

fn weight(input: &Path) -> u64 {
    let is_zipped = input
        .extension()
        .is_some_and(|extension| ["gz", "wrz"].iter().any(|zipped| extension.eq_ignore_ascii_case(zipped)));
    input.metadata().map_or(0, |metadata| metadata.len()) * if is_zipped { GZIP_RATIO } else { 1 }
}

/// The bytes of input that are being worked on.
#[derive(Default)]
struct Budget(AtomicU64);

impl Budget {
    fn spend<T>(&self, bytes: u64, work: impl FnOnce() -> T) -> T {
        let afford = |spent| (spent == 0 || spent + bytes <= BYTES_AT_ONCE).then_some(spent + bytes);
        while self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, afford).is_err() {
            // A thread that has to wait helps with the files that it waits for.
            if rayon::yield_now() != Some(rayon::Yield::Executed) {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        let result = work();
        self.0.fetch_sub(bytes, Ordering::Relaxed);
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
