//! Works on many inputs side by side, within a budget of memory, and hands the results over in order.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use byteorder::{LittleEndian, ReadBytesExt};

use super::search::GZIP_MAGIC;

/// How many bytes of input are worked on at once. A larger file is worked on alone.
const BYTES_AT_ONCE: u64 = 256 << 20;

/// The least that a gzipped file is taken to grow by.
const GZIP_RATIO: u64 = 10;

const MOST_THREADS: usize = 256;

/// Sets up the thread pool, for a lone file or for a batch.
pub fn start(jobs: Option<NonZeroUsize>, is_batch: bool) {
    const ONE_FOR_EACH_CORE: usize = 0;
    let threads = jobs.map_or(ONE_FOR_EACH_CORE, |jobs| jobs.get().min(MOST_THREADS));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    if is_batch {
        // The threads that take files are the pool's own, this one included. So the parallel parts of a conversion stay
        // on the thread that has the file, unless another has nothing to do.
        _ = pool.use_current_thread().build_global();
    } else {
        wrlconv::start_threads_on_demand(pool);
    }
}

/// Calls `work` on the items in parallel, and `report` on the results in order. `file` gives the input of an item.
pub fn for_each_in_order<I: Sync, R: Send>(
    items: &[I],
    file: impl Fn(&I) -> &Path + Sync,
    work: impl Fn(&I) -> R + Sync,
    report: impl FnMut(R) + Send,
) {
    if items.len() <= 1 || rayon::current_num_threads() == 1 {
        return items.iter().map(work).for_each(report);
    }
    let next = AtomicUsize::new(0);
    let budget = Budget::default();
    let queue = Mutex::new(Queue { waiting: BTreeMap::new(), reported: 0, report });
    rayon::broadcast(|_| {
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && let Some(item) = items.get(index)
        {
            let result = budget.spend(unpacked_size(file(item)), || work(item));
            queue.lock().expect("reporting does not panic").add(index, result);
        }
    });
}

/// The results that wait for an earlier one.
struct Queue<R, F> {
    waiting: BTreeMap<usize, R>,
    reported: usize,
    report: F,
}

impl<R, F: FnMut(R)> Queue<R, F> {
    fn add(&mut self, index: usize, result: R) {
        self.waiting.insert(index, result);
        while let Some(result) = self.waiting.remove(&self.reported) {
            (self.report)(result);
            self.reported += 1;
        }
    }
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

/// An estimate of a file's size once it is unpacked. Gzip is told by content, as it is when the file is read.
fn unpacked_size(input: &Path) -> u64 {
    let size = input.metadata().map_or(0, |metadata| metadata.len());
    // A pipe has no size, and must not be read here.
    if size == 0 {
        return 0;
    }
    match stated_gzip_size(input) {
        // The stated size is too small if the file has several members, or padding at its end.
        Ok(Some(stated)) => u64::from(stated).max(size * GZIP_RATIO),
        _ => size,
    }
}

/// The unpacked size that a gzip file states in its last four bytes, or `None` for any other file.
fn stated_gzip_size(input: &Path) -> io::Result<Option<u32>> {
    let mut file = File::open(input)?;
    if [file.read_u8()?, file.read_u8()?] != GZIP_MAGIC {
        return Ok(None);
    }
    file.seek(SeekFrom::End(-4))?;
    file.read_u32::<LittleEndian>().map(Some)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn gzip_counts_for_its_unpacked_size_under_any_name() {
        let folder = tempfile::tempdir().unwrap();
        let packed = folder.path().join("packed.wrl");
        let plain = folder.path().join("plain.wrz");
        let mut encoder = flate2::write::GzEncoder::new(File::create(&packed).unwrap(), Default::default());
        encoder.write_all(&[b' '; 100_000]).unwrap();
        encoder.finish().unwrap();
        std::fs::write(&plain, [b' '; 500]).unwrap();
        assert_eq!([unpacked_size(&packed), unpacked_size(&plain)], [100_000, 500]);
    }
}
